"""Reading an ontology's event types out of the store."""

from collections import defaultdict
from typing import Any

import pyoxigraph as ox

from vise_kg.files.locations import PathLike
from vise_kg.ontology.hierarchy import Hierarchy
from vise_kg.ontology.node import Node, Texts
from vise_kg.ontology.scope import Scope, open_ontology
from vise_kg.ontology.storage import add_ontology
from vise_kg.sources.data import OntologyData
from vise_kg.table import Table, as_dataframe

_Details = dict[str, list[tuple[str, str]]]
"""The values of each field of a type, each after its language."""


def load_hierarchy(ontology: str | None = None, *, store: PathLike | None = None) -> Hierarchy:
    """An ontology's event types, subgraph vectors and weights."""
    with open_ontology(ontology, store=store) as scope:
        return read_hierarchy(scope)


def hierarchy_of(data: OntologyData, name: str = "unnamed") -> Hierarchy:
    """The hierarchy of an ontology that is in no store."""
    database = ox.Store()
    add_ontology(database, data, name)
    return read_hierarchy(Scope(database, name))


def read_hierarchy(scope: Scope) -> Hierarchy:
    details: dict[str, _Details] = defaultdict(lambda: defaultdict(list))
    for subject, field, value, language in scope.types.solutions("hierarchy/details.rq"):
        details[subject.value][field.value].append((language.value if language else "", value.value))
    found = {row["type"]: _node(row, details[row["type"]]) for row in scope.types.select("hierarchy/types.rq")}
    return Hierarchy(scope.name, tuple(sorted(found.values(), key=lambda node: (node.leaf, node.id))))


def _node(row: dict[str, Any], details: _Details) -> Node:
    def types(column: str) -> set[str]:
        return set((row[column] or "").split())

    def texts(field: str) -> Texts:
        grouped: Texts = {}
        for language, text in sorted(details[field]):
            grouped[language] = (*grouped.get(language, ()), text)
        return grouped

    return Node(
        id=row["id"],
        iri=row["type"],
        leaf=row["leaf"] is True,
        parents=tuple(sorted(types("parents") - {row["id"]})),
        subgraph=tuple(sorted(types("subgraph"))),
        members=tuple(sorted(member.rpartition("/")[2] for _, member in details["members"])),
        labels=texts("labels"),
        aliases=texts("aliases"),
        definitions=texts("definitions"),
        kinds=texts("kinds"),
        sensitive=("", "true") in details["sensitive"],
        events=row["events"] or 0,
        leaves=row["leaves"],
        redundant=row["redundant"],
        centrality=row["centrality"] or 0.0,
        distance=row["distance"] or 0.0,
        distance_reduced=row["distanceReduced"],
    )


def node_table(ontology: str | None = None, *, store: PathLike | None = None, lang: str = "en") -> Table:
    """Each event type with its parents, its events and leaves, whether it is redundant, and its weights."""
    return Table.of(
        [
            {
                "node": node.id,
                "label": node.label(lang),
                "kind": "leaf" if node.leaf else "branch",
                "parents": " ".join(node.parents),
                "events": node.events,
                "leaves": node.leaves,
                "redundant": int(node.redundant),
                "centrality": node.centrality,
                "distance": node.distance,
                "distance_reduced": node.distance_reduced,
            }
            for node in load_hierarchy(ontology, store=store)
        ]
    )


nodes = as_dataframe(node_table)
