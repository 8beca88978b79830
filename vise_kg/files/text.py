"""Reading the text files that users give."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike

MAX_LINE_CHARACTERS = 1 << 20
MAX_DOCUMENT_CHARACTERS = 64 << 20
_FENCE = re.compile(r"\s*(?:`{3,}|~{3,}) ?[\w+-]*\s*")


def existing(path: PathLike) -> Path:
    """The path, which must lead to something."""
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        raise ViseError(f"{path} does not exist. Check the path.")
    return Path(path)


def existing_file(path: PathLike) -> Path:
    if existing(path).is_dir():
        raise ViseError(f"{path} is a folder. Give the name of a file.")
    return Path(path)


def is_fence(line: str) -> bool:
    """Is this Markdown's ``` or ```csv, which comes along when text is copied from a README or a chat?"""
    return _FENCE.fullmatch(line) is not None


@contextmanager
def _open_text(path: PathLike) -> Iterator[TextIO]:
    try:
        with existing_file(path).open(encoding="utf-8-sig") as stream:
            yield stream
    except UnicodeDecodeError as error:
        raise ViseError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from error


def read_text(path: PathLike) -> str:
    """All of a file that is read in one piece, such as a query or a recipe, less a code fence round it."""
    with _open_text(path) as stream:
        text = stream.read(MAX_DOCUMENT_CHARACTERS + 1)
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise ViseError(f"{path} is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters. Is it the right file?")
    opening, _, rest = text.partition("\n")
    if not is_fence(opening):
        return text
    body, _, closing = rest.rstrip().rpartition("\n")
    return "\n" + (body if is_fence(closing) else rest)  # Lines keep their numbers.


def read_lines(path: PathLike) -> Iterator[str]:
    """The lines of a file of any length, with their line ends."""
    with _open_text(path) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise ViseError(f"{path}, line {number}: over the limit of {MAX_LINE_CHARACTERS:,} characters a line.")
            yield line.removeprefix("\ufeff")  # Files that were joined each bring a byte-order mark.


def filled_lines(path: PathLike) -> Iterator[tuple[int, str]]:
    """The lines of a file that has a record on each, stripped and numbered, without blank lines and code fences."""
    for number, line in enumerate(read_lines(path), 1):
        if (record := line.strip()) and not is_fence(record):
            yield number, record
