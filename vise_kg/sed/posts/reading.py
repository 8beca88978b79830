"""The rows of a file of posts: SED's XML, a submission file, or any table."""

import logging
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from xml.parsers import expat

from vise_kg.errors import ViseError
from vise_kg.files.tables import Row, read_table
from vise_kg.files.text import MAX_LINE_CHARACTERS, existing, filled_lines

log = logging.getLogger(__name__)

COLUMNS = {
    "id": ("document_id", "post_id", "photo_id", "media_id"),
    "title": ("caption", "text", "headline"),
    "description": ("body",),
    "tags": ("hashtags", "keywords"),
    "tag": ("hashtag", "keyword"),
    "user": ("username", "user_id", "author", "owner"),
    "taken": ("date_taken", "time", "date", "datetime", "timestamp", "created_at", "created"),
    "uploaded": ("date_uploaded", "date_upload", "published"),
    "latitude": ("lat",),
    "longitude": ("lon", "lng", "long"),
    "photo": ("image", "image_path", "path", "file", "filename"),
    "photo_url": ("url_pic", "image_url"),
    "url": ("url_page", "link", "permalink"),
    "label": ("event_type", "class", "category"),
}
MAX_XML_DEPTH = 16
_MAX_TAG_BYTES = 4 << 20
_SUBMISSION_LINE = re.compile(r"([^\s,;|]*\d[^\s,;|]*)[ \t]+([^\W\d][\w-]*)")


def read_rows(file: Path) -> list[Row]:
    """Rows whose cells are named as in `COLUMNS`. Several rows may describe one post."""
    if existing(file).is_dir():
        raise ViseError(f"{file} is a folder. Name the files of posts, and give a folder of photos as --photos.")
    if file.suffix.lower() == ".xml":
        return _XmlReader(file).read()
    start = [] if file.suffix.lower() == ".xlsx" else [line for _, line in islice(filled_lines(file), 20)]
    if start and all(map(_SUBMISSION_LINE.fullmatch, start)):
        return list(_read_submission(file))
    # SED's own files quote nothing, and their titles hold stray quotation marks.
    from_sed = any(line.startswith("document_id\t") for line in start)
    rows = list(read_table(file, COLUMNS, ["id"], quoting=not from_sed))
    # A spreadsheet does quote. Read without that, the end of a cell with a line break comes out as an ID.
    if from_sed and any(row.cells.get("id", "").endswith('"') for row in rows):
        rows = list(read_table(file, COLUMNS, ["id"]))
    if unknown := set().union(*(row.cells for row in rows)) - COLUMNS.keys():
        log.warning("%s: passed over the columns %s. Known: %s.", file, sorted(unknown), ", ".join(COLUMNS))
    return rows


def _read_submission(file: Path) -> Iterator[Row]:
    for number, line in filled_lines(file):
        if len(parts := line.split()) != 2:
            raise ViseError(f"{file}, line {number}: a file without a header must hold an ID and a class on each line.")
        yield Row(number, {"id": parts[0], "label": parts[1]})


class _XmlReader:
    """SED's `<photos>`, a row for each `<photo>`."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.rows: list[Row] = []
        self.open_elements: list[str] = []
        self.text = ""
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._add_text
        self.parser.EntityDeclHandler = self._refuse_entity

    def read(self) -> list[Row]:
        try:
            with self.file.open("rb") as stream:
                while block := stream.read(MAX_LINE_CHARACTERS):
                    self.parser.Parse(block)
                    # The parser holds an unfinished tag in memory, however long it gets.
                    if stream.tell() - self.parser.CurrentByteIndex > _MAX_TAG_BYTES:
                        raise self._error(f"a tag or a comment is over the limit of {_MAX_TAG_BYTES:,} bytes")
                self.parser.Parse(b"", True)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise ViseError(f"{self.file} is not well-formed XML ({error}). Mend it there.") from error
        return self.rows

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self.open_elements.append(name)
        if len(self.open_elements) > MAX_XML_DEPTH:
            raise self._error(f"elements nest deeper than the limit of {MAX_XML_DEPTH}")
        if name == "photo":
            self.rows.append(Row(self.parser.CurrentLineNumber, {"tag": []}))
            names = {"username": "user", "dateTaken": "taken", "dateUploaded": "uploaded", "event_type": "label"}
            self._fill({names.get(key, key): value for key, value in attributes.items()})
        elif name == "location":
            self._fill(attributes)
        if name in ("title", "description", "tag"):
            self.text = ""

    def _end(self, name: str) -> None:
        self.open_elements.pop()
        if name in ("title", "description"):
            self._fill({name: self.text})
        elif name == "tag" and "photo" in self.open_elements:
            self.rows[-1].cells["tag"].append(self.text)
        elif name == "photo":
            self.text = ""

    def _fill(self, cells: dict[str, Any]) -> None:
        if "photo" in self.open_elements:
            self.rows[-1].cells.update({key: value.strip() for key, value in cells.items() if value.strip()})

    def _add_text(self, text: str) -> None:
        self.text += text
        if len(self.text) > MAX_LINE_CHARACTERS:
            raise self._error(f"a text is over the limit of {MAX_LINE_CHARACTERS:,} characters")

    def _refuse_entity(self, *_: object) -> None:
        raise self._error("it declares entities, which can expand without limit")

    def _error(self, cause: str) -> ViseError:
        return ViseError(f"{self.file}, line {self.parser.CurrentLineNumber}: {cause}. Is it a file of posts?")
