"""From the cells of a row to the fields of a post."""

import json
import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vise_kg.errors import ViseError
from vise_kg.files.dates import DateOrder, date_order, parse_time
from vise_kg.files.tables import Row

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\xa0\ufffe\uffff]")
_TAG_SEPARATOR = re.compile(r"[,;|]")
_NO_NUMBER = {"nan", "na", "n/a", "null", "none", "-", "\\n"}


class CellReader:
    """Reads the cells of one file. How it writes dates and tags is settled by all its rows together."""

    def __init__(self, file: Path, rows: Sequence[Row], order: DateOrder | None) -> None:
        self.folder = file.parent
        self.order = order or date_order(row.cells.get(column) for row in rows for column in ("taken", "uploaded"))
        # Where any row has commas between its tags, a space is part of a tag.
        self.tags_have_spaces = any(
            isinstance(tags := row.cells.get("tags"), str) and _TAG_SEPARATOR.search(tags) for row in rows
        )

    def field(self, column: str, value: Any) -> Any:
        """The value of a column other than the ID and the tags, or None where the cell says that there is none."""
        if column in ("taken", "uploaded"):
            return self._time(value)
        if column in ("latitude", "longitude"):
            return _degrees(column, value)
        if column == "photo":
            return os.path.normpath((self.folder / text(value).replace("\\", "/")).absolute())
        return _composed(text(value)) or None

    def tags(self, value: Any) -> list[str]:
        """The tags in a JSON list, or in text with commas, semicolons, bars, `#` or spaces between them."""
        if isinstance(value, list):
            return [text(item) for item in value if item is not None]
        listed = text(value)
        if listed.startswith("[") and listed.endswith("]"):  # A list as pandas writes it into a cell.
            try:
                return self.tags(json.loads(listed))
            except (ValueError, RecursionError):
                return [tag.strip(" '\"") for tag in listed[1:-1].split(",")]
        return re.split(r"[,;|#\n]" if self.tags_have_spaces else r"[\s#]", listed)

    def _time(self, value: Any) -> str | None:
        try:
            moment = parse_time(value, self.order)
        except ViseError as error:
            raise ViseError(
                f"{error} Or give --date-order dmy or mdy." if "month first" in str(error) else error
            ) from None
        return moment.replace(microsecond=0).isoformat().replace("+00:00", "Z") if moment else None


def text(value: Any) -> str:
    """A cell as text that any RDF syntax can hold."""
    if isinstance(value, list | dict):
        raise ViseError(f"{str(value)[:60]} should be a single text or number.")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return _CONTROL.sub(" ", str(value).replace("\r\n", "\n")).strip()


def post_id(value: Any) -> str:
    if value is None:
        raise ViseError("The row has no ID. Give each post one.")
    if (isinstance(value, float) and abs(value) >= 1e15) or re.fullmatch(r"\d[.,]\d+E\+\d+", str(value)):
        raise ViseError(f"A spreadsheet has rounded the ID {value}. Export it again with the column as text.")
    if (key := text(value)).casefold() in ("total", "totals", "grand total", "sum"):
        raise ViseError(f"{key!r} looks like a row of totals, not a post. Remove the row.")
    # pandas writes whole numbers so once a column has a gap.
    return key.removesuffix(".0") if re.fullmatch(r"\d+\.0", key) else key


def clean_tag(tag: Any) -> str:
    return " ".join(_composed(text(tag)).lstrip("#").split())


def _composed(words: str) -> str:
    """macOS writes é as two characters, which would make another word or class. IDs and paths must stay as written."""
    return unicodedata.normalize("NFC", words)


def _degrees(column: str, value: Any) -> float | None:
    written = text(value).replace(",", ".").replace("−", "-").removesuffix("°")
    if written.lower() in _NO_NUMBER:
        return None
    limit = 90 if column == "latitude" else 180
    if not re.fullmatch(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?", written) or abs(float(written)) > limit:
        raise ViseError(f"{written[:60]!r} is not a {column}. Write decimal degrees from -{limit} to {limit}.")
    return float(written)
