"""Answering clients' SPARQL, in processes that are held to limits of time and memory."""

import functools
import io
import re
import sys
from contextlib import suppress
from typing import Any

import msgspec
import pyoxigraph as ox

from vise_kg.errors import ViseError
from vise_kg.kg.queries import View
from vise_kg.kg.terms import PREFIXES
from vise_kg.ontology.query import Result, bad_sparql, run_on
from vise_kg.ontology.query_processes import CrashError, OutOfTimeError, QueryProcesses
from vise_kg.ontology.scope import Scope, open_ontology

MAX_RESULT_BYTES = 64 << 20
MAX_MEMORY_BYTES = 4 << 30

_ROW_FORMATS = {
    "application/sparql-results+json": ox.QueryResultsFormat.JSON,
    "application/sparql-results+xml": ox.QueryResultsFormat.XML,
    "text/csv": ox.QueryResultsFormat.CSV,
    "text/tab-separated-values": ox.QueryResultsFormat.TSV,
    "application/json": ox.QueryResultsFormat.JSON,
    "application/xml": ox.QueryResultsFormat.XML,
}
_GRAPH_FORMATS = {
    "text/turtle": ox.RdfFormat.TURTLE,
    "application/n-triples": ox.RdfFormat.N_TRIPLES,
    "application/rdf+xml": ox.RdfFormat.RDF_XML,
    "application/ld+json": ox.RdfFormat.JSON_LD,
}
_ESCAPED_LETTER = re.compile(r"\\(?:u|U0000)00(4[1-9A-F]|5[0-9A]|6[1-9A-F]|7[0-9A])", re.IGNORECASE)


class Question(msgspec.Struct):
    sparql: str
    store: str | None
    ontology: str | None
    accepted: list[str]
    """Media types, best first."""
    default_graphs: list[str]
    named_graphs: list[str]
    seconds: float


class Answer(msgspec.Struct):
    status: int
    body: bytes
    """The result, or else the cause of the failure."""
    media_type: str = "text/plain"


def ask(processes: QueryProcesses, question: Question) -> Answer:
    try:
        return processes.call(functools.partial(_answer, question), question.seconds)
    except OutOfTimeError:
        cause = f"was stopped at the limit of {question.seconds:g} s. Narrow it, or raise --query-seconds"
    except (CrashError, MemoryError):
        cause = f"is nested too deeply, or needs over {MAX_MEMORY_BYTES >> 30} GB of memory. Simplify it"
    return Answer(503, f"The query {cause}.".encode())


def _answer(question: Question) -> Answer:
    _limit_resources()
    try:
        # Oxigraph would call any address that a SERVICE clause names, and has no switch against it.
        if refusal := _error_without_service(question.sparql):
            raise ViseError(
                "This endpoint makes no requests, so it refuses SERVICE. Use `vise-kg query` for that. "
                f"If the query has no such clause: {bad_sparql(refusal, 'it')}"
            )
        with open_ontology(question.ontology, store=question.store) as scope:
            return _serialise(_run(question, scope), question.accepted)
    except SyntaxError as error:
        return Answer(400, str(bad_sparql(error, "The query")).encode())
    except (ViseError, ValueError, RuntimeError, OSError) as error:
        return Answer(400, str(error).encode(errors="replace"))


def _run(question: Question, scope: Scope) -> Result:
    """Run a query on the graphs that the request names, else on those that it names, else on the ontology's."""
    if question.default_graphs or question.named_graphs:
        default: Any = list(map(ox.NamedNode, question.default_graphs))
        named: Any = list(map(ox.NamedNode, question.named_graphs))
        return scope.database.query(question.sparql, prefixes=PREFIXES, default_graph=default, named_graphs=named)
    return run_on(scope.view, question.sparql)


def _error_without_service(sparql: str) -> SyntaxError | None:
    """None only if a query has no SERVICE clause.

    No pattern can tell a keyword from the same letters in a name or a string, but Oxigraph's own parser can:
    with those letters misspelt everywhere, a query still parses only if it has no such clause.
    """
    plain = _ESCAPED_LETTER.sub(lambda escape: chr(int(escape[1], 16)), sparql)
    misspelt, count = re.subn("service", lambda word: word[0][:2] + "q" + word[0][3:], plain, flags=re.IGNORECASE)
    if count:
        try:
            View(ox.Store()).run(misspelt)
        except SyntaxError as error:
            return error
    return None


class _LimitedBuffer(io.BytesIO):
    def write(self, data: Any, /) -> int:
        if self.tell() + len(data) > MAX_RESULT_BYTES:
            raise ViseError(f"The result is over the limit of {MAX_RESULT_BYTES:,} bytes. Add a LIMIT.")
        return super().write(data)


def _serialise(result: Result, accepted: list[str]) -> Answer:
    formats: dict[str, Any] = _GRAPH_FORMATS if isinstance(result, ox.QueryTriples) else _ROW_FORMATS
    fitting = (offer for wish in accepted for offer in formats if wish in (offer, "*/*", offer.split("/")[0] + "/*"))
    if (media_type := next(fitting, None)) is None:
        return Answer(406, f"This result comes only as {', '.join(formats)}. Accept one of them.".encode())
    buffer = _LimitedBuffer()
    if isinstance(result, ox.QueryTriples):
        ox.serialize(result, buffer, formats[media_type], prefixes=PREFIXES if media_type == "text/turtle" else None)
    else:
        result.serialize(buffer, formats[media_type])
    return Answer(200, buffer.getvalue(), media_type)


def _limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        for kind, most in ((resource.RLIMIT_DATA, MAX_MEMORY_BYTES), (resource.RLIMIT_CORE, 0)):
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (most, most))
