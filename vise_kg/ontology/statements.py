"""An ontology's own statements as a working copy in memory, for export, comparison and checking."""

from pathlib import Path

import pyoxigraph as ox

from vise_kg.files.locations import PathLike
from vise_kg.kg.graphs import ontology_graph
from vise_kg.kg.queries import View, in_memory
from vise_kg.kg.terms import PREFIXES
from vise_kg.ontology.node import Node
from vise_kg.ontology.scope import Scope, open_ontology

_FILE_SUFFIXES = {".owl", ".owx", ".rdf", ".xml", ".ttl", ".nt", ".jsonld", ".graphml"}


def stored_statements(scope: Scope) -> View:
    """A copy of a stored ontology, without its events and derived facts."""
    return in_memory(View(scope.database, [ontology_graph(scope.name)]).construct("hierarchy/everything.rq"))


def statements_of(name_or_file: PathLike | None, store: PathLike | None) -> View:
    """The statements of a stored ontology, or those that building one from a file would store."""
    path = Path(name_or_file or "")
    is_file = path.suffix.lower() in _FILE_SUFFIXES or len(path.parts) > 1 or (path.suffix and path.is_file())
    if not is_file:
        with open_ontology(str(name_or_file) if name_or_file else None, store=store) as scope:
            return stored_statements(scope)
    from vise_kg.sources.graphml import read_graphml
    from vise_kg.sources.owl import read_owl

    return in_memory((read_graphml if path.suffix.lower() == ".graphml" else read_owl)(path).triples)


def triples_in(view: View) -> list[ox.Triple]:
    return list(view.construct("hierarchy/everything.rq"))


def named_types(view: View) -> dict[str, Node]:
    """The event types by IRI, each with only its ID and its labels."""
    nodes: dict[str, Node] = {}
    for row in view.select("owl/labels.rq"):
        node = nodes.setdefault(row["type"], Node(id=str(row["id"]), iri=row["type"], labels={}))
        if row["label"] is not None:
            node.labels.setdefault(row["language"] or "", (str(row["label"]),))
    return nodes


def short_name(address: str) -> str:
    """An IRI with its usual prefix, or else in angle brackets."""
    for prefix, namespace in PREFIXES.items():
        if address.startswith(namespace):
            return f"{prefix}:{address.removeprefix(namespace)}"
    return f"<{address}>"
