"""From Wikidata's statements to the types of events and the parents of types (sections 3.2.2 and 3.2.3)."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from vise_kg.kg.traversal import reach
from vise_kg.ontology.build.taxonomy import NOTHING, Taxonomy
from vise_kg.sources.wikidata.facts import PART_OF, REDIRECT, RELATIONS, SPORT, SUBCLASS_OF, Wikidata

_SUBJECT, _PROPERTY, _VALUE = pl.col("subject"), pl.col("property"), pl.col("value")


@dataclass(frozen=True)
class Relations:
    """Some events, and all that lies above them in Wikidata."""

    typed: pl.DataFrame
    """Columns: event, type."""
    taxonomy: Taxonomy
    redirects: dict[str, str]
    """The present ID of each item that was merged into another."""


def gather_relations(wikidata: Wikidata, events: pl.Series, *, by_sport: bool) -> Relations:
    """Walk upwards from the events. With `by_sport`, an item's sport replaces its other relations."""
    skipped = () if by_sport else (SPORT,)
    of_events = _crawl(wikidata, events, [name for name in RELATIONS if name not in skipped], follow=[])
    # What is known of an event serves as well where it turns up as a type.
    listed = pl.concat([events.rename("value"), of_events.filter(_PROPERTY == REDIRECT)["value"]])
    upwards = [name for name in (SUBCLASS_OF, SPORT) if name not in skipped]
    types = of_events.select(_VALUE.unique()).join(listed.to_frame(), on="value", how="anti")["value"]
    of_types = _crawl(wikidata, types, upwards, follow=upwards)

    links = pl.concat([of_events, of_types])
    redirects = _final_targets(dict(links.filter(_PROPERTY == REDIRECT).select("subject", "value").iter_rows()))
    links = links.filter(_PROPERTY != REDIRECT).with_columns(_VALUE.replace(redirects)).filter(_SUBJECT != _VALUE)
    sports = links.filter(_PROPERTY == SPORT)
    links = links.join(sports, on="subject", how="anti").vstack(sports)

    typed = _event_types(links, events.replace(redirects))
    return Relations(typed, _taxonomy(links.filter(_PROPERTY.is_in(upwards)), typed["type"].unique()), redirects)


def _crawl(wikidata: Wikidata, items: pl.Series, properties: Sequence[str], follow: Sequence[str]) -> pl.DataFrame:
    """Fetch statements a level at a time, going on through redirects and the properties to `follow`."""
    levels = []
    asked = waiting = items.unique().rename("value")
    while True:
        levels.append(wikidata.facts(waiting, [*properties, REDIRECT]).drop("language"))
        waiting = levels[-1].filter(_PROPERTY.is_in([*follow, REDIRECT]))["value"].unique()
        if waiting.is_empty() or (waiting := waiting.filter(~waiting.is_in(asked.implode()))).is_empty():
            return pl.concat(levels)
        asked = pl.concat([asked, waiting])


def _final_targets(redirects: dict[str, str]) -> dict[str, str]:
    """Resolve chains of redirects. A loop leads nowhere, and is ignored."""
    ends = {old: reach([old], lambda item: [redirects.get(item, item)]).difference(redirects) for old in redirects}
    return {old: new for old, end in ends.items() for new in end}


def _event_types(links: pl.DataFrame, events: pl.Series) -> pl.DataFrame:
    """An event's own types, and those of each listed event that it is part of, however indirectly."""
    links = links.join(events.to_frame("subject"), on="subject", how="semi")
    wholes, listed = links.filter(_PROPERTY == PART_OF), events.to_frame("value")
    parts = wholes.join(listed, on="value", how="semi").select(part="subject", event="value")
    own = links.filter(_PROPERTY != PART_OF).vstack(wholes.join(listed, on="value", how="anti"))
    own = own.select(event="subject", type="value")
    inherited, news = own.clear(), own
    while not news.is_empty():
        handed_down = news.join(parts, on="event").select(event="part", type="type").unique()
        news = handed_down.join(inherited, on=["event", "type"], how="anti")
        inherited = pl.concat([inherited, news])
    return pl.concat([own, inherited]).unique()


def _taxonomy(edges: pl.DataFrame, types: pl.Series) -> Taxonomy:
    parents = {node: frozenset(values) for node, values in edges.group_by("subject").agg("value").iter_rows()}
    above = reach(types, lambda node: parents.get(node, NOTHING))
    return Taxonomy({node: parents.get(node, NOTHING) for node in above})
