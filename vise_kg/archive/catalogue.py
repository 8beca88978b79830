"""Looking up the collections and photos of a store."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyoxigraph as ox

from vise_kg.archive.records import Collection, Photo, from_storable, storable
from vise_kg.errors import ViseError, suggest
from vise_kg.files.locations import PathLike
from vise_kg.kg.graphs import COLLECTION
from vise_kg.kg.queries import View
from vise_kg.kg.store import Store, graph_names
from vise_kg.kg.terms import iri, to_python

_CONTENT_HASH = iri("vk:contentHash")


class Catalogue:
    """The photos of one database."""

    def __init__(self, database: ox.Store) -> None:
        self.database = database
        self.graphs = [
            ox.NamedNode(f"{COLLECTION}photos:{name}") for name in graph_names(database, f"{COLLECTION}photos:")
        ]
        self._view = View(database, self.graphs)
        rows = self._view.select("photos/collections.rq")
        self.collections = {row["name"]: Collection(row["name"], Path(from_storable(row["root"]))) for row in rows}

    def named(self, name: str) -> Collection:
        if name not in self.collections:
            raise ViseError(
                f"No collection is called {name!r}.{suggest(name, self.collections)} See `vise-kg collections`."
            )
        return self.collections[name]

    def owner(self, path: Path) -> Collection | None:
        """The collection that an absolute path belongs to. Of several roots above it, the nearest counts."""
        above = [collection for collection in self.collections.values() if path.is_relative_to(collection.root)]
        return max(above, key=lambda collection: len(collection.root.parts), default=None)

    def photos(self, collection: Collection, below: Path | None = None) -> Iterator[Photo]:
        """A collection's photos, or those at or below one of its paths, in no particular order."""
        start = "".join(f"{part}/" for part in (below or collection.root).relative_to(collection.root).parts)
        rows = View(self.database, [collection.graph]).solutions("photos/photos.rq", start=storable(start))
        return (_photo(row, collection) for row in rows)

    def photos_below(self, paths: Iterable[PathLike]) -> list[Photo]:
        """The photos at or below users' paths, or else all, in the order of their files."""
        found: dict[str, Photo] = {}
        parts = [part for path in paths for part in self._parts(path)]
        for collection, below in parts or [(collection, collection.root) for collection in self.collections.values()]:
            found |= {photo.iri: photo for photo in self.photos(collection, below)}
        return sorted(found.values(), key=lambda photo: (photo.collection.name, photo.path))

    def photo(self, iri: str) -> Photo | None:
        for row in self._view.solutions("photos/photo.rq", photo=ox.NamedNode(iri)):
            return _photo(row, self.collections[row["name"].value])
        return None

    def with_content(self, content: str) -> list[Photo]:
        return [photo for found in self._hashed(None, ox.Literal(content)) if (photo := self.photo(found))]

    def has(self, iri: str) -> bool:
        return bool(self._hashed(ox.NamedNode(iri), None))

    def at(self, path: PathLike) -> Photo:
        """The photo in a user's file."""
        if (file := absolute(path)).is_dir():
            raise ViseError(f"{path} is a folder. Name the photos in it, as in {Path(path, '*.jpg')}.")
        if collection := self.owner(file):
            relative = storable(file.relative_to(collection.root).as_posix())
            rows = View(self.database, [collection.graph]).solutions("photos/at-path.rq", path=relative)
            if photos := [photo for row in rows if (photo := self.photo(row["photo"].value))]:
                return min(photos, key=lambda photo: photo.missing)
        raise ViseError(f"{path} is not an indexed photo. Check the path, or run `vise-kg index` on its folder.")

    def _hashed(self, photo: ox.NamedNode | None, content: ox.Literal | None) -> list[str]:
        """Not a query, since each new file asks twice, and parsing one takes longer than the look-up."""
        quads = self.database.quads_for_pattern(photo, _CONTENT_HASH, content)
        return [to_python(quad.subject) for quad in quads if quad.graph_name in self.graphs]

    def _parts(self, path: PathLike) -> list[tuple[Collection, Path]]:
        place = absolute(path)
        parts = [(found, found.root) for found in self.collections.values() if found.root.is_relative_to(place)]
        if (owner := self.owner(place)) and owner.root != place:
            parts.append((owner, place))
        if not parts:
            raise ViseError(f"{path} is not in any collection. Check the path, or run `vise-kg index` on it first.")
        return parts


@contextmanager
def open_catalogue(store: PathLike | None) -> Iterator[Catalogue]:
    """Read the photos of a store, which must have some."""
    if Store(store).generation() is None:
        raise ViseError(
            f"There is no store at {Store(store).path}. Check --store, or run `vise-kg index FOLDER` first."
        )
    with Store(store).read() as database:
        catalogue = Catalogue(database)
        if not catalogue.collections:
            raise ViseError(f"The store {Store(store).path} has no photos. Run `vise-kg index FOLDER` first.")
        yield catalogue


def absolute(path: PathLike) -> Path:
    """A user's path as collections know it. A link to a file is a photo of its own, so it is not followed."""
    given = Path(path)
    return given.parent.resolve() / given.name if given.is_file() else Path(os.path.realpath(given))


def _photo(row: ox.QuerySolution, collection: Collection) -> Photo:
    photo, path, content, stamp, date, latitude, longitude, missing, *_ = row
    return Photo(
        photo.value,
        collection,
        from_storable(path.value),
        content.value,
        stamp.value,
        date.value if date else None,
        (float(latitude.value), float(longitude.value)) if latitude and longitude else None,
        missing is not None,
    )
