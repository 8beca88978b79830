"""`sed`: social media posts."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from typing import Any

from vise_kg.cli.options import (
    Commands,
    Handler,
    add_command,
    add_group,
    add_replace,
    add_settings,
    given,
    settings,
    show,
    show_record,
)
from vise_kg.table import Table


def register(commands: Commands) -> None:
    group = add_group(commands, "sed", "Import social media posts, and tell which kind of event each is about.")

    parser = add_command(group, "import", import_posts)
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="SED's XML, or CSV, TSV, xlsx or JSONL with an id column"
    )
    parser.add_argument("--name", required=True, help="the name of the collection")
    parser.add_argument("--photos", metavar="DIR", help="a folder of photos named after the posts' IDs")
    parser.add_argument("--ontology", help="the ontology whose types the classes name (default: events)")
    parser.add_argument("--non-event", metavar="CLASS", help="your name for the class of posts about no event")
    parser.add_argument("--date-order", choices=("dmy", "mdy"), help="how to read a date such as 01/02/2024")
    add_replace(parser)

    parser = _add_on_posts(group, "train", train)
    parser.add_argument("--out", required=True, metavar="MODEL", help="the folder to save the model in")
    _add_recipe(parser)
    add_replace(parser)

    parser = _add_on_posts(group, "evaluate", evaluate)
    _add_recipe(parser)
    _add_folds(parser)
    parser.add_argument("--model", help="score this saved model, and train nothing")
    parser.add_argument("--plot", metavar="FILE", help="draw the confusion matrix (.png, .svg or .pdf)")

    parser = _add_on_posts(group, "predict", predict)
    parser.add_argument("--model", required=True, help="a folder made by `sed train`")
    parser.add_argument("--submission", metavar="FILE", help="also write the SED challenge's submission file")
    parser.add_argument("--no-write", action="store_true", help="leave the store as it is")

    parser = _add_on_posts(group, "sweep", sweep)
    tables = "table3, table4, table5, table6, fusion or a TOML file (default: the paper's tables 3 to 5)"
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=tables)
    add_settings(parser)
    _add_folds(parser)


def _add_on_posts(group: Commands, name: str, handler: Handler) -> ArgumentParser:
    parser = add_command(group, name, handler)
    parser.add_argument("name", metavar="NAME", help="a collection of posts")
    return parser


def _add_recipe(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--recipe", metavar="NAME|FILE", help="default, light, paper-text, paper-visual, paper-multimodal, ..."
    )
    add_settings(parser)


def _add_folds(parser: ArgumentParser) -> None:
    parser.add_argument("--folds", type=int, metavar="K", help="the number of folds (default: 5)")
    parser.add_argument("--group-by", choices=("user",), help="keep each user's posts in one fold")
    parser.add_argument("--seed", type=int, default=0, help="deals the folds (default: 0)")
    parser.add_argument("--test", metavar="NAME", help="train on all posts, and score on this other collection")


def _show_with_classes(record: Mapping[str, Any], arguments: Namespace) -> None:
    show_record(record, arguments)
    if arguments.format == "table" and record["classes"]:
        print()
        show(Table.of(record["classes"]), arguments)


def import_posts(arguments: Namespace) -> None:
    """Join files of posts, tags and labels by ID, and store them as RDF."""
    from vise_kg import sed

    options = given(arguments, "photos", "ontology", "non_event", "date_order", "replace", "store")
    _show_with_classes(sed.import_posts(arguments.files, arguments.name, **options), arguments)


def train(arguments: Namespace) -> None:
    """Train a classifier on a collection's labelled posts."""
    from vise_kg import sed

    options = given(arguments, "out", "recipe", "replace", "store")
    show_record(sed.train(arguments.name, settings=settings(arguments), **options), arguments)


def evaluate(arguments: Namespace) -> None:
    """Score a recipe by folds or on a test collection, or score a saved model."""
    from vise_kg import sed

    options = given(arguments, "recipe", "folds", "group_by", "seed", "test", "model", "plot", "store")
    scores = sed.evaluate(arguments.name, settings=settings(arguments), **options)
    _show_with_classes(scores, arguments)
    if arguments.format == "table" and "published" in scores:
        print("\nThe paper, on SED 2013:")
        show_record(scores["published"], arguments)


def predict(arguments: Namespace) -> None:
    """Classify a collection's posts, and store the predictions apart from their labels."""
    from vise_kg.sed.prediction import prediction_table

    options = given(arguments, "model", "submission", "store")
    show(prediction_table(arguments.name, write=not arguments.no_write, **options), arguments)


def sweep(arguments: Namespace) -> None:
    """Score many recipes on the same folds, beside the paper's figures."""
    from vise_kg.sed.sweeps import PAPER_TABLES, sweep_table

    options = given(arguments, "folds", "group_by", "seed", "test", "store")
    show(
        sweep_table(arguments.name, arguments.tables or PAPER_TABLES, settings=settings(arguments), **options),
        arguments,
    )
