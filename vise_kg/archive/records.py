"""Collections and their photos, as values and as triples. kg/vocabulary/photos.ttl defines the terms."""

import functools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyoxigraph as ox

from vise_kg.images.finding import find_images
from vise_kg.kg.graphs import collection_graph
from vise_kg.kg.terms import iri

PHOTO = "urn:vise-kg:photo:"
CORRECTIONS = collection_graph("corrections", "all")

# The bytes of a file name that are not UTF-8 reach Python as surrogates, which RDF text cannot hold.
_TO_PRIVATE_USE = {0xDC00 + byte: 0xEF00 + byte for byte in range(128, 256)}
_FROM_PRIVATE_USE = {private: surrogate for surrogate, private in _TO_PRIVATE_USE.items()}


def tags_graph(ontology: str) -> ox.NamedNode:
    return collection_graph("tags", ontology)


def storable(path: str) -> str:
    return path if path.isascii() else path.translate(_TO_PRIVATE_USE)


def from_storable(path: str) -> str:
    return path if path.isascii() else path.translate(_FROM_PRIVATE_USE)


def day_literal(day: str) -> ox.Literal:
    return ox.Literal(day, datatype=iri("xsd:date"))


def file_stamp(file: str | Path) -> str:
    """What changes with a file's content, and can be had without reading it."""
    status = os.stat(file)  # noqa: PTH116 - making a Path would take longer than the call
    return f"{status.st_size}-{status.st_mtime_ns}"


@dataclass(frozen=True)
class Collection:
    """A folder of photos. Only its root is absolute, so that it can move."""

    name: str
    root: Path

    @functools.cached_property
    def graph(self) -> ox.NamedNode:
        return collection_graph("photos", self.name)

    @functools.cached_property
    def online(self) -> bool:
        """False where the root is gone or holds no photo at all, as a mount point does without its drive."""
        return self.root.is_dir() and next(find_images([self.root]), None) is not None

    def quads(self) -> Iterator[ox.Quad]:
        yield ox.Quad(self.graph, iri("rdf:type"), iri("schema:Collection"), self.graph)
        yield ox.Quad(self.graph, iri("schema:name"), ox.Literal(self.name), self.graph)
        yield ox.Quad(self.graph, iri("vk:root"), ox.Literal(storable(str(self.root))), self.graph)


@dataclass(frozen=True, slots=True)
class Photo:
    """A photo keeps its IRI when its file is moved or edited, and with it its corrections."""

    iri: str
    collection: Collection
    path: str
    """Below the collection's root, with forward slashes."""
    content: str
    stamp: str
    date: str | None = None
    position: tuple[float, float] | None = None
    missing: bool = False

    @property
    def file(self) -> Path:
        return self.collection.root / self.path

    def quads(self) -> Iterator[ox.Quad]:
        subject, graph = ox.NamedNode(self.iri), self.collection.graph
        yield from (ox.Quad(subject, iri(predicate), value, graph) for predicate, value in self._statements())
        if self.date:
            yield ox.Quad(graph, iri("vk:day"), day_literal(self.date), graph)

    def _statements(self) -> Iterator[tuple[str, ox.NamedNode | ox.Literal]]:
        yield "rdf:type", iri("schema:Photograph")
        yield "schema:isPartOf", self.collection.graph
        yield "vk:path", ox.Literal(storable(self.path))
        yield "vk:contentHash", ox.Literal(self.content)
        yield "vk:fileStamp", ox.Literal(self.stamp)
        if self.date:
            yield "schema:dateCreated", day_literal(self.date)
        if self.position:
            yield from zip(("geo:lat", "geo:long"), map(ox.Literal, self.position), strict=True)
        if self.missing:
            yield "vk:missing", ox.Literal(True)


def remove_about(database: ox.Store, subject: ox.NamedNode, graph: ox.NamedNode) -> None:
    """Remove all that one graph says of a subject."""
    for quad in list(database.quads_for_pattern(subject, None, None, graph)):
        database.remove(quad)
