"""Putting ontologies into the store."""

import operator
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import pyoxigraph as ox

from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike, packaged
from vise_kg.kg import graphs
from vise_kg.kg.queries import View, n_triples
from vise_kg.kg.store import WRITER_WAIT_SECONDS, Store, graph_names
from vise_kg.kg.terms import iri
from vise_kg.ontology.derive import derive_subgraphs, derive_weights, skeleton_of
from vise_kg.parallel import map_ahead
from vise_kg.sources.data import OntologyData, check_type_count

BUNDLED = "events"
_BUNDLED_COPY = ox.Quad(
    graphs.ontology_graph(BUNDLED), iri("vk:bundled"), ox.Literal(True), graphs.derived_graph(BUNDLED)
)


def ontology_names(database: ox.Store) -> list[str]:
    """The ontologies that users put into a database, which leaves out a copy of the bundled one."""
    names = graph_names(database, graphs.ONTOLOGY)
    return [name for name in names if name != BUNDLED or _BUNDLED_COPY not in database]


def check_name_is_free(name: str, *, store: PathLike | None = None) -> None:
    """Fail if an ontology of this name exists. Call it before long work; `save_ontology` checks again."""
    graphs.ontology_graph(name)
    if Store(store).generation() is not None:
        with Store(store).read() as database:
            if name in ontology_names(database):
                raise ViseError(f"The store already has an ontology {name!r}. Add --replace, or choose another --name.")


def save_ontology(data: OntologyData, name: str, *, store: PathLike | None = None, replace: bool = False) -> None:
    """Store an ontology with its events and derived facts, all or nothing."""
    skeleton = _checked_skeleton(data)
    with Store(store).write(without=graphs.graphs_of_ontology(name)) as database:
        if not replace:
            check_name_is_free(name, store=store)
        _add_ontology(database, data, name, skeleton)


@contextmanager
def write_collections(
    store: PathLike | None = None, *, without: Sequence[ox.NamedNode] = (), wait: float = WRITER_WAIT_SECONDS
) -> Iterator[ox.Store]:
    """`Store.write` for collections. It copies the bundled ontology in, so that one query can join them with it."""
    with Store(store).write(without=without, wait=wait) as database:
        if not database.contains_named_graph(graphs.ontology_graph(BUNDLED)):
            add_bundled(database)
        yield database


def bundled_ontology() -> OntologyData:
    files = sorted((packaged("ontologies") / BUNDLED).glob("*.ttl"))
    return OntologyData([quad.triple for file in files for quad in ox.parse(path=file)])


def add_ontology(database: ox.Store, data: OntologyData, name: str) -> None:
    _add_ontology(database, data, name, _checked_skeleton(data))


def add_bundled(database: ox.Store) -> None:
    add_ontology(database, bundled_ontology(), BUNDLED)
    database.add(_BUNDLED_COPY)


def keep_bundled_beside_collections(database: ox.Store) -> None:
    if graph_names(database, graphs.COLLECTION) and BUNDLED not in graph_names(database, graphs.ONTOLOGY):
        add_bundled(database)


def _checked_skeleton(data: OntologyData) -> View:
    has_id = iri("vk:id")
    named = {triple for triple in data.triples if triple.predicate == has_id}
    ids = Counter(triple.object for triple in named)
    check_type_count(len(ids))
    if spaced := sorted(str(node_id) for node_id in ids if not re.fullmatch(r"\S+", getattr(node_id, "value", ""))):
        raise ViseError(f"An event type has the ID {spaced[0]}. Give each an ID without spaces, such as Q8068.")
    if alike := [str(name) for name, count in Counter(triple.subject for triple in named).items() if count > 1]:
        raise ViseError(f"Several IDs would stand for {min(alike)}. Make them differ in more than '/' and '-'.")
    if repeated := [str(node_id) for node_id, count in ids.items() if count > 1]:
        raise ViseError(f"Several event types have the ID {', '.join(sorted(repeated))}. Give each its own vk:id.")
    return skeleton_of(data.triples)


def _add_ontology(database: ox.Store, data: OntologyData, name: str, skeleton: View) -> None:
    own, events, derived = graphs.graphs_of_ontology(name)
    load = partial(database.bulk_load, format=ox.RdfFormat.N_TRIPLES, lenient=True)
    counts = (ox.Triple(ox.NamedNode(key), iri("vk:eventCount"), ox.Literal(n)) for key, n in data.event_counts.items())
    # Oxigraph's work on each of these keeps one core busy, and they do not depend on each other.
    steps = (
        lambda: load(derive_weights(skeleton) + n_triples(counts), to_graph=derived),
        lambda: load(derive_subgraphs(skeleton), to_graph=derived),
        lambda: load(n_triples(_renamed(data.triples, own)), to_graph=own),
    )
    list(map_ahead(operator.call, steps))
    # A block of events takes hundreds of megabytes, so only two are loaded at once.
    list(map_ahead(partial(load, to_graph=events), data.events, ahead=2))


def _renamed(triples: Iterable[ox.Triple], ontology: ox.NamedNode) -> Iterator[ox.Triple]:
    """Give the header the ontology's IRI, unless its author chose one of their own."""
    for triple in triples:
        is_header = isinstance(triple.subject, ox.NamedNode) and triple.subject.value.startswith(graphs.ONTOLOGY)
        yield ox.Triple(ontology, triple.predicate, triple.object) if is_header else triple
