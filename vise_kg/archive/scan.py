"""Comparing folders with the catalogue: which photos are new, edited, moved or gone."""

import hashlib
import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from vise_kg.archive.catalogue import Catalogue
from vise_kg.archive.corrections import shows_another_picture
from vise_kg.archive.metadata import read_metadata
from vise_kg.archive.records import PHOTO, Collection, Photo, file_stamp, storable
from vise_kg.archive.roots import Target
from vise_kg.images.finding import content_hash, find_images
from vise_kg.images.loader import UnreadableImageError
from vise_kg.table import printable

log = logging.getLogger(__name__)
Kind: TypeAlias = Literal["new", "changed", "moved", "unchanged", "missing", "offline"]
Place: TypeAlias = tuple[str, str]
"""A collection's name, and a path below its root."""


class Change(NamedTuple):
    kind: Kind
    photo: Photo
    before: Photo | None


class Scan:
    """One pass over some targets. Only files whose size or time has changed are read.

    `position` True reads positions, False drops them, and None keeps those that are there.
    """

    def __init__(self, catalogue: Catalogue, targets: Sequence[Target], position: bool | None) -> None:
        self._catalogue = catalogue
        self._position = position
        self._known = {photo.iri: photo for target in targets for photo in catalogue.photos(*target)}
        by_presence = sorted(self._known.values(), key=lambda photo: not photo.missing)
        self._known_at = {_place(photo): photo for photo in by_presence}
        self._claimed: set[str] = set()
        self.unreadable = 0
        self.files = {place: stamp for target in targets for place, stamp in self._list(target)}

    def changes(self) -> Iterator[Change]:
        """One change for each readable file, and then one for each known photo that has none."""
        edited = []
        for place, stamp in self.files.items():
            if (known := self._known_at.get(place)) and known.stamp == stamp:
                yield self._same_content(known, place)
            elif content := self._hash(place):
                if origin := self._origin(content, place):
                    yield self._same_content(origin, place)
                elif known:  # It may yet turn out to have moved away, to make room for this file.
                    edited.append((known, content))
                else:
                    yield from self._read(place, content, None)
        for known, content in edited:
            yield from self._read(_place(known), content, known if self._continues(known) else None)
        for photo in self._known.values():
            if photo.iri not in self._claimed:
                gone = photo.collection.online
                yield (
                    Change("missing", replace(photo, missing=True), photo) if gone else Change("offline", photo, photo)
                )

    def skip(self, file: Path, cause: str | None) -> None:
        self.unreadable += 1
        log.warning("Skipped %s: %s", printable(str(file)), cause)

    def _list(self, target: Target) -> Iterator[tuple[Place, str]]:
        collection = target.collection
        root = os.path.join(collection.root, "")  # noqa: PTH118 - Path.relative_to would take most of the time
        others = (other.root for other in self._catalogue.collections.values() if other != collection)
        inner = tuple(f"{other}{os.sep}" for other in others if other.is_relative_to(collection.root))
        for file in map(str, find_images([target.path] if target.path.exists() else [])):
            if not file.startswith(inner):
                try:
                    yield (collection.name, file.removeprefix(root).replace(os.sep, "/")), file_stamp(file)
                except OSError as error:
                    self.skip(Path(file), error.strerror)

    def _hash(self, place: Place) -> str | None:
        try:
            return content_hash(self._file(place))
        except OSError as error:
            self._keep_as_it_was(place, error.strerror)
            return None

    def _origin(self, content: str, place: Place) -> Photo | None:
        """The photo that this file is, if one with its content was here or has left its own place."""
        candidates = [photo for photo in self._catalogue.with_content(content) if photo.iri not in self._claimed]
        candidates.sort(key=lambda photo: (_place(photo) != place, photo.file.name != self._file(place).name))
        return next((photo for photo in candidates if _place(photo) == place or self._has_left(photo)), None)

    def _has_left(self, photo: Photo) -> bool:
        if not photo.collection.online:  # Then this is a copy, and the drive of the original is not there.
            return False
        # The listing knows a name that has changed only in its case, which many file systems would still find.
        if photo.iri in self._known and _place(photo) not in self.files:
            return True
        try:
            return file_stamp(photo.file) != photo.stamp and content_hash(photo.file) != photo.content
        except OSError as error:
            return isinstance(error, FileNotFoundError | NotADirectoryError)

    def _same_content(self, before: Photo, place: Place) -> Change:
        self._claimed.add(before.iri)
        photo, moved = before, place != _place(before)
        if moved or before.missing or before.stamp != self.files[place]:
            photo = replace(
                photo, collection=self._collection(place), path=place[1], stamp=self.files[place], missing=False
            )
        if self._position is False:
            photo = replace(photo, position=None)
        elif self._position and not photo.position:
            try:
                photo = replace(photo, position=read_metadata(photo.file, position=True).position)
            except UnreadableImageError as error:
                self.skip(photo.file, error.cause)
        return Change("moved" if moved else "unchanged", photo, before)

    def _continues(self, known: Photo) -> bool:
        """Is the file in a known photo's place an edit of it? A correction must not pass to another picture."""
        if known.iri in self._claimed:
            return False
        if shows_another_picture(self._catalogue.database, known):
            log.warning("%s is now another picture, so its correction no longer applies.", printable(str(known.file)))
            return False
        return True

    def _read(self, place: Place, content: str, before: Photo | None) -> Iterator[Change]:
        position = bool(before and before.position) if self._position is None else self._position
        try:
            facts = read_metadata(self._file(place), position=position)
        except UnreadableImageError as error:
            self._keep_as_it_was(place, error.cause)
            return
        iri = before.iri if before else self._new_iri(place, content)
        self._claimed.add(iri)
        photo = Photo(iri, self._collection(place), place[1], content, self.files[place], facts.date, facts.position)
        yield Change("changed" if before else "new", photo, before)

    def _keep_as_it_was(self, place: Place, cause: str | None) -> None:
        self.skip(self._file(place), cause)
        if known := self._known_at.get(place):
            self._claimed.add(known.iri)

    def _new_iri(self, place: Place, content: str) -> str:
        """Not random, so that two runs at once agree, and do not enter a photo twice."""
        seeds = (storable(f"{place[0]}/{place[1]} {content} {attempt}") for attempt in count())
        iris = (PHOTO + hashlib.sha256(seed.encode()).hexdigest()[:20] for seed in seeds)
        return next(iri for iri in iris if not self._catalogue.has(iri))

    def _collection(self, place: Place) -> Collection:
        return self._catalogue.collections[place[0]]

    def _file(self, place: Place) -> Path:
        return self._collection(place).root / place[1]


def _place(photo: Photo) -> Place:
    return photo.collection.name, photo.path
