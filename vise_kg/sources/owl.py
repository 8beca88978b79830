"""Ontologies as Protégé saves them, and SKOS concept schemes. Only asserted axioms are read."""

import logging
from pathlib import Path

import pyoxigraph as ox

from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike
from vise_kg.kg.queries import View, in_memory
from vise_kg.kg.terms import iri
from vise_kg.sources.data import OntologyData, header
from vise_kg.sources.owl_types import adopt_new_classes
from vise_kg.sources.rdf_files import read_rdf

log = logging.getLogger(__name__)

_EVENTS = iri("vk:events")  # where owl/move-events.ru puts them


def read_owl(path: PathLike) -> OntologyData:
    """Read RDF/XML, Turtle, OWL/XML or JSON-LD. All that the file says is kept, except for its imports."""
    view = in_memory(read_rdf(path))
    if view.ask("owl/has-triple-terms.rq"):
        raise ViseError(f"{path} has triples inside triples (RDF 1.2), which OWL cannot express. Remove them.")
    for row in view.select("owl/imports.rq"):
        log.warning("%s imports %s, which is not read. Merge it into the file if you need it.", path, row["imported"])
    view.update("owl/tidy.ru")
    _check_ids(view, path)
    is_scheme = view.ask("owl/is-concept-scheme.rq")
    if is_scheme:
        view.update("owl/concepts-to-classes.ru")
    if not adopt_new_classes(view, "owl/concepts.rq" if is_scheme else "owl/classes.rq"):
        raise ViseError(f"{path} has no OWL classes or SKOS concepts. To add other RDF, use `vise-kg load`.")
    view.update("owl/move-events.ru")

    triples = [quad.triple for quad in view.database.quads_for_pattern(None, None, None, ox.DefaultGraph())]
    events = view.database.dump(format=ox.RdfFormat.N_TRIPLES, from_graph=_EVENTS)
    return OntologyData(_with_header(triples, Path(path)), [events] if events else [])


def _check_ids(view: View, path: PathLike) -> None:
    for row in view.select("owl/bad-ids.rq"):
        raise ViseError(f"{path}: the class {row['type']} must have an IRI and one vk:id without spaces. Mend it.")


def _with_header(triples: list[ox.Triple], path: Path) -> list[ox.Triple]:
    """Give the ontology an IRI, a title, a source and a licence, where its author gave none."""
    defaults = header(title=path.stem, source=path.name, licence="not stated", description="")
    is_a, ontology = iri("rdf:type"), iri("owl:Ontology")
    declared = [triple.subject for triple in triples if triple.predicate == is_a and triple.object == ontology]
    subject = min(declared, key=str, default=None)
    name = subject if isinstance(subject, ox.NamedNode) else defaults[0].subject
    named = [ox.Triple(name, t.predicate, t.object) if t.subject == subject else t for t in triples]
    stated = {triple.predicate for triple in named if triple.subject == name} | {iri("dcterms:description")}
    return named + [ox.Triple(name, t.predicate, t.object) for t in defaults if t.predicate not in stated]
