"""Users' own SPARQL, and the store as an rdflib graph."""

import functools
import logging
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyoxigraph as ox

from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike
from vise_kg.files.text import read_text
from vise_kg.kg.queries import View, n_triples
from vise_kg.kg.query_outline import check_query_size, names_its_graphs
from vise_kg.kg.store import Store, graph_names
from vise_kg.kg.terms import PREFIXES, to_python
from vise_kg.ontology.query_processes import CrashError, OutOfTimeError, QueryProcesses, check_seconds
from vise_kg.ontology.scope import open_ontology
from vise_kg.table import Table

if TYPE_CHECKING:
    import pandas as pd
    import rdflib

log = logging.getLogger(__name__)
Result = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples


def query(
    sparql: PathLike,
    *,
    ontology: str | None = None,
    all_graphs: bool = False,
    timeout: float | None = None,
    store: PathLike | None = None,
) -> "pd.DataFrame | bool | rdflib.Graph":
    """Run SPARQL, given as text or a file. SELECT gives a DataFrame, ASK a bool, and the others an rdflib graph.

    An interrupt stops it at once. After `timeout` seconds it is stopped with a ViseError.
    """
    result = read_query(sparql, ontology=ontology, all_graphs=all_graphs, store=store).run_apart(timeout)
    if isinstance(result, ox.QueryBoolean):
        return bool(result)
    if isinstance(result, ox.QuerySolutions):
        return result_table(result).to_pandas()
    return _to_rdflib(result)


def graph(ontology: str | None = None, *, store: PathLike | None = None) -> "rdflib.Graph":
    """A copy of all that a query on this ontology sees, as an rdflib graph."""
    with open_ontology(ontology, store=store) as scope:
        return _to_rdflib(scope.view.construct("hierarchy/everything.rq"))


@dataclass(frozen=True)
class UserQuery:
    text: str
    source: str
    """What messages call it."""
    ontology: str | None
    all_graphs: bool
    store: str | None

    @contextmanager
    def run(self) -> Iterator[Result]:
        """The streaming result, which is valid inside the block. Nothing stops it but the end of the process."""
        with self._open_view() as view:
            try:
                yield run_on(view, self.text)
            except SyntaxError as error:
                raise bad_sparql(error, self.source) from error
            except RuntimeError as error:
                raise ViseError(f"The query failed: {error}") from error

    def run_apart(self, timeout: float | None) -> Result | Iterator[ox.Triple]:
        """The whole result, from another process, which an interrupt or the timeout stops."""
        if timeout is not None:
            check_seconds(timeout, "--timeout")
        processes = _processes(os.getpid(), Path.cwd(), os.environ.get("VISE_KG_STORE"))
        try:
            is_graph, data = processes.call(self._serialised, timeout)
        except OutOfTimeError:
            cause = f"was stopped at the limit of {timeout:g} s. Narrow it, or raise --timeout"
            raise ViseError(f"{self.source} {cause}.") from None
        except CrashError:
            raise ViseError(f"{self.source} ended its process, most likely for lack of memory. Narrow it.") from None
        if is_graph:
            return (quad.triple for quad in ox.parse(data, ox.RdfFormat.N_TRIPLES, lenient=True))
        return ox.parse_query_results(data, ox.QueryResultsFormat.TSV)

    def _serialised(self) -> tuple[bool, bytes]:
        with self.run() as result:
            if isinstance(result, ox.QueryTriples):
                return True, n_triples(result)
            return False, result.serialize(format=ox.QueryResultsFormat.TSV) or b""

    @contextmanager
    def _open_view(self) -> Iterator[View]:
        if self.all_graphs:
            with Store(self.store).read() as database:
                yield View(database, [ox.NamedNode(name) for name in graph_names(database, "")])
        else:
            with open_ontology(self.ontology, store=self.store) as scope:
                log.info("Querying the ontology %s.", scope.name)
                yield scope.view


def read_query(
    sparql: PathLike, *, ontology: str | None = None, all_graphs: bool = False, store: PathLike | None = None
) -> UserQuery:
    """A query within the limits, from its text or its file."""
    is_text = isinstance(sparql, str) and re.search(r"[{<]|^\s*(?i:describe|select|ask)\s", sparql)
    is_file = not is_text or os.path.isfile(sparql)  # noqa: PTH113 (Path.is_file raises for a name that is too long)
    text, source = (read_text(sparql), str(sparql)) if is_file else (str(sparql), "The query")
    if not text.strip():
        raise ViseError(f"{source} is empty. Write a SPARQL query into it.")
    check_query_size(text, source)
    if re.search("[\ud800-\udfff]", text):
        raise ViseError("The query is not UTF-8 text. Save it to a file with the encoding UTF-8, and name that.")
    return UserQuery(text, source, ontology, all_graphs, None if store is None else os.fspath(store))


def run_on(view: View, sparql: str) -> Result:
    """Run a user's query on the graphs that it names itself, or else on those of the view."""
    return (View(view.database) if names_its_graphs(sparql) else view).run(sparql)


def bad_sparql(error: SyntaxError, source: str) -> ViseError:
    # Oxigraph goes on to list every token that it would have accepted.
    cause = re.sub(r":? expected one of .*", "", str(error), flags=re.DOTALL)[:200]
    return ViseError(
        f"{source} is not a valid SELECT, ASK, CONSTRUCT or DESCRIBE ({cause}). Check the syntax there, "
        f"and declare any prefix other than {', '.join(PREFIXES)}."
    )


def result_table(result: Result | Iterator[ox.Triple]) -> Table:
    if isinstance(result, ox.QueryBoolean):
        return Table(["answer"], [[bool(result)]])
    solutions = isinstance(result, ox.QuerySolutions)
    columns = [name.value for name in result.variables] if solutions else ["subject", "predicate", "object"]  # type: ignore[union-attr]
    return Table(columns, ([to_python(term) for term in row] for row in result))


@functools.lru_cache(maxsize=1)
def _processes(*_inherited: object) -> QueryProcesses:
    """Kept for the next query, for as long as what they inherited stays the same."""
    return QueryProcesses()


def _to_rdflib(triples: Iterable[ox.Triple]) -> "rdflib.Graph":
    import rdflib

    copy = rdflib.Graph()
    for prefix, namespace in PREFIXES.items():
        copy.bind(prefix, namespace)
    return copy.parse(data=n_triples(triples), format="nt")
