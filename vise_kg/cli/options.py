"""The options and the output that commands share."""

import argparse
import sys
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from vise_kg.table import FORMATS, Table, to_json
from vise_kg.workers import rank

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Handler: TypeAlias = Callable[[argparse.Namespace], int | None]


def add_command(commands: Commands, name: str, handler: Handler) -> argparse.ArgumentParser:
    """Add a command with `--store` and `--format`. The handler gives its help text and its exit code."""
    parser = commands.add_parser(name, help=handler.__doc__, description=handler.__doc__)
    parser.set_defaults(handler=handler)
    # Suppressed, so that it does not undo a --store that came before the command.
    add_store(parser, default=argparse.SUPPRESS)
    parser.add_argument("--format", choices=FORMATS, default="table", help="how to print the result")
    return parser


def add_group(commands: Commands, name: str, about: str) -> Commands:
    """Add a command that has commands of its own. Without one, it lists them."""
    parser = commands.add_parser(name, help=about, description=about)

    def list_commands(_: argparse.Namespace) -> int:
        parser.print_help(sys.stderr)
        return 2

    parser.set_defaults(handler=list_commands)
    return parser.add_subparsers(title="commands", metavar="COMMAND")


def add_store(parser: argparse.ArgumentParser, default: str | None) -> None:
    parser.add_argument(
        "--store", metavar="DIR", default=default, help="the store (default: $VISE_KG_STORE, else ./vise-kg.store)"
    )


def add_ontology(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument("--ontology", help="an ontology's name (default: the store's only one, else events)")


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data", required=True, metavar="PATH", help="class folders, a manifest, or a folder with train, val and test"
    )


def add_model(parser: argparse.ArgumentParser) -> None:
    """The options of `load_classifier`."""
    parser.add_argument("--model", help="a model folder (default: zero-shot)")
    add_ontology(parser)
    add_runtime(parser)


def add_runtime(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backbone", metavar="NAME|FOLDER", help="pretrained weights, from the hub or a folder")
    parser.add_argument("--precision", choices=("auto", "int8", "bf16", "fp32"), help="default: auto")
    parser.add_argument("--device", help="cpu, cuda or mps (default: a GPU if there is one)")


def given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The named options that have a value, so that the Python call's defaults hold for the rest."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def every_option(arguments: argparse.Namespace, *, but: str = "") -> dict[str, Any]:
    """All options of a command, for a Python call whose parameters bear their names."""
    return {name: value for name, value in vars(arguments).items() if name not in ("handler", "format", "version", but)}


def add_lang(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lang", default="en", help="the language of labels (default: en)")


def add_replace(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--replace", action="store_true", help="replace what is there under the same name")


def add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="override a setting of the recipe; repeatable"
    )


def settings(arguments: argparse.Namespace) -> dict[str, Any]:
    from vise_kg.files.recipes import parse_override

    return dict(map(parse_override, arguments.set))


def show(table: Table, arguments: argparse.Namespace) -> None:
    if rank() == 0:
        table.write(sys.stdout, arguments.format)
    else:
        deque(table.rows, maxlen=0)  # Making the rows is this process's share of the work.


def show_record(record: Mapping[str, Any], arguments: argparse.Namespace) -> None:
    """Print a single result: one JSON object, or one row without the values that do not fit in a cell."""
    if rank() != 0:
        return
    if arguments.format in ("json", "jsonl"):
        print(to_json(record))
        return
    cells = {key: value for key, value in record.items() if not isinstance(value, list | dict)}
    too_wide = arguments.format == "table" and len(cells) > 8
    show(Table(["measure", "value"], cells.items()) if too_wide else Table.of([cells]), arguments)
