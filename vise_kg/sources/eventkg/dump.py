"""EventKG from its dump, in any version: a folder, an archive, or single files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from vise_kg.errors import ViseError
from vise_kg.kg.terms import PREFIXES
from vise_kg.sources.dumps.extract import extract
from vise_kg.sources.dumps.files import DumpFile, is_archive
from vise_kg.sources.dumps.statements import REST, SUBJECT, in_languages, literal, statements_with
from vise_kg.sources.eventkg.listing import BEGIN, END, IS_EVENT, ITEM, LABEL, PREDICATES
from vise_kg.sources.wikidata.facts import item_id

_SUFFIX = r"\.n[qt](\.gz|\.bz2)?"
_EVENTS = re.compile(f"events{_SUFFIX}")
_DATES = re.compile(f"relations_(events?_)?base{_SUFFIX}")
_PROPERTY = pl.col("property")


def dump_paths(path: Path) -> list[Path]:
    """The files to read for what the user named. A folder's other files, which are most of it, are not needed."""
    if path.is_file():
        return [path, *_first(_DATES, path.parent)] if _EVENTS.fullmatch(path.name) else [path]
    for folder in (path, *sorted(path.glob("*/"))):
        if events := _first(_EVENTS, folder):
            return events + _first(_DATES, folder)
    if len(archives := [file for file in path.iterdir() if is_archive(file.name)]) == 1:
        return archives
    raise ViseError(f"{path} has no events.nq. Give --eventkg the folder that holds it, or EventKG's tar.gz.")


def read_dump(paths: Sequence[Path], languages: Sequence[str]) -> pl.LazyFrame:
    """The facts of some dump files."""
    parse = partial(_parse, languages=languages)
    return extract(paths, parse, f"eventkg {sorted(languages)}", _is_needed)


def _first(pattern: re.Pattern[str], folder: Path) -> list[Path]:
    """The matching files, but only the plain one where a compressed copy lies beside it."""
    matching = sorted((file for file in folder.iterdir() if pattern.fullmatch(file.name)), reverse=True)
    return list({file.name.partition(".")[0]: file for file in matching}.values())


def _is_needed(name: str) -> bool:
    return bool(_EVENTS.fullmatch(name) or _DATES.fullmatch(name))


def _parse(dump: DumpFile, blocks: Iterable[bytes], languages: Sequence[str]) -> Iterator[pl.DataFrame]:
    return (_facts(table, languages).collect() for table in statements_with(PREDICATES, dump, blocks))


def _facts(table: pl.LazyFrame, languages: Sequence[str]) -> pl.LazyFrame:
    nothing = pl.lit(None, pl.String)
    table = table.with_columns(language=nothing)
    events = table.filter(_PROPERTY == IS_EVENT, REST.str.starts_with(f"<{PREFIXES['sem']}Event>"))
    items = table.filter(_PROPERTY == ITEM, REST.str.contains("wikidata.org/", literal=True))
    labels = table.filter(_PROPERTY == LABEL).with_columns(language=in_languages(REST, languages))
    dates = table.filter(_PROPERTY.is_in([BEGIN, END]), REST.str.starts_with('"'))
    graph = REST.str.tail(24).str.extract(r"[/:]([a-z_]+)>? \.$")
    return pl.concat(
        rows.select(SUBJECT.hash(), "property", value.alias("value"), "language", source.alias("source"))
        for rows, value, source in (
            (events, pl.lit(""), nothing),
            (items, item_id(REST), nothing),
            (labels.drop_nulls("language"), literal(REST), graph),
            (dates, literal(REST), graph),
        )
    ).drop_nulls("value")
