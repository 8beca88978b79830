"""What a store holds: listing it, removing from it, and adding users' RDF."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from vise_kg.errors import ViseError, suggest
from vise_kg.files.locations import PathLike
from vise_kg.files.text import existing
from vise_kg.kg import graphs
from vise_kg.kg.queries import View
from vise_kg.kg.store import Store, add_triples, graph_names
from vise_kg.ontology.scope import Scope, bundled_scope
from vise_kg.ontology.storage import BUNDLED, keep_bundled_beside_collections, ontology_names, write_collections
from vise_kg.table import Table, as_dataframe

USERS_RDF = "rdf"
"""The kind of collection that `load` makes."""


def contents_table(*, store: PathLike | None = None) -> Table:
    """The ontologies that can be named, the bundled one included, and the store's collections."""
    location = Store(store)
    rows: list[dict[str, Any]] = []
    if location.generation() is not None or not location.is_default:
        with location.read() as database:
            rows += [_summary(Scope(database, name), "ontology") for name in ontology_names(database)]
            rows += [{"name": name, "kind": "collection"} for name in graph_names(database, graphs.COLLECTION)]
    if not any(row["name"] == BUNDLED for row in rows):
        rows.insert(0, _summary(bundled_scope(), "bundled"))
    return Table.of(rows)


list_ontologies = as_dataframe(contents_table)


def remove(name: str, *, store: PathLike | None = None) -> None:
    """Remove an ontology with its events, derived facts and photo tags, or a collection, by its name in `list`."""
    with Store(store).read() as database:
        ontologies, collections = ontology_names(database), graph_names(database, graphs.COLLECTION)
    if name in ontologies:
        unwanted = [*graphs.graphs_of_ontology(name), graphs.collection_graph("tags", name)]
    elif found := next((full for full in (name, f"{USERS_RDF}:{name}") if full in collections), None):
        kind, _, own_name = found.partition(":")
        if kind == "photos":
            raise ViseError(f"Photos have tags and corrections too. Use `vise-kg prune {own_name} --whole`.")
        unwanted = [ox.NamedNode(graphs.COLLECTION + found)]
        if kind == "posts":
            unwanted.append(graphs.collection_graph("post-predictions", own_name))
    elif name == BUNDLED:
        raise ViseError(f"{BUNDLED!r} is part of vise-kg, and cannot be removed.")
    else:
        hint = suggest(name, ontologies + collections)
        raise ViseError(f"The store has nothing called {name!r}.{hint} `vise-kg list` shows what it has.")
    with Store(store).write(without=unwanted) as database:
        keep_bundled_beside_collections(database)


def load(*files: PathLike, name: str | None = None, replace: bool = False, store: PathLike | None = None) -> int:
    """Add RDF files as one collection, which every query sees. Returns its number of triples."""
    if not files:
        raise ViseError("Name at least one RDF file to load.")
    paths = [existing(file) for file in files]
    name = name or "-".join(paths[0].name.partition(".")[0].split())
    graph = graphs.collection_graph(USERS_RDF, name)
    with write_collections(store, without=[graph] if replace else []) as database:
        if database.contains_named_graph(graph):
            raise ViseError(f"The store already has the collection {name!r}. Add --replace, or choose another --name.")
        for path in paths:
            add_triples(database, graph, _with_own_blank_nodes(path))
        count: int = next(View(database, [graph]).select("manage/size.rq"))["triples"]
        if not count:
            raise ViseError(f"{', '.join(map(str, paths))}: there are no triples to load. Check the file.")
    return count


def _summary(scope: Scope, kind: str) -> dict[str, Any]:
    own = View(scope.database, [graphs.ontology_graph(scope.name), graphs.events_graph(scope.name)])
    return {"name": scope.name, "kind": kind, **next(own.select("manage/summary.rq"))}


def _with_own_blank_nodes(path: Path) -> Iterator[ox.Triple]:
    """Two files may use one label for different things."""
    from vise_kg.sources.rdf_files import read_rdf

    scope = ox.BlankNode().value

    def own(term: Any) -> Any:
        return ox.BlankNode(scope + term.value) if isinstance(term, ox.BlankNode) else term

    return (ox.Triple(own(subject), predicate, own(value)) for subject, predicate, value in read_rdf(path))
