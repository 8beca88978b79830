"""The one reader of tables that users save: CSV, TSV, JSON Lines and xlsx."""

import csv
import functools
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike
from vise_kg.files.text import MAX_LINE_CHARACTERS, existing_file, filled_lines, is_fence, read_lines

TABLE_SUFFIXES = (".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".xlsx")
MAX_XLSX_BYTES = 1 << 30
MAX_XLSX_EXPANSION = 100  # Real workbooks unpack to about ten times their size.
MAX_XLSX_ROWS = 1 << 20  # as in Excel
_HEADER_WITHIN_LINES = 50
_SEPARATORS = "\t,;|"
_RULE = re.compile(r":?-{3,}:?|:-+:?|-+:")  # A cell of the line under the header of a Markdown table

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))


class Row(NamedTuple):
    """A row's line number and its filled cells, by column.

    Text is stripped. JSON and xlsx values keep their types, so a cell may be a number, a date or a list.
    """

    line: int
    cells: dict[str, Any]


def read_table(
    path: PathLike, columns: Mapping[str, Sequence[str]], required: Sequence[str], *, quoting: bool = True
) -> Iterator[Row]:
    """Stream a table's rows, whatever its separator, passing over titles, empty rows, repeated headers and Markdown.

    `columns` maps each wanted column to its other names, best first; case, spaces and punctuation do not matter.
    The header is the first row that has all `required` columns. Further columns come under their own names.
    With `quoting` off, quotation marks are ordinary text.
    """
    file = existing_file(path)
    header = _Header(file, columns, required)
    if file.suffix.lower() == ".xlsx":
        return _read_workbook(file, header)
    opening = "".join(line for _, line in islice(filled_lines(file), 2))
    if not opening:
        raise ViseError(f"{file} is empty. Is it the right file?")
    if re.match(r"\[\s*\{", opening):
        raise ViseError(f"{file} is one JSON array. Save it as JSON Lines, with one object a line, or as CSV.")
    if opening.startswith("{") or file.suffix.lower() in (".jsonl", ".ndjson"):
        return _read_json_lines(file, header)
    return _read_delimited(file, header, csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE)


@functools.lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


class _Header:
    """Recognises a header, and names the cells below it."""

    def __init__(self, file: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]) -> None:
        self.file = file
        self.spellings = {column: [column, *others] for column, others in columns.items()}
        self.required = required

    def names(self, cells: Iterable[Any]) -> list[str]:
        names = ["" if cell is None else str(cell).strip() for cell in cells]
        plain = [_plain(name) for name in names]
        for column, spellings in self.spellings.items():
            found = next((spelling for spelling in map(_plain, spellings) if spelling in plain), None)
            if found is None:
                continue
            if plain.count(found) > 1:
                raise ViseError(f"{self.file} has two columns called {names[plain.index(found)]!r}. Remove one.")
            names[plain.index(found)] = column
        return names

    def matches(self, cells: Iterable[Any]) -> bool:
        plain = {_plain(str(cell)) for cell in cells}
        return all(plain.intersection(map(_plain, self.spellings[column])) for column in self.required)

    def missing(self) -> ViseError:
        wanted = " and ".join(f"{column!r} (or {', '.join(self.spellings[column][1:])})" for column in self.required)
        return ViseError(f"{self.file} has no header row with the columns {wanted.replace(' (or )', '')}. Add one.")

    def rows(self, header: Sequence[Any], below: Iterable[tuple[int, Sequence[Any]]]) -> Iterator[Row]:
        names = self.names(header)
        for line, cells in below:
            if len(cells) > len(names) and any(cell not in (None, "") for cell in cells[len(names) :]):
                raise ViseError(
                    f"{self.file}, line {line}: {len(cells)} cells under {len(names)} columns. "
                    "Put quotation marks around text that holds the separator."
                )
            if cells != header and (filled := _filled(names, cells)) and not _is_markdown(filled):
                yield Row(line, filled)


def _filled(names: Iterable[str], cells: Iterable[Any]) -> dict[str, Any]:
    return {
        name: value
        for name, cell in zip(names, cells, strict=False)
        if name and (value := cell.strip() if isinstance(cell, str) else cell) not in (None, "")
    }


def _is_markdown(cells: dict[str, Any]) -> bool:
    """Whole rows are judged, so that a fence inside a quoted cell stays text."""
    for cell in cells.values():
        if not (isinstance(cell, str) and cell[0] in "`~-:" and (is_fence(cell) or _RULE.fullmatch(cell))):
            return False
    return True


def _read_delimited(file: Path, header: _Header, quoting: Any) -> Iterator[Row]:
    rest = read_lines(file)
    start = list(islice(rest, _HEADER_WITHIN_LINES))
    for above, line in enumerate(start):
        split = {
            separator: next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            for separator in _SEPARATORS
        }
        if not (fitting := [separator for separator, cells in split.items() if header.matches(cells)]):
            continue
        separator = max(fitting, key=lambda separator: len(split[separator]))
        lines = chain(start[above + 1 :], rest)
        reader = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True)
        try:
            yield from header.rows(split[separator], ((above + 1 + reader.line_num, cells) for cells in reader))
        except csv.Error as error:
            raise ViseError(f"{file}, line {above + 1 + reader.line_num}: bad quoting ({error}).") from error
        return
    raise header.missing()


def _read_json_lines(file: Path, header: _Header) -> Iterator[Row]:
    names_of = functools.cache(header.names)
    recognised = False
    for number, line in filled_lines(file):
        try:
            record = msgspec.json.decode(_without_nan(line), type=dict)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise ViseError(f"{file}, line {number}: each line must be one JSON object ({error}).") from error
        recognised = recognised or header.matches(record)
        yield Row(number, _filled(names_of(tuple(record)), record.values()))
    if not recognised:
        raise header.missing()


def _without_nan(line: str) -> str:
    """Python writes a DataFrame's empty cells as NaN, which JSON does not have."""
    if "NaN" not in line:
        return line
    return json.dumps(json.loads(line, parse_constant=lambda word: None if word == "NaN" else word))


def _read_workbook(file: Path, header: _Header) -> Iterator[Row]:
    import openpyxl

    try:
        _check_unpacked_size(file)
        with file.open("rb") as stream:
            for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
                rows = _sheet_rows(file, sheet)
                if found := next(
                    (cells for _, cells in islice(rows, _HEADER_WITHIN_LINES) if header.matches(cells)), None
                ):
                    yield from header.rows(found, ((line, cells[: len(found)]) for line, cells in rows))
                    return
    except ViseError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise.
        raise ViseError(f"{file} is not a readable xlsx workbook ({error}). Save it again.") from error
    raise header.missing()


def _check_unpacked_size(file: Path) -> None:
    limit = min(MAX_XLSX_BYTES, MAX_XLSX_EXPANSION * file.stat().st_size + (1 << 20))
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise ViseError(f"{file} unpacks to over the limit of {limit:,} bytes for its size. Save it as CSV.")


def _sheet_rows(file: Path, sheet: Any) -> Iterator[tuple[int, Sequence[Any]]]:
    sheet.reset_dimensions()  # Some programs state too small a range, and openpyxl would stop at its end.
    for line, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        if line > MAX_XLSX_ROWS:
            raise ViseError(f"{file} is over the limit of {MAX_XLSX_ROWS:,} rows. Save it as CSV.")
        if cells:
            yield line, cells
