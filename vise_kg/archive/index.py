"""Indexing folders of photos into the store."""

import logging
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import pyoxigraph as ox

from vise_kg.archive.catalogue import Catalogue
from vise_kg.archive.records import Collection, remove_about
from vise_kg.archive.roots import Target, choose_targets
from vise_kg.archive.scan import Change, Scan
from vise_kg.archive.tagging import Tagging
from vise_kg.archive.tags import Tagger, Tags, model_in_use, remove_tags, tagged_ontologies
from vise_kg.files.locations import PathLike, path_list
from vise_kg.inference.classifier import load_classifier
from vise_kg.inference.encoders import Precision
from vise_kg.kg.graphs import ONTOLOGY
from vise_kg.kg.store import Store, graph_names
from vise_kg.kg.terms import iri, type_iri
from vise_kg.ontology.hierarchy import Hierarchy
from vise_kg.ontology.node import Node
from vise_kg.ontology.nodes import load_hierarchy
from vise_kg.ontology.storage import BUNDLED, save_ontology, write_collections
from vise_kg.parallel import batched
from vise_kg.progress import progress
from vise_kg.sources.data import EventType, OntologyData, header

log = logging.getLogger(__name__)
PHOTOS_IN_A_BATCH = 256
SECONDS_BETWEEN_COMMITS = 10.0
# Indexing runs unattended, so it outwaits even the building of an ontology.
_WRITER_WAIT_SECONDS = 3600
_COUNTS = ("photos", "new", "changed", "moved", "missing", "offline", "unreadable", "tagged")


def index(
    paths: PathLike | Sequence[PathLike] = (),
    *,
    model: PathLike | None = None,
    ontology: str | None = None,
    name: str | None = None,
    position: bool | None = None,
    backbone: str | None = None,
    precision: Precision = "auto",
    device: str = "auto",
    store: PathLike | None = None,
) -> dict[str, int]:
    """Classify the photos below `paths` into the store, or bring all its collections up to date. Returns counts.

    With an ontology and no model it works zero-shot. With neither, it goes on as the photos were tagged before, and
    zero-shot at first. It commits as it goes, so a run that is stopped goes on where it was. `name` names a new
    collection, or moves the root of a known one. `position` True stores where photos were taken, and False erases it.
    """
    is_new = Store(store).generation() is None
    if is_new and model is None:
        ontology = ontology or BUNDLED
    with ExitStack() as held:
        catalogue = Catalogue(ox.Store() if is_new else held.enter_context(Store(store).read()))
        before = set(catalogue.collections.values())
        targets = choose_targets(catalogue, path_list(paths), name)
        if model is None and ontology is None:
            model, ontology = model_in_use(catalogue.database)
        classifier = load_classifier(
            model, ontology, store=store, backbone=backbone, precision=precision, device=device
        )
        hierarchy = _stored_hierarchy(classifier.hierarchy, catalogue.database, store)
        tagger = Tagger(classifier.name, classifier.fingerprint, hierarchy, Path(model).resolve() if model else None)
        _warn_of_offline(targets)
        scan = Scan(catalogue, targets, position)
        pending = _Pending(Tagging(classifier, tagger, scan.skip), store)
        pending.collections = [collection for collection in catalogue.collections.values() if collection not in before]
        counts = _run(scan, pending, tagger.tagged(catalogue.database))
    if counts["missing"]:
        log.info("%d photos are missing. They keep their tags until you run `vise-kg prune`.", counts["missing"])
    return counts


@dataclass
class _Pending:
    """What has been found out since the last commit. The store is locked only while that is written."""

    tagging: Tagging
    store: PathLike | None
    collections: list[Collection] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    tags: dict[str, Tags] = field(default_factory=dict)

    def commit(self) -> None:
        if not (self.collections or self.changes or self.tags):
            return
        with write_collections(self.store, wait=_WRITER_WAIT_SECONDS) as database:
            self._remove_outdated(database, self.tagging.tagger)
            database.bulk_extend(self._quads())
        self.collections, self.changes, self.tags = [], [], {}

    def _remove_outdated(self, database: ox.Store, tagger: Tagger) -> None:
        for collection in self.collections:
            for quad in list(database.quads_for_pattern(collection.graph, iri("vk:root"), None, collection.graph)):
                database.remove(quad)
        for _, photo, before in self.changes:
            remove_about(database, ox.NamedNode(photo.iri), (before or photo).collection.graph)
        edited = [change.photo.iri for change in self.changes if change.kind == "changed"]
        for ontology in tagged_ontologies(database):
            remove_tags(database, [*edited, *(self.tags if ontology == tagger.hierarchy.name else ())], ontology)

    def _quads(self) -> Iterator[ox.Quad]:
        for collection in self.collections:
            yield from collection.quads()
        for change in self.changes:
            yield from change.photo.quads()
        if self.tags:
            yield from self.tagging.tagger.quads(self.tags)


def _run(scan: Scan, pending: _Pending, tagged: set[str]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    last_commit = time.monotonic()
    for batch in batched(progress(scan.changes(), "indexing", total=len(scan.files), unit="photo"), PHOTOS_IN_A_BATCH):
        untagged = [change for change in batch if change.kind == "changed" or change.photo.iri not in tagged]
        tags = pending.tagging.tags(
            present=[change.photo for change in untagged if change.kind not in ("missing", "offline")],
            absent=[change.photo for change in untagged if change.kind in ("missing", "offline")],
        )
        # A new or edited file that could not be decoded is not entered, and so is tried again next time.
        kept = [change for change in batch if change.kind not in ("new", "changed") or change.photo.iri in tags]
        pending.changes += [change for change in kept if change.photo != change.before]
        pending.tags |= tags
        counts.update(change.kind for change in kept)
        counts["tagged"] += len(tags)
        if time.monotonic() - last_commit >= SECONDS_BETWEEN_COMMITS:
            pending.commit()
            last_commit = time.monotonic()
    pending.commit()
    counts["photos"] = sum(counts[kind] for kind in ("new", "changed", "moved", "unchanged"))
    counts["unreadable"] = scan.unreadable
    return {key: counts[key] for key in _COUNTS}


def _warn_of_offline(targets: Sequence[Target]) -> None:
    for collection in dict.fromkeys(target.collection for target in targets):
        if not collection.online:
            log.warning(
                "%s has no photos now. Is its drive mounted? The collection %s is kept as it was.",
                *(collection.root, collection.name),
            )


def _stored_hierarchy(of_model: Hierarchy, database: ox.Store, store: PathLike | None) -> Hierarchy:
    """The store's ontology of the model's name. Where there is none, the model brings its own."""
    if of_model.name not in (BUNDLED, *graph_names(database, ONTOLOGY)):
        about = header(title=of_model.name, source="a model", licence="unknown", description="Copied from a model.")
        triples = about + [triple for node in of_model for triple in _triples(node)]
        save_ontology(OntologyData(triples), of_model.name, store=store)
        log.info("Added the model's ontology %s to the store.", of_model.name)
    return load_hierarchy(of_model.name, store=store)


def _triples(node: Node) -> Iterator[ox.Triple]:
    labels, definitions = (
        {language or "en": texts[0] for language, texts in by_language.items()}
        for by_language in (node.labels, node.definitions)
    )
    aliases = {language or "en": texts for language, texts in node.aliases.items()}
    yield from EventType(node.id, node.parents, node.leaf, labels, aliases, definitions).triples()
    if node.sensitive:
        yield ox.Triple(type_iri(node.id), iri("vk:sensitive"), ox.Literal(True))
