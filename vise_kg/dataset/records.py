"""Labelled photos with all that their manifest says of them, so that licences and authors are never left behind."""

import contextlib
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from vise_kg.errors import ViseError
from vise_kg.files.atomic import atomic_file
from vise_kg.files.locations import PathLike
from vise_kg.files.tables import TABLE_SUFFIXES
from vise_kg.images.labelled import UNSPLIT, read_splits
from vise_kg.images.manifests import COLUMNS, read_manifest, row_path
from vise_kg.ontology.hierarchy import Hierarchy
from vise_kg.table import to_json

log = logging.getLogger(__name__)

SPLITS = ("train", "val", "test")


@dataclass(frozen=True, slots=True)
class Record:
    path: Path
    labels: tuple[str, ...]
    split: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    """The manifest's further columns."""

    def row(self, folder: Path) -> dict[str, Any]:
        """The row for a manifest in `folder`, which must be a resolved path."""
        return {
            "image_path": _path_from(folder, self.path),
            **({"leaf_wd_id": self.labels[0] if len(self.labels) == 1 else self.labels} if self.labels else {}),
            **({"split": self.split} if self.split else {}),
            **self.details,
        }


def read_records(data: PathLike, hierarchy: Hierarchy | None = None) -> list[Record]:
    """Whatever `train --data` takes. With a hierarchy, labels become its IDs; without, they stay as written."""
    # Resolved, since a manifest's `..` and the ones that we write mean the real parent.
    location = Path(data).parent.resolve() / Path(data).name if Path(data).is_file() else Path(data).resolve()
    splits = read_splits(location)
    details = dict(_details(location))
    records = [
        Record(path, tuple(sorted(set(labels))), None if split == UNSPLIT else split, details.get(path, {}))
        for split, photos in splits.items()
        for path, labels in photos
    ]
    return _with_ids(records, hierarchy, data) if hierarchy else records


def further_columns(cells: Mapping[str, Any]) -> dict[str, Any]:
    return {column: value for column, value in cells.items() if column not in COLUMNS}


def write_manifests(manifests: Mapping[Path, Iterable[Record]]) -> None:
    """Write JSON Lines files. None takes its place until all are written."""
    with contextlib.ExitStack() as drafts:
        for path, records in manifests.items():
            write_rows(drafts.enter_context(atomic_file(path)), records, path.parent.resolve())


def write_rows(draft: Path, records: Iterable[Record], folder: Path) -> None:
    """Fill the draft of a manifest that will lie in `folder`, which must be a resolved path."""
    with draft.open("wb") as stream:
        for record in records:
            try:
                stream.write(to_json(record.row(folder)).encode() + b"\n")
            except UnicodeEncodeError:
                log.warning(
                    "Left out %a, since a manifest can name only files whose names are UTF-8.", str(record.path)
                )


def check_is_free(file: Path, *, replace: bool) -> None:
    if file.exists() and not replace:
        raise ViseError(f"{file} is already there. Add --replace, or choose another --out.")


def _details(location: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    for file in sorted(location.iterdir()) if location.is_dir() else [location]:
        if file.is_file() and (file == location or file.suffix.lower() in TABLE_SUFFIXES):
            # The set has been read already, so a table that fails here is not one of its manifests.
            with contextlib.suppress(ViseError):
                for row in read_manifest(file):
                    if "image_path" in row.cells and (details := further_columns(row.cells)):
                        yield row_path(row, file.parent), details


def _with_ids(records: list[Record], hierarchy: Hierarchy, data: PathLike) -> list[Record]:
    ids, problems = {}, []
    for label in sorted({label for record in records for label in record.labels}):
        try:
            ids[label] = hierarchy.find(label).id
        except ViseError as error:
            problems.append(str(error))
    if problems:
        raise ViseError("\n".join([f"{data} has labels that do not fit the ontology {hierarchy.name}.", *problems]))
    return [replace(record, labels=tuple(sorted({ids[label] for label in record.labels}))) for record in records]


def _path_from(folder: Path, path: Path) -> str:
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:  # On another drive, under Windows.
        return path.as_posix()
