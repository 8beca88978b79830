"""Manifests: tables that list photos with their labels."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike
from vise_kg.files.tables import Row, read_table

COLUMNS = {
    "image_path": ("image", "path", "file", "filename", "file_path", "photo", "img"),
    "leaf_wd_id": ("wikidata_id", "node", "label", "labels", "class", "event_type", "category", "leaf_wd_label"),
    "split": (),
}


def read_manifest(path: PathLike) -> Iterator[Row]:
    """The rows of a manifest, with the photo under `image_path` and its labels under `leaf_wd_id`."""
    for row in read_table(path, COLUMNS, ["image_path", "leaf_wd_id"]):
        check_photo_path(row.cells.get("image_path", ""), path, row.line)
        yield row


def check_photo_path(value: Any, manifest: PathLike, line: int) -> None:
    if isinstance(value, list | dict) or "\0" in str(value):
        raise ViseError(f"{manifest}, line {line}: {repr(value)[:80]} cannot be the path of a photo. Mend it.")


def row_labels(row: Row) -> tuple[str, ...]:
    """A row's labels: a JSON list, or text with `;` or `|` between them."""
    value: Any = row.cells.get("leaf_wd_id", ())
    names = value if isinstance(value, list | tuple) else re.split(r"[;|]", str(value))
    return tuple(unicodedata.normalize("NFC", label) for name in names if (label := str(name).strip()))


def row_path(row: Row, folder: Path) -> Path:
    """Where a row's photo lies. A relative path starts at `folder`, and may be written as on Windows."""
    return folder / str(row.cells["image_path"]).replace("\\", "/")
