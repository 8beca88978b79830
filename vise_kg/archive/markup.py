"""Editing XML in place, so that every byte that is not meant stays as its author wrote it.

XML libraries write a document out anew, with other prefixes, quotes and line breaks, which no undo could put back.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, NoReturn
from xml.parsers import expat

MAX_DEPTH = 100
MAX_ELEMENTS = 300_000  # Photoshop is known to fill sidecars with a hundred thousand `DocumentAncestors`.
_START_TAG = re.compile(rb"""<([^\s/>]+)(?:[^"'>]|"[^"]*"|'[^']*')*+>""")


@dataclass(slots=True)
class Element:
    """An element and where it lies in its document. A name is its namespace followed by its local name."""

    name: str
    attributes: dict[str, str]
    tag: bytes
    """The name as it is written, with its prefix."""
    start: int
    content_start: int
    end: int = 0
    text: str = ""
    """Up to its first child."""
    children: list["Element"] = field(default_factory=list)

    def named(self, name: str) -> list["Element"]:
        return [child for child in self.children if child.name == name]

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()


class Edit(NamedTuple):
    start: int
    end: int
    replacement: bytes


def parse(document: bytes) -> Element:
    """The root of a document in UTF-8. Raises ValueError for anything else."""
    parser = expat.ParserCreate("utf-8", namespace_separator="")
    open_elements = [Element("", {}, b"", 0, 0)]
    numbers = count(1)

    def start(name: str, attributes: dict[str, str]) -> None:
        if (tag := _START_TAG.match(document, parser.CurrentByteIndex)) is None:
            raise ValueError("it is not UTF-8")
        if len(open_elements) > MAX_DEPTH:
            raise ValueError(f"it is nested over the limit of {MAX_DEPTH} levels")
        if next(numbers) > MAX_ELEMENTS:
            raise ValueError(f"it is over the limit of {MAX_ELEMENTS:,} elements")
        element = Element(name, attributes, tag[1], tag.start(), tag.end())
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def end(_: str) -> None:
        element = open_elements.pop()
        empty = document.endswith(b"/>", 0, element.content_start)
        element.end = element.content_start if empty else document.index(b">", parser.CurrentByteIndex) + 1

    def text(characters: str) -> None:
        if not open_elements[-1].children:  # Adding up the space between children would take quadratic time.
            open_elements[-1].text += characters

    def refuse_doctype(*_: object) -> NoReturn:
        raise ValueError("it has a DOCTYPE")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
    parser.StartDoctypeDeclHandler = refuse_doctype
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        raise ValueError(f"it is not XML in UTF-8: {error}") from error
    return open_elements[0].children[0]


def append(document: bytes, parent: Element, lines: Iterable[str]) -> Edit:
    """Add lines of XML after an element's last child. `remove` takes out exactly what this puts in."""
    margin = re.match(rb"[ \t]*", document[document.rfind(b"\n", 0, parent.start) + 1 : parent.start])
    newline = (b"\r\n" if b"\r\n" in document else b"\n") + (margin[0] if margin else b"") + b" "
    added = b"".join(newline + line.encode() for line in lines)
    if parent.end == parent.content_start:
        return Edit(parent.end - len(b"/>"), parent.end, b">" + added + b"</" + parent.tag + b">")
    position = parent.children[-1].end if parent.children else parent.content_start
    return Edit(position, position, added)


def remove(document: bytes, parent: Element, children: list[Element]) -> list[Edit]:
    """Take out some children of an element, each with the space before it."""
    edits = [Edit(_start_of_space(document, child.start), child.end, b"") for child in children]
    if edits and len(children) == len(parent.children):
        content_end = document.rindex(b"</", 0, parent.end)
        if sum(edit.end - edit.start for edit in edits) == content_end - parent.content_start:
            return [Edit(parent.content_start - len(b">"), parent.end, b"/>")]
    return edits


def apply(document: bytes, edits: Iterable[Edit]) -> bytes:
    for start, end, replacement in sorted(edits, reverse=True):
        document = document[:start] + replacement + document[end:]
    return document


def _start_of_space(document: bytes, position: int) -> int:
    while document[position - 1] in b" \t\r\n":
        position -= 1
    return position
