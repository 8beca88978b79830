"""`nodes` and `query`."""

import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress

from vise_kg.cli.options import Commands, add_command, add_lang, add_ontology, given, show


def register(commands: Commands) -> None:
    parser = add_command(commands, "nodes", nodes)
    parser.add_argument("ontology", nargs="?", metavar="ONTOLOGY")
    add_lang(parser)

    parser = add_command(commands, "query", query)
    parser.add_argument("sparql", metavar="TEXT|FILE")
    seen = parser.add_mutually_exclusive_group()
    add_ontology(seen)
    seen.add_argument("--all-graphs", action="store_true", help="query the union of all ontologies")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="stop it after this long (default: no limit)")


def nodes(arguments: Namespace) -> None:
    """List an ontology's event types, with their derived facts."""
    from vise_kg.ontology.nodes import node_table

    show(node_table(arguments.ontology, store=arguments.store, lang=arguments.lang), arguments)


def query(arguments: Namespace) -> None:
    """Run a SPARQL query. CONSTRUCT and DESCRIBE print Turtle, unless --format asks for rows."""
    import pyoxigraph as ox

    from vise_kg.kg.terms import PREFIXES
    from vise_kg.ontology.query import read_query, result_table

    asked = read_query(arguments.sparql, **given(arguments, "ontology", "all_graphs", "store"))
    # Without a limit it runs right here, which saves starting a process, and prints rows as they come.
    running = asked.run() if arguments.timeout is None else nullcontext(asked.run_apart(arguments.timeout))
    with _ended_by_ctrl_c(), running as result:
        if not isinstance(result, ox.QuerySolutions | ox.QueryBoolean) and arguments.format == "table":
            ox.serialize(result, sys.stdout.buffer, ox.RdfFormat.TURTLE, prefixes=PREFIXES)
        else:
            show(result_table(result), arguments)


@contextmanager
def _ended_by_ctrl_c() -> Iterator[None]:
    """Python would heed Ctrl-C only once Oxigraph has the next row. A query writes nothing, so it may die anywhere."""
    with ExitStack() as undo:
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            with suppress(ValueError):  # Only the main thread may.
                undo.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_DFL))
        yield
