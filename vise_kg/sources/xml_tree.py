"""Parsing users' XML without letting it read another file or swell in memory."""

import re
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike
from vise_kg.files.text import MAX_DOCUMENT_CHARACTERS, existing_file

MAX_NESTING = 100
MAX_ENTITY_CHARACTERS = 2000  # Protégé's entities each hold one namespace.
MAX_ELEMENTS = 2_000_000
MAX_EXPANDED_CHARACTERS = 256 << 20  # with entities, namespaces and default attributes written out

_ENTITY_REFERENCE = re.compile(r"&([^&;#\s]+);")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_xml(path: PathLike) -> Element:
    """The root of an XML file. Entities that hold a short text work, and any that points elsewhere is refused."""
    file = existing_file(path)
    if file.stat().st_size > MAX_DOCUMENT_CHARACTERS:
        raise ViseError(
            f"{path} is over the limit of {MAX_DOCUMENT_CHARACTERS >> 20} MB for XML. Is it the right file?"
        )
    document = file.read_bytes()
    builder = _GuardedBuilder(path, references=document.count(b"&"))
    parser = expat.ParserCreate(namespace_separator="}", intern=None)
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.tree.data
    parser.EntityDeclHandler = builder.declare_entity
    parser.SkippedEntityHandler = builder.refuse_entity
    try:
        parser.Parse(document, True)
    except (expat.ExpatError, ValueError, LookupError) as error:  # The last two are for unsupported encodings.
        raise ViseError(f"{path} is not well-formed XML ({error}). Mend it there, or save it again.") from error
    return builder.tree.close()


def local_name(element: Element) -> str:
    """An element's name without its namespace."""
    return element.tag.rpartition("}")[2]


def xml_text(text: str) -> str:
    """Text with a space for each control character that XML cannot hold, not even as a reference."""
    return _NOT_IN_XML.sub(" ", text)


class _GuardedBuilder:
    def __init__(self, path: PathLike, references: int) -> None:
        self.tree = TreeBuilder()
        self._path = path
        self._references = references
        self._depth = self._elements = self._characters = 0
        self._entity_sizes = dict.fromkeys(("amp", "lt", "gt", "quot", "apos"), 1)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise nested_too_deeply(self._path)
        self._elements += 1
        if self._elements > MAX_ELEMENTS:
            raise ViseError(f"{self._path} is over the limit of {MAX_ELEMENTS:,} XML elements. Is it the right file?")
        self._characters += len(tag) + sum(len(name) + len(value) for name, value in attributes.items())
        self._check_expansion(self._characters)
        self.tree.start(_qualified(tag), {_qualified(name): value for name, value in attributes.items()})

    def end(self, tag: str) -> None:
        self._depth -= 1
        self.tree.end(_qualified(tag))

    def declare_entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None or is_parameter:
            self.refuse_entity(name)
            return
        # An entity that is declared only later could be of any size.
        inner = (self._entity_sizes.get(other, MAX_ENTITY_CHARACTERS) for other in _ENTITY_REFERENCE.findall(value))
        self._entity_sizes[name] = len(value) + sum(inner)
        if self._entity_sizes[name] > MAX_ENTITY_CHARACTERS:
            raise ViseError(
                f"{self._path}: the XML entity {name!r} may expand past the limit of {MAX_ENTITY_CHARACTERS:,} "
                "characters. Write its text out in full."
            )
        # The parser expands an attribute whole before anyone can count it.
        self._check_expansion(self._entity_sizes[name] * self._references)

    def _check_expansion(self, characters: int) -> None:
        if characters > MAX_EXPANDED_CHARACTERS:
            raise ViseError(
                f"{self._path} may expand past the limit of {MAX_EXPANDED_CHARACTERS:,} characters. "
                "Save it without entities, or as Turtle."
            )

    def refuse_entity(self, name: str, *_: object) -> None:
        raise ViseError(
            f"{self._path}: the XML entity {name!r} is not plain text within the file, and no other file is read. "
            "Write its text out in full."
        )


def nested_too_deeply(path: PathLike) -> ViseError:
    return ViseError(f"{path} is nested more than {MAX_NESTING} levels deep, which is the limit. Is it the right file?")


def _qualified(name: str) -> str:
    return "{" + name if "}" in name else name
