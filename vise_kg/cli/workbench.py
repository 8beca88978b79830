"""Commands that look at ontologies, move them in and out of files, and keep the store."""

import logging
from argparse import Namespace

from vise_kg.cli.options import Commands, add_command, add_lang, add_ontology, add_replace, given, show

log = logging.getLogger(__name__)


def register(commands: Commands) -> None:
    _register_inspection(commands)
    _register_upkeep(commands)


def _register_inspection(commands: Commands) -> None:
    parser = add_command(commands, "cookbook", cookbook)
    parser.add_argument("name", nargs="?", metavar="QUERY")
    parser.add_argument("values", nargs="*", metavar="ARGUMENT")
    parser.add_argument("--sparql", action="store_true", help="print the query, and do not run it")
    add_ontology(parser)
    add_lang(parser)

    parser = add_command(commands, "tree", tree)
    parser.add_argument("ontology", nargs="?", metavar="ONTOLOGY")
    parser.add_argument("--root", metavar="NODE", help="show only this type and those below it")
    parser.add_argument("--depth", type=int, metavar="N", help="show N levels below the top")
    add_lang(parser)

    parser = add_command(commands, "check", check)
    parser.add_argument("ontology", nargs="?", metavar="ONTOLOGY|FILE")
    parser.add_argument("--shapes", metavar="FILE", help="also apply your own SHACL shapes")
    add_lang(parser)

    parser = add_command(commands, "diff", diff)
    parser.add_argument("old", metavar="OLD", help="an ontology's name, or a file")
    parser.add_argument("new", metavar="NEW", help="another name or file")
    parser.add_argument("--exit-code", action="store_true", help="exit with 1 if they differ")
    add_lang(parser)

    parser = add_command(commands, "export", export)
    parser.add_argument("ontology", metavar="ONTOLOGY")
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--events", action="store_true", help="include the events, as individuals")


def _register_upkeep(commands: Commands) -> None:
    add_command(commands, "list", list_ontologies)
    add_command(commands, "remove", remove).add_argument("name", metavar="NAME", help="a name that `list` shows")

    parser = add_command(commands, "load", load)
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--name", help="the collection's name (default: that of the first file)")
    add_replace(parser)

    add_command(commands, "dump", dump).add_argument("file", metavar="FILE", help="a .nq or .nq.gz file")

    parser = add_command(commands, "restore", restore)
    parser.add_argument("file", metavar="FILE", help="a .nq or .nq.gz file that `dump` wrote")
    parser.add_argument("--replace", action="store_true", help="discard all that the store holds now")


def cookbook(arguments: Namespace) -> None:
    """Run a named query, such as `subtypes sport`. Without a name, list the queries."""
    from vise_kg.kg.queries import query_text
    from vise_kg.ontology.cookbook import cookbook_table, find_query

    if arguments.sparql and arguments.name:
        print(query_text(find_query(arguments.name).file), end="")
        return
    table = cookbook_table(
        arguments.name, *arguments.values, ontology=arguments.ontology, lang=arguments.lang, store=arguments.store
    )
    show(table, arguments)


def tree(arguments: Namespace) -> None:
    """Show an ontology as a tree."""
    from vise_kg.ontology.tree import tree, tree_table

    options = given(arguments, "root", "depth", "lang", "store")
    if arguments.format == "table":
        print(tree(arguments.ontology, **options))
    else:
        show(tree_table(arguments.ontology, **options), arguments)


def check(arguments: Namespace) -> int:
    """Look for cycles, stray nodes, duplicate or missing labels and other problems. Exits with 1 if there are any."""
    from vise_kg.ontology.check import check_table

    table = check_table(arguments.ontology, shapes=arguments.shapes, lang=arguments.lang, store=arguments.store)
    if table.rows or arguments.format != "table":
        show(table, arguments)
    else:
        print("No problems found.")
    return int(bool(table.rows))


def diff(arguments: Namespace) -> int:
    """Show what was added and removed between two ontologies."""
    from vise_kg.ontology.diff import diff_table

    table = diff_table(arguments.old, arguments.new, lang=arguments.lang, store=arguments.store)
    if table.rows or arguments.format != "table":
        show(table, arguments)
    else:
        print("No differences.")
    return int(arguments.exit_code and bool(table.rows))


def export(arguments: Namespace) -> None:
    """Write an ontology to a file: .owl (RDF/XML), .ttl, .jsonld or .graphml."""
    from vise_kg.ontology.export import export

    log.info("Wrote %s.", export(arguments.ontology, arguments.file, events=arguments.events, store=arguments.store))


def list_ontologies(arguments: Namespace) -> None:
    """List the ontologies and collections."""
    from vise_kg.ontology.manage import contents_table

    show(contents_table(store=arguments.store), arguments)


def remove(arguments: Namespace) -> None:
    """Remove an ontology or a collection from the store."""
    from vise_kg.ontology.manage import remove

    remove(arguments.name, store=arguments.store)
    log.info("Removed %s.", arguments.name)


def load(arguments: Namespace) -> None:
    """Add your own RDF files as a collection, which every query sees."""
    from vise_kg.ontology.manage import load

    count = load(*arguments.files, name=arguments.name, replace=arguments.replace, store=arguments.store)
    log.info("Loaded %s triples.", f"{count:,}")


def dump(arguments: Namespace) -> None:
    """Write the whole store as N-Quads."""
    from vise_kg.ontology.backup import dump

    log.info("Wrote %s.", dump(arguments.file, store=arguments.store))


def restore(arguments: Namespace) -> None:
    """Make a store from a dump."""
    from vise_kg.ontology.backup import restore

    restore(arguments.file, replace=arguments.replace, store=arguments.store)
    log.info("Restored %s.", arguments.file)
