"""What a model says of photos, as RDF.

A tag says "this type, with this probability, by this model", and all the photos it holds for are its targets. With a
hundred steps of probability, the best photos of a million are found by sorting a few tags, and never the photos.
A type is left out where one below it has the same probability, since that follows from the ontology.
"""

import functools
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pyoxigraph as ox

from vise_kg.archive.records import from_storable, remove_about, storable, tags_graph
from vise_kg.errors import ViseError
from vise_kg.kg.graphs import COLLECTION, ontology_graph
from vise_kg.kg.queries import View
from vise_kg.kg.store import graph_names
from vise_kg.kg.terms import iri
from vise_kg.ontology.hierarchy import Floats, Hierarchy
from vise_kg.ontology.node import Node

STEPS = (*range(1000, 990, -1), *range(990, 99, -10))
"""The probabilities that a tag can have, in thousandths, best first."""
LOWEST_PROBABILITY = STEPS[-1] / 1000
Tags = list[tuple[Node, int]]
"""Types with their probabilities in thousandths."""


@dataclass(frozen=True)
class Tagger:
    """A model at work on one state of an ontology. If either changes, it is another tagger."""

    model_name: str
    model_fingerprint: str
    hierarchy: Hierarchy
    model_folder: Path | None = None
    _lower_types: dict[str, set[str]] = field(default_factory=dict, compare=False)

    @functools.cached_property
    def iri(self) -> ox.NamedNode:
        identity = f"{self.model_fingerprint} {self.hierarchy.name} {self.hierarchy.fingerprint}"
        return ox.NamedNode(f"urn:vise-kg:tagger:{hashlib.sha256(identity.encode()).hexdigest()[:16]}")

    @functools.cached_property
    def graph(self) -> ox.NamedNode:
        return tags_graph(self.hierarchy.name)

    def tags(self, probabilities: Floats) -> Tags:
        """The tags for one photo's probabilities, [nodes]. They are rounded down, more finely above 0.99."""
        # The small margin keeps float32's 0.89999998 from being rounded down.
        thousandths = np.minimum(probabilities * 1000 + 0.01, 1000).astype(int)
        likely = np.flatnonzero(thousandths >= LOWEST_PROBABILITY * 1000)
        steps = {self.hierarchy.nodes[i].id: _step(int(thousandths[i])) for i in likely}
        return [
            (self.hierarchy[node], step)
            for node, step in steps.items()
            if not any(steps[lower] == step for lower in self._lower(node) & steps.keys())
        ]

    def tagged(self, database: ox.Store) -> set[str]:
        """The photos that have this tagger's tags."""
        return {row[0].value for row in View(database, [self.graph]).solutions("photos/tagged.rq", tagger=self.iri)}

    def quads(self, tagged: dict[str, Tags]) -> Iterator[ox.Quad]:
        """All there is to say of this tagger and of these photos' tags."""
        yield from self._about(
            self.iri,
            ("rdf:type", iri("prov:SoftwareAgent")),
            ("rdfs:label", ox.Literal(storable(self.model_name))),
            ("vk:modelFingerprint", ox.Literal(self.model_fingerprint)),
            ("vk:ontology", ontology_graph(self.hierarchy.name)),
            ("vk:ontologyFingerprint", ox.Literal(self.hierarchy.fingerprint)),
        )
        if self.model_folder:
            yield from self._about(self.iri, ("vk:modelFolder", ox.Literal(storable(str(self.model_folder)))))
        described: dict[tuple[str, int], ox.NamedNode] = {}
        for photo, tags in tagged.items():
            target = ox.NamedNode(photo)
            yield ox.Quad(target, iri("vk:taggedBy"), self.iri, self.graph)
            for node, step in tags:
                if (tag := described.get((node.id, step))) is None:
                    tag = described[node.id, step] = ox.NamedNode(f"{self.iri.value}:{quote(node.id, safe='')}:{step}")
                    yield from self._about_tag(tag, node, step)
                yield ox.Quad(tag, iri("oa:hasTarget"), target, self.graph)

    def _about_tag(self, tag: ox.NamedNode, node: Node, step: int) -> Iterator[ox.Quad]:
        return self._about(
            tag,
            ("rdf:type", iri("oa:Annotation")),
            ("oa:motivatedBy", iri("oa:classifying")),
            ("oa:hasBody", ox.NamedNode(node.iri)),
            ("vk:probability", probability_literal(step)),
            ("prov:wasAttributedTo", self.iri),
        )

    def _about(self, subject: ox.NamedNode, *statements: tuple[str, ox.NamedNode | ox.Literal]) -> Iterator[ox.Quad]:
        return (ox.Quad(subject, iri(predicate), value, self.graph) for predicate, value in statements)

    def _lower(self, node_id: str) -> set[str]:
        """A type's children, less those in a cycle with it, which would each be left out for the other."""
        if node_id not in self._lower_types:
            above = {node.id for node in self.hierarchy.ancestors(node_id)}
            self._lower_types[node_id] = {child.id for child in self.hierarchy.children[node_id]} - above
        return self._lower_types[node_id]


def probability_literal(step: int) -> ox.Literal:
    return ox.Literal(f"{step / 1000:.3f}", datatype=iri("xsd:decimal"))


def _step(thousandths: int) -> int:
    return thousandths if thousandths >= 990 else thousandths // 10 * 10


def tagged_ontologies(database: ox.Store) -> list[str]:
    return graph_names(database, f"{COLLECTION}tags:")


def model_in_use(database: ox.Store) -> tuple[Path | None, str | None]:
    """The model folder and the ontology that the photos are tagged with. Either is None where there is none."""
    in_use = {
        (row["folder"] and from_storable(row["folder"]), ontology)
        for ontology in tagged_ontologies(database)
        for row in View(database, [tags_graph(ontology)]).select("photos/taggers.rq")
    }
    usable = [(Path(f) if f else None, ontology) for f, ontology in in_use if not f or Path(f).is_dir()]
    if in_use and len(usable) != 1:
        known = " and ".join(sorted(folder or f"zero-shot {ontology}" for folder, ontology in in_use))
        raise ViseError(
            f"The photos were tagged by {known}. Give a --model that is there, or --ontology for zero-shot."
        )
    return usable[0] if usable else (None, None)


def remove_tags(database: ox.Store, photos: list[str], ontology: str) -> None:
    """Take photos out of an ontology's tags, and drop the tags and taggers that then have none."""
    graph, has_target, tagged_by = tags_graph(ontology), iri("oa:hasTarget"), iri("vk:taggedBy")
    matching = database.quads_for_pattern
    targets = [quad for photo in photos for quad in matching(None, has_target, ox.NamedNode(photo), graph)]
    marks = [quad for photo in photos for quad in matching(ox.NamedNode(photo), tagged_by, None, graph)]
    for quad in targets + marks:
        database.remove(quad)
    unused = [
        *(tag for tag in {quad.subject for quad in targets} if not any(matching(tag, has_target, None, graph))),
        *(tagger for tagger in {quad.object for quad in marks} if not any(matching(None, tagged_by, tagger, graph))),
    ]
    for subject in unused:
        assert isinstance(subject, ox.NamedNode)
        remove_about(database, subject, graph)
