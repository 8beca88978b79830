"""Subgraph vectors, redundancy removal and node weights. The queries in `sparql/derive` do the work."""

from collections import defaultdict
from collections.abc import Iterable

import pyoxigraph as ox

from vise_kg.errors import ViseError
from vise_kg.kg.queries import View, in_memory, n_triples
from vise_kg.kg.terms import iri

MAX_DEPTH = 200
MAX_LEAF_ANCESTOR_PAIRS = 1_000_000


def skeleton_of(ontology: Iterable[ox.Triple]) -> View:
    """The part of an ontology that facts are derived from. Raises ViseError if it has no leaves, or is too large."""
    skeleton = in_memory(in_memory(ontology).construct("derive/skeleton.rq"))
    _check_size(skeleton.database)
    return skeleton


def derive_subgraphs(skeleton: View) -> bytes:
    """Each leaf's subgraph, as N-Triples."""
    return n_triples(skeleton.construct("derive/subgraphs.rq"))


def derive_weights(skeleton: View) -> bytes:
    """Each type's leaf count, redundancy and weights, as N-Triples. It leaves its working notes in the skeleton."""
    _walk(skeleton)
    facts = []
    for query in ("leaf-counts", "redundancy", "centrality-weights"):
        facts.append(n_triples(skeleton.construct(f"derive/{query}.rq")))
        skeleton.add(facts[-1])  # Later queries build on earlier ones.
    facts.append(n_triples(skeleton.construct("derive/distance-weights.rq", property=iri("vk:distanceWeight"))))

    skeleton.update("derive/sort-edges.ru")
    reduced = in_memory(skeleton.construct("derive/reduced-graph.rq"))
    _walk(reduced)
    facts.append(n_triples(reduced.construct("derive/distance-weights.rq", property=iri("vk:reducedDistanceWeight"))))
    return b"".join(facts)


def _walk(view: View) -> None:
    """Find the shortest path from each leaf to each of its ancestors."""
    view.update("derive/walk-start.ru")
    while view.ask("derive/walk-goes-on.rq"):
        view.update("derive/walk-step.ru")


def _check_size(skeleton: ox.Store) -> None:
    """Count what the walk would store, since it would take minutes and gigabytes to find that it is too much."""
    parents = defaultdict(list)
    for edge in skeleton.quads_for_pattern(None, iri("rdfs:subClassOf"), None):
        parents[str(edge.subject)].append(str(edge.object))
    pairs = 0
    for quad in skeleton.quads_for_pattern(None, iri("vk:leaf"), ox.Literal(True)):
        depth, level, reached = 0, {str(quad.subject)}, {str(quad.subject)}
        while level := {parent for child in level for parent in parents[child]} - reached:
            reached |= level
            if (depth := depth + 1) > MAX_DEPTH:
                raise ViseError(f"The ontology is over the limit of {MAX_DEPTH} levels deep. Remove some levels.")
        if (pairs := pairs + len(reached)) > MAX_LEAF_ANCESTOR_PAIRS:
            raise ViseError(
                f"The ontology is over the limit of {MAX_LEAF_ANCESTOR_PAIRS:,} pairs of a leaf and an ancestor. "
                "Keep fewer types, as with --root or --min-events."
            )
    if not pairs:
        raise ViseError("The ontology would have no leaves, so nothing was stored. Check the source.")
