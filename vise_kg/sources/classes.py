"""A benchmark's classes: a table of class names and Wikidata IDs."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from vise_kg.errors import ViseError, suggest
from vise_kg.files.locations import PathLike, packaged
from vise_kg.files.tables import read_table

_COLUMNS = {
    "class": ("class name", "name", "label", "folder"),
    "wikidata_id": ("wikidata", "wikidata item", "qid", "wd_id", "item", "id"),
}
_ITEM = r"(?:wd:|https?://(?:www\.)?wikidata\.org/(?:entity|wiki)/)?(Q[1-9]\d*)"
_ITEMS = re.compile(rf"{_ITEM}(?:[\s/,;|]+{_ITEM})*", re.IGNORECASE)


class BenchmarkClass(NamedTuple):
    name: str
    items: tuple[str, ...]
    """Its Wikidata IDs: usually one, several for a merged leaf, and none for a class such as "other"."""

    @property
    def id(self) -> str:
        return "/".join(self.items) or re.sub(r"[\W_]+", "-", self.name.casefold()).strip("-")


def read_classes(name_or_path: PathLike) -> list[BenchmarkClass]:
    """Read a table of classes, or one of `ontologies/classes` by its name."""
    path = _locate(str(name_or_path))
    classes: dict[str, BenchmarkClass] = {}
    for line, cells in read_table(path, _COLUMNS, list(_COLUMNS)):
        # macOS writes é as two characters, which would make another class, with another ID.
        name, link = (unicodedata.normalize("NFC", str(cells.get(column, ""))) for column in _COLUMNS)
        if link and not _ITEMS.fullmatch(link):
            raise ViseError(
                f"{path}, line {line}: {link!r} is not a Wikidata ID. Write it like Q2736, or leave it out."
            )
        entry = BenchmarkClass(name, tuple(dict.fromkeys(re.findall(r"Q\d+", link.upper()))))
        if not name or not entry.id:
            raise ViseError(f"{path}, line {line}: the class has no name. Give it one.")
        if classes.setdefault(name, entry) != entry:
            raise ViseError(f"{path}, line {line}: {name!r} is listed again with another ID. Write both as Q1/Q2.")
    if not classes:
        raise ViseError(f"{path} lists no classes. Add a row for each.")
    return list(classes.values())


def benchmark_names(leaves: set[str]) -> dict[str, list[str]]:
    """The names that a bundled table gives these leaves, if they are exactly its classes."""
    for table in _bundled().values():
        names = {entry.id: [entry.name] for entry in read_classes(table)}
        if names.keys() == leaves:
            return names
    return {}


def _bundled() -> dict[str, Path]:
    return {file.stem: file for file in sorted((packaged("ontologies") / "classes").glob("*.tsv"))}


def _locate(name: str) -> Path:
    if Path(name).is_file():
        return Path(name)
    if name not in (bundled := _bundled()):
        raise ViseError(f"{name} is neither a file nor one of {', '.join(bundled)}.{suggest(name, bundled)}")
    return bundled[name]
