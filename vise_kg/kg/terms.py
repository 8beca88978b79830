"""Namespaces, and the passage between RDF terms and Python values."""

import functools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias
from urllib.parse import quote

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from vise_kg.errors import ViseError

Term: TypeAlias = NamedNode | BlankNode | Literal | Triple

PREFIXES = {
    "dcterms": "http://purl.org/dc/terms/",
    "geo": "http://www.w3.org/2003/01/geo/wgs84_pos#",
    "oa": "http://www.w3.org/ns/oa#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "https://schema.org/",
    "sem": "http://semanticweb.cs.vu.nl/2009/11/sem/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "type": "urn:vise-kg:type#",
    "vk": "urn:vise-kg:vocab#",
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
WIKIDATA_ID = re.compile(r"Q[1-9]\d*")

_XSD = PREFIXES["xsd"]
_PYTHON_TYPES: dict[str, Any] = {
    f"{_XSD}integer": int,
    f"{_XSD}decimal": float,
    f"{_XSD}double": float,
    f"{_XSD}float": float,
    f"{_XSD}boolean": lambda text: text in ("true", "1"),
}


@functools.lru_cache(maxsize=512)
def iri(prefixed_name: str) -> NamedNode:
    """The IRI of a name such as `rdfs:label`."""
    prefix, _, local = prefixed_name.partition(":")
    return NamedNode(PREFIXES[prefix] + local)


def type_iri(node_id: str) -> NamedNode:
    """The IRI of an event type: Wikidata's where it is exactly one item, and otherwise one of our own."""
    if WIKIDATA_ID.fullmatch(node_id):
        return NamedNode(PREFIXES["wd"] + node_id)
    return NamedNode(PREFIXES["type"] + quote(node_id.replace("/", "-"), safe=""))


def to_python(term: Term | None) -> Any:
    """Numbers and booleans as such, IRIs and all other literals as text, and an unbound variable as None."""
    if isinstance(term, Literal):
        try:
            return _PYTHON_TYPES.get(term.datatype.value, str)(term.value)
        except ValueError:  # RDF allows a literal that does not fit its datatype.
            return term.value
    if isinstance(term, NamedNode):
        return term.value
    return None if term is None else str(term)


@contextmanager
def refusing_long_terms(source: object) -> Iterator[None]:
    """Oxigraph's parsers report a term that overflows their buffer as a lack of memory."""
    try:
        yield
    except MemoryError as error:
        if "buffer" not in str(error):
            raise
        raise ViseError(f"{source} has a text or IRI over the limit of 16 MB. Shorten it.") from error
