"""What each photo shows: a person's word where there is one, and otherwise the model's."""

import functools
import logging
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass

import pyoxigraph as ox

from vise_kg.archive.catalogue import Catalogue
from vise_kg.archive.records import CORRECTIONS, tags_graph
from vise_kg.archive.tags import LOWEST_PROBABILITY, tagged_ontologies
from vise_kg.errors import ViseError
from vise_kg.kg.queries import View
from vise_kg.kg.terms import Term, iri, type_iri
from vise_kg.ontology.hierarchy import Hierarchy
from vise_kg.ontology.node import Node
from vise_kg.ontology.nodes import read_hierarchy
from vise_kg.ontology.scope import choose_ontology

log = logging.getLogger(__name__)
NO_EVENT = iri("vk:NoEvent")


@dataclass(frozen=True)
class Verdict:
    """A photo's types with their probabilities, the most specific first. Without any, it shows no event."""

    types: list[tuple[Node, float]]
    confirmed: bool = False

    def answer(self, confidence: float, among: Container[str] | None = None) -> tuple[Node, float] | None:
        """The most specific type that is sure enough."""
        sure = (pair for pair in self.types if pair[1] >= confidence)
        return next((pair for pair in sure if among is None or pair[0].id in among), None)


class Verdicts:
    """The tags and corrections of a catalogue's photos, in the terms of one ontology."""

    def __init__(self, catalogue: Catalogue, hierarchy: Hierarchy) -> None:
        self.catalogue = catalogue
        self.hierarchy = hierarchy
        self.tags = View(catalogue.database, [tags_graph(hierarchy.name)])
        # A correction outlives the merging of its type into a leaf.
        self._types = {type_iri(member).value: node for node in hierarchy for member in node.members}
        self._types |= {node.iri: node for node in hierarchy}
        self._meanings: dict[Term, list[tuple[Node, float]]] = {}

    @functools.cached_property
    def corrections(self) -> dict[str, list[Node]]:
        """The confirmed types by photo. A correction counts only in an ontology that has one of its types."""
        found: dict[str, list[Node]] = defaultdict(list)
        for photo, body in View(self.catalogue.database, [CORRECTIONS]).solutions("photos/corrections.rq"):
            if body == NO_EVENT:
                found[photo.value] = []
            elif (node := self._types.get(body.value)) and node not in found[photo.value]:
                found[photo.value].append(node)
        return dict(found)

    def of(self, photo: str) -> Verdict:
        if photo in self.corrections:
            return Verdict(_specific_first([(node, 1.0) for node in self.corrections[photo]]), confirmed=True)
        return self.of_model(photo)

    def of_model(self, photo: str) -> Verdict:
        graph = tags_graph(self.hierarchy.name)
        targets = self.catalogue.database.quads_for_pattern(None, iri("oa:hasTarget"), ox.NamedNode(photo), graph)
        return Verdict(_specific_first([pair for quad in targets for pair in self._meaning(quad.subject)]))

    def has_seen(self, photo: str) -> bool:
        """Has a person or a model judged this photo in this ontology? Only then does no type mean no event."""
        return photo in self.corrections or any(self.tags.solutions("photos/tagged.rq", photo=ox.NamedNode(photo)))

    def types_with_photos(self, confidence: float) -> set[str]:
        """The IDs of the types that some photo is tagged or confirmed with, and of all above them."""
        rows = self.tags.select("photos/tagged-types.rq")
        used = {self._types[r["type"]].id for r in rows if r["type"] in self._types and r["best"] >= confidence}
        used.update(node.id for nodes in self.corrections.values() for node in nodes)
        return {above.id for node in used for above in self.hierarchy.ancestors(node)}

    def _meaning(self, tag: Term) -> list[tuple[Node, float]]:
        """A tag's type and probability, if the ontology still has the type. Many photos share a tag."""
        if tag not in self._meanings:
            rows = (row for row in self.tags.select("photos/tag.rq", tag=tag) if row["type"] in self._types)
            self._meanings[tag] = [(self._types[row["type"]], row["probability"]) for row in rows]
        return self._meanings[tag]


def read_verdicts(catalogue: Catalogue, ontology: str | None) -> Verdicts:
    """The verdicts in an ontology. Without a name it is the one that the photos are tagged with."""
    tagged = tagged_ontologies(catalogue.database)
    scope = choose_ontology(catalogue.database, ontology or (tagged[0] if len(tagged) == 1 else None))
    if tagged and scope.name not in tagged:
        raise ViseError(
            f"The photos are tagged with {' and '.join(tagged)}, and not with {scope.name}. "
            f"Choose with --ontology, or run `vise-kg index --ontology {scope.name}`."
        )
    verdicts = Verdicts(catalogue, read_hierarchy(scope))
    if any(row["fingerprint"] != verdicts.hierarchy.fingerprint for row in verdicts.tags.select("photos/taggers.rq")):
        log.warning("The ontology %s has changed since some photos were tagged. Run `vise-kg index` again.", scope.name)
    return verdicts


def check_confidence(confidence: float) -> None:
    if not LOWEST_PROBABILITY <= confidence <= 1:
        raise ViseError(f"The confidence must be from {LOWEST_PROBABILITY} to 1, not {confidence}. Less is not stored.")


def _specific_first(types: list[tuple[Node, float]]) -> list[tuple[Node, float]]:
    return sorted(types, key=lambda pair: (pair[0].leaves, not pair[0].leaf, -pair[1], pair[0].id))
