"""Labelled photos: class folders, manifests, and folders with `train`, `val` and `test` of either kind."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vise_kg.errors import ViseError
from vise_kg.files.atomic import finish_files
from vise_kg.files.locations import PathLike
from vise_kg.files.tables import TABLE_SUFFIXES
from vise_kg.files.text import existing, filled_lines
from vise_kg.images.finding import find_images, is_clutter
from vise_kg.images.manifests import check_photo_path, read_manifest, row_labels, row_path

log = logging.getLogger(__name__)

UNSPLIT = "all"
_SPLITS = {
    "train": ("train", "training"),
    "val": ("val", "valid", "validation", "dev"),
    "test": ("test", "testing"),
}
_SPLIT_OF = {spelling: split for split, spellings in _SPLITS.items() for spelling in spellings}


class Photo(NamedTuple):
    path: Path
    labels: tuple[str, ...]


def read_photos(path: PathLike) -> list[Photo]:
    """All the photos of a labelled set, whatever their split."""
    return [photo for photos in read_splits(path).values() for photo in photos]


def read_splits(path: PathLike) -> dict[str, list[Photo]]:
    """The photos under `train`, `val` and `test`, as far as the set has those, or else under `UNSPLIT`."""
    location = existing(path)
    finish_files(location if location.is_dir() else location.parent)
    if location.is_file():
        splits = _read_file(location)
    elif parts := _split_parts(location):
        splits = {split: read_photos(part) for split, part in parts.items()}
    else:
        splits = {UNSPLIT: list(_read_class_folders(location))}
    if not any(splits.values()):
        raise ViseError(f"{path} has no labelled photos. Give a folder with a folder for each class, or a manifest.")
    return splits


def _split_parts(folder: Path) -> dict[str, Path]:
    """Each split's manifest or, where it has none, its folder."""
    found = defaultdict(list)
    for entry in sorted(folder.iterdir()):
        name = entry.name.lower()
        if entry.is_dir() and name in _SPLIT_OF:
            found[_SPLIT_OF[name]].append(entry)
        elif entry.suffix.lower() in (*TABLE_SUFFIXES, ".lst") and (stem := name.partition(".")[0]) in _SPLIT_OF:
            found[_SPLIT_OF[stem]].append(entry)
    splits = [entry for entries in found.values() for entry in entries]
    folders = [entry for entry in folder.iterdir() if entry.is_dir() and not is_clutter(entry.name)]
    if len(splits) == 1 < len(folders) and splits[0].is_dir():  # One class among others may be called "training".
        return {}
    parts = {}
    for split, entries in found.items():
        best = [entry for entry in entries if entry.is_file()] or entries
        if len(best) > 1:
            raise ViseError(f"{folder} has both {best[0].name} and {best[1].name}. Keep one of them there.")
        parts[split] = best[0]
    return parts


def _read_class_folders(folder: Path) -> Iterator[Photo]:
    entries = [entry for entry in sorted(folder.iterdir()) if not is_clutter(entry.name)]
    classes = [entry for entry in entries if entry.is_dir()]
    if classes and (loose := len(entries) - len(classes)):
        log.warning("%d files in %s are in no class folder, and are left out.", loose, folder)
    for class_folder in classes:
        yield from (Photo(path, (class_folder.name,)) for path in find_images([class_folder]))


def _read_file(file: Path) -> dict[str, list[Photo]]:
    if file.suffix.lower() == ".lst":
        return {UNSPLIT: list(_read_split_list(file))}
    # A photo may have a row for each of its labels.
    labels: dict[str, dict[Path, tuple[str, ...]]] = defaultdict(dict)
    for row in read_manifest(file):
        if "image_path" not in row.cells or not row_labels(row):
            raise ViseError(f"{file}, line {row.line}: a row needs both a photo and a label.")
        split = _SPLIT_OF.get(str(row.cells["split"]).lower()) if "split" in row.cells else UNSPLIT
        if split is None:
            raise ViseError(
                f"{file}, line {row.line}: the split must be train, val or test, not {row.cells['split']!r}."
            )
        if labels and (split == UNSPLIT) != (UNSPLIT in labels):
            raise ViseError(f"{file}, line {row.line}: the split must be train, val or test, in every row or in none.")
        path = row_path(row, file.parent)
        labels[split][path] = (*labels[split].get(path, ()), *row_labels(row))
    return {split: [Photo(*photo) for photo in photos.items()] for split, photos in labels.items()}


def _read_split_list(file: Path) -> Iterator[Photo]:
    """A benchmark's list of `class/photo.jpg`, each perhaps followed by a class number."""
    for number, line in filled_lines(file):
        check_photo_path(line, file, number)
        words = line.replace("\\", "/").rsplit(maxsplit=1)
        path = Path(words[0] if words[-1].isdigit() else " ".join(words))
        if not path.parent.name:
            raise ViseError(f"{file}, line {number}: a photo's path must include its class folder.")
        yield Photo(file.parent / path, (path.parent.name,))
