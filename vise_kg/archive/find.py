"""Finding photos by what they show."""

import datetime
import logging
from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeAlias

from vise_kg.archive.catalogue import open_catalogue
from vise_kg.archive.ranking import DEFAULT_CONFIDENCE, Filter, Ranking
from vise_kg.archive.suggestions import Suggestions
from vise_kg.archive.verdicts import Verdicts, check_confidence, read_verdicts
from vise_kg.errors import ViseError
from vise_kg.files.dates import parse_period
from vise_kg.files.locations import PathLike
from vise_kg.ontology.node import Node
from vise_kg.table import Table, as_dataframe

log = logging.getLogger(__name__)
Period: TypeAlias = str | int | datetime.date
"""A year, a month such as `2021-07`, or a day."""


def found_table(
    node: str,
    *,
    ontology: str | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
    start: Period | None = None,
    end: Period | None = None,
    collection: str | None = None,
    missing: bool = False,
    limit: int | None = None,
    offset: int = 0,
    lang: str = "en",
    store: PathLike | None = None,
) -> Table:
    """The photos of a type and of every type below it, best first.

    `probability` is that of the type asked for, and `node` is the most specific type below it that reaches the
    confidence. Where the store has events, `events` names those of that type and the photo's day.
    """
    check_confidence(confidence)
    if offset < 0 or (limit is not None and limit < 1):
        raise ViseError("The limit must be at least 1, and the offset at least 0.")
    with open_catalogue(store) as catalogue:
        verdicts = read_verdicts(catalogue, ontology)
        wanted = verdicts.hierarchy.find(node)
        only = Filter(confidence, *period(start, end), catalogue.named(collection) if collection else None, missing)
        # One more than asked for shows whether there are more.
        ranked = list(islice(Ranking(verdicts, only).of_type(wanted), offset, limit and offset + limit + 1))
        if not ranked and not offset:
            log.info("No photo fits %r. Try a broader type, a lower --confidence or other dates.", wanted.label(lang))
        if limit and len(ranked) > limit:
            log.info("There are more. Go on with --offset %d, or list them all with --all.", offset + limit)
        suggestions = Suggestions(catalogue.database, verdicts.hierarchy)
        columns = ["image", "node", "label", "probability", "date", "confirmed"]
        columns += ["events"] if suggestions.available else []
        return Table(columns, list(_rows(ranked[:limit], wanted, confidence, verdicts, suggestions, lang)))


find = as_dataframe(found_table)


def period(start: Period | None, end: Period | None) -> tuple[datetime.date | None, datetime.date | None]:
    """The first day of one period and the last of another."""
    return parse_period(start)[0].date() if start else None, parse_period(end)[1].date() if end else None


def _rows(
    ranked: list[tuple[str, float]],
    wanted: Node,
    confidence: float,
    verdicts: Verdicts,
    suggestions: Suggestions,
    lang: str,
) -> Iterator[list[Any]]:
    below = {node.id for node in verdicts.hierarchy.descendants(wanted.id)}
    for iri, probability in ranked:
        photo, verdict = verdicts.catalogue.photo(iri), verdicts.of(iri)
        answer = verdict.answer(confidence, among=below)
        assert photo and answer
        row = [str(photo.file), answer[0].id, answer[0].label(lang), probability, photo.date, verdict.confirmed]
        if suggestions.available:
            row.append("; ".join(event["label"] for event in suggestions.for_photo(answer[0], photo.date, lang)))
        yield row
