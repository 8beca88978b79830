"""Ontologies made from one that exists: a subset of a stored one, or an imported one whose events need counting."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pyoxigraph as ox

from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike
from vise_kg.kg import graphs
from vise_kg.kg.queries import View, in_memory
from vise_kg.kg.terms import iri
from vise_kg.ontology.build.catalogue import Catalogue
from vise_kg.ontology.build.options import Options
from vise_kg.ontology.build.reports import report_related
from vise_kg.ontology.build.stages import drop_rare, find_roots, refine
from vise_kg.ontology.build.summary import Built
from vise_kg.ontology.build.tally import EventGroup, tally
from vise_kg.ontology.build.taxonomy import Taxonomy
from vise_kg.ontology.curation import Curation
from vise_kg.ontology.hierarchy import Hierarchy
from vise_kg.ontology.nodes import read_hierarchy
from vise_kg.ontology.scope import Scope, open_ontology
from vise_kg.sources.data import OntologyData, header


def taxonomy_of(hierarchy: Hierarchy) -> Taxonomy:
    parents = {node.id: frozenset(node.parents) for node in hierarchy}
    return Taxonomy(parents, frozenset(leaf.id for leaf in hierarchy.leaves))


def build_subset(options: Options, curation: Curation, store: PathLike | None, scratch: Path) -> Built:
    """One domain of a stored ontology. Its events are read from a file in `scratch` as they are stored."""
    events_file = scratch / "events.nt"
    with open_ontology(str(options.from_), store=store) as scope:
        hierarchy = read_hierarchy(scope)
        whole = taxonomy_of(hierarchy)
        catalogue, about = _catalogue(scope, hierarchy, whole), _header(scope)
        scope.database.dump(events_file, ox.RdfFormat.N_TRIPLES, from_graph=graphs.events_graph(scope.name))
    part = whole.under(find_roots(options.root, catalogue)) if options.root else whole
    report_related(whole, part, catalogue)

    def reshape(groups: list[EventGroup]) -> tuple[Taxonomy, Catalogue]:
        return refine(drop_rare(part, groups, options.min_events or 0), catalogue, curation)

    if not events_file.stat().st_size:
        if options.min_events:
            raise ViseError(f"The ontology {hierarchy.name!r} has no events to count. Leave out --min-events.")
        taxonomy, refined = reshape([])
        return Built(OntologyData([*about, *refined.triples(taxonomy)]))

    # Polars is slow to import, and only events need it.
    from vise_kg.ontology.build.stored_events import file_blocks, read_types, retyped_blocks
    from vise_kg.ontology.build.typed_events import group_events, rehomed

    typed = read_types(file_blocks(events_file), catalogue.iris)
    groups = group_events(typed, whole.parents)
    taxonomy, refined = reshape(groups)
    counted = tally(taxonomy, groups)
    events = retyped_blocks(file_blocks(events_file), rehomed(typed, taxonomy), refined.iris)
    return Built(OntologyData([*about, *refined.triples(taxonomy)], events, refined.by_iri(counted.by_type)), counted)


def with_event_counts(data: OntologyData) -> Built:
    """Count the events of an imported ontology, if it has any."""
    if not (blocks := [block for block in data.events if block]):
        return Built(data)
    from vise_kg.ontology.build.stored_events import read_types
    from vise_kg.ontology.build.typed_events import group_events

    taxonomy, iris = _taxonomy_in(data.triples)
    counted = tally(taxonomy, group_events(read_types(blocks, iris), taxonomy.parents))
    counts = {iris[node]: count for node, count in counted.by_type.items()}
    return Built(replace(data, events=blocks, event_counts=counts), counted)


def _taxonomy_in(triples: Iterable[ox.Triple]) -> tuple[Taxonomy, dict[str, str]]:
    """A taxonomy whose types are named by their IRIs, and the IRI of each."""
    rows = list(in_memory(triples).select("build/places.rq"))
    parents: dict[str, frozenset[str]] = {}
    for row in rows:
        parents[row["type"]] = parents.get(row["type"], frozenset()).union(filter(None, [row["parent"]]))
    return Taxonomy(parents, frozenset(row["type"] for row in rows if row["leaf"])), {node: node for node in parents}


def _catalogue(scope: Scope, hierarchy: Hierarchy, whole: Taxonomy) -> Catalogue:
    ids = {node.iri: node.id for node in hierarchy}
    statements: dict[str, list[ox.Triple]] = {node.id: [] for node in hierarchy}
    for subject, predicate, value in _own_graph(scope).solutions("build/descriptions.rq"):
        statements[ids[subject.value]].append(ox.Triple(subject, predicate, value))
    # The mark holds for all below it, and the type that bears it may not be part of the subset.
    for node in whole.below(node.id for node in hierarchy if node.sensitive):
        statements[node].append(ox.Triple(ox.NamedNode(hierarchy[node].iri), iri("vk:sensitive"), ox.Literal(True)))
    return Catalogue({node.id: node for node in hierarchy}, statements)


def _header(scope: Scope) -> list[ox.Triple]:
    """A subset stays under the terms of its source."""
    terms = next(_own_graph(scope).select("build/terms.rq"), {})
    return header(
        title=f"A subset of {terms.get('title') or scope.name}",
        source=terms.get("source") or scope.name,
        licence=terms.get("licence") or f"As for {scope.name}.",
        description=f"Taken from the ontology {scope.name}. {terms.get('description') or ''}".strip(),
    )


def _own_graph(scope: Scope) -> View:
    return View(scope.database, [graphs.ontology_graph(scope.name)])
