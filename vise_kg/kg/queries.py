"""Running SPARQL, and above all the queries that ship in `sparql/`."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pyoxigraph as ox

from vise_kg.files.locations import packaged
from vise_kg.kg.terms import PREFIXES, Term, iri, refusing_long_terms, to_python

Binding = Term | str | int | float | bool

_FUNCTIONS: Any = {iri("vk:power"): lambda base, exponent: ox.Literal(float(base.value) ** float(exponent.value))}


@functools.cache
def query_text(name: str) -> str:
    """The text of a packaged query, such as `derive/redundancy.rq`."""
    return (packaged("sparql") / name).read_text(encoding="utf-8")


@dataclass(frozen=True)
class View:
    """Some graphs of a database, which a query sees as one. Without any named, it sees the default graph.

    Keyword arguments bind a query's variables, so text is never pasted into it. A SELECT must list those variables.
    """

    database: ox.Store
    graphs: list[ox.NamedNode] | None = None

    def run(
        self, sparql: str, bindings: Mapping[str, Binding] | None = None
    ) -> ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples:
        """Run any query text. Raises SyntaxError for a bad one."""
        visible: Any = self.graphs
        return self.database.query(
            sparql,
            prefixes=PREFIXES,
            default_graph=visible,
            named_graphs=visible,
            custom_functions=_FUNCTIONS,
            substitutions={
                ox.Variable(name): ox.Literal(value) if isinstance(value, str | int | float) else value
                for name, value in (bindings or {}).items()
            },
        )

    def solutions(self, query: str, /, **bindings: Binding) -> ox.QuerySolutions:
        """The rows of a packaged SELECT, as RDF terms."""
        result = self.run(query_text(query), bindings)
        assert isinstance(result, ox.QuerySolutions)
        return result

    def select(self, query: str, /, **bindings: Binding) -> Iterator[dict[str, Any]]:
        """The rows of a packaged SELECT, as Python values by column."""
        solutions = self.solutions(query, **bindings)
        columns = [variable.value for variable in solutions.variables]
        return (dict(zip(columns, map(to_python, row), strict=True)) for row in solutions)

    def construct(self, query: str, /, **bindings: Binding) -> ox.QueryTriples:
        result = self.run(query_text(query), bindings)
        assert isinstance(result, ox.QueryTriples)
        return result

    def ask(self, query: str, /, **bindings: Binding) -> bool:
        return bool(self.run(query_text(query), bindings))

    def update(self, query: str, /) -> None:
        """Run a packaged update. It sees the whole database, whatever this view's graphs are."""
        self.database.update(query_text(query), prefixes=PREFIXES, custom_functions=_FUNCTIONS)

    def add(self, triples: bytes) -> None:
        """Add what `n_triples` wrote to the default graph."""
        with refusing_long_terms("The ontology"):
            self.database.load(triples, ox.RdfFormat.N_TRIPLES, lenient=True)


def in_memory(triples: Iterable[ox.Triple]) -> View:
    """A new database in memory, with these triples in its default graph."""
    view = View(ox.Store())
    view.add(n_triples(triples))  # Oxigraph takes text twice as fast as Python objects.
    return view


def n_triples(triples: Iterable[ox.Triple]) -> bytes:
    """Some triples as N-Triples. Those of a CONSTRUCT never become Python objects."""
    syntax = ox.RdfFormat.N_TRIPLES
    if isinstance(triples, ox.QueryTriples):
        return triples.serialize(format=syntax) or b""
    return ox.serialize(triples, format=syntax) or b""
