"""Users' RDF files, in any syntax. Nothing that a file refers to is ever fetched."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree import ElementTree

import pyoxigraph as ox

from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike
from vise_kg.files.text import existing_file, read_text
from vise_kg.kg.terms import refusing_long_terms
from vise_kg.sources.dumps.files import dump_files
from vise_kg.sources.owl_xml import translate_owl_xml
from vise_kg.sources.xml_tree import MAX_NESTING, local_name, nested_too_deeply, read_xml

# Relative IRIs resolve against this, since the file's own address would put a user's path into the store.
_BASE = "urn:vise-kg:type"
_LINE_BASED = re.compile(r"\.n[tq](\.gz|\.bz2)?$", re.IGNORECASE)
_XML_START = re.compile(rb"\s*<([?!]|[\w:.-]+\s)")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_OTHER_OWL_SYNTAX = re.compile(r"^\s*((Prefix|Ontology)[(:]|format-version:)", re.MULTILINE)
_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_JSON_TOKENS = re.compile(rb"(?P<open>[\[{])|(?P<close>[\]}])|" + _STRING, re.DOTALL)
_TURTLE_TOKENS = re.compile(
    rb"(?P<open><<)|(?P<close>>>)|<[^>]*+>|#[^\r\n]*+|\\.|"
    rb'"""(?:[^"\\]++|\\.|"(?!""))*+"""|' + rb"'''(?:[^'\\]++|\\.|'(?!''))*+'''|'(?:[^'\\]++|\\.)*+'|" + _STRING,
    re.DOTALL,
)


def read_rdf(path: PathLike) -> Iterator[ox.Triple]:
    """The triples of a file, from all its graphs. Protégé calls any syntax `.owl`, so the content tells which it is."""
    file = existing_file(path)
    if _LINE_BASED.search(file.name):
        yield from (quad.triple for block in quad_blocks(path) for quad in block.quads())
        return
    with file.open("rb") as stream:
        start = stream.read(4096).translate(None, b"\x00\xef\xbb\xbf\xfe\xff")  # less any byte order mark
    yield from _read_xml_syntax(path) if _XML_START.match(start) else _read_text_syntax(path)


class QuadBlock:
    """Some whole lines of an N-Quads or N-Triples file."""

    def __init__(self, path: PathLike, lines: bytes, lines_before: int) -> None:
        self.lines = lines
        self._path = path
        self._lines_before = lines_before

    def quads(self, *, lenient: bool = False) -> Iterator[ox.Quad]:
        _check_triple_nesting(self._path, self.lines)
        with _explaining_syntax(self._path, "N-Quads or N-Triples", self._lines_before):
            yield from ox.parse(self.lines, ox.RdfFormat.N_QUADS, lenient=lenient)


def quad_blocks(path: PathLike) -> Iterator[QuadBlock]:
    """An N-Quads or N-Triples file of any size, plain or compressed."""
    for file in dump_files(existing_file(path)):
        lines_before = 0
        for lines in file.blocks():
            if not file.cut_short:
                yield QuadBlock(path, lines, lines_before)
            lines_before += lines.count(b"\n")
        if file.cut_short:
            raise cut_short(path)


def cut_short(path: PathLike) -> ViseError:
    return ViseError(f"{path} is cut short, so nothing was stored. Copy or make the file again.")


def _read_xml_syntax(path: PathLike) -> Iterator[ox.Triple]:
    root = read_xml(path)
    if local_name(root) == "Ontology":
        yield from translate_owl_xml(root, path)
    elif local_name(root) == "RDF":
        # Written out again, it has no DOCTYPE left for a second parser to read differently.
        document = ElementTree.tostring(root, encoding="unicode").replace("\r", "&#13;")
        with _explaining_syntax(path, "RDF/XML"):
            yield from (quad.triple for quad in ox.parse(document, ox.RdfFormat.RDF_XML, base_iri=_BASE))
    else:
        raise ViseError(f"{path} is XML of the kind <{local_name(root)}>, and not RDF/XML or OWL/XML. Check the file.")


def _read_text_syntax(path: PathLike) -> Iterator[ox.Triple]:
    text = read_text(path)
    if _OTHER_OWL_SYNTAX.search(text[:500]):
        raise ViseError(f"{path} is in functional, Manchester or OBO syntax. Save it as RDF/XML, Turtle or OWL/XML.")
    document = text.encode()
    if _JSON_START.match(text):
        _check_nesting(path, document, _JSON_TOKENS)
        name, syntax = "JSON-LD", ox.RdfFormat.JSON_LD
    else:
        _check_triple_nesting(path, document)
        name, syntax = "Turtle", ox.RdfFormat.TRIG  # TriG is Turtle with graphs.
    with _explaining_syntax(path, name):
        yield from (quad.triple for quad in ox.parse(document, syntax, base_iri=_BASE))


def _check_triple_nesting(path: PathLike, document: bytes) -> None:
    """Triples inside triples overflow the parser's stack, and that would kill the process."""
    if document.count(b"<<") > MAX_NESTING:
        _check_nesting(path, document, _TURTLE_TOKENS)


def _check_nesting(path: PathLike, document: bytes, tokens: re.Pattern[bytes]) -> None:
    depth = 0
    for token in tokens.finditer(document):
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
        if depth > MAX_NESTING:
            raise nested_too_deeply(path)


@contextmanager
def _explaining_syntax(path: PathLike, syntax: str, lines_before: int = 0) -> Iterator[None]:
    try:
        with refusing_long_terms(path):
            yield
    except SyntaxError as error:
        if "LoadDocumentCallback" in str(error):
            raise ViseError(f"{path} takes its @context from elsewhere, which is not fetched. Put it inline.") from None
        place = f", line {error.lineno + lines_before}" if error.lineno else ""
        cause = re.sub(r"^Parser error [^:]*: ", "", error.msg)[:200]
        raise ViseError(f"{path}{place}: not valid {syntax} ({cause}). Mend it there, or save it again.") from error
