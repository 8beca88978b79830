"""`build-ontology` and `curate`."""

from argparse import Namespace

from vise_kg.cli.options import Commands, add_command, add_lang, add_replace, every_option, show_record

SOURCES = ("eventkg", "example", "classes", "subset", "vise", "owl")


def register(commands: Commands) -> None:
    parser = add_command(commands, "build-ontology", build_ontology)
    option = parser.add_argument
    option("--source", required=True, choices=SOURCES, help="what to build from")
    option("--from", dest="from_", metavar="FILE|NAME", help="the table, ontology or file that the source reads")
    option("--name", help="the ontology's name in the store (default: from --from, else the source)")
    option("--eventkg", metavar="PATH|URL", help="a folder, archive, file or endpoint (default: download 4.1 GB)")
    option("--wikidata", metavar="PATH|URL", help="a truthy or JSON dump, or an endpoint (default: Wikidata's own)")
    option("--stage", choices=("initial", "disambiguated"), help="default: disambiguated, but initial for classes")
    option("--curation", metavar="FILE", help="decisions to apply, as `curate` writes them")
    option("--root", nargs="+", action="extend", default=[], metavar="NODE", help="default: occurrence")
    option("--min-events", type=int, metavar="N", help="drop types with fewer events (default: 10 if disambiguated)")
    option("--languages", nargs="+", action="extend", default=[], metavar="CODE", help="texts to keep (default: en)")
    option("--refresh", action="store_true", help="ask endpoints again, rather than use their cached answers")
    add_replace(parser)

    parser = add_command(commands, "curate", curate)
    parser.add_argument("ontology", metavar="ONTOLOGY")
    parser.add_argument("file", metavar="FILE", help="the curation file to write, or to go on with")
    add_lang(parser)


def build_ontology(arguments: Namespace) -> None:
    """Build an ontology into the store, and print its size."""
    from dataclasses import asdict

    from vise_kg.ontology.build import build_ontology

    show_record(asdict(build_ontology(**every_option(arguments))), arguments)


def curate(arguments: Namespace) -> None:
    """Decide, one question at a time, which types to keep, reject, merge or make leaves."""
    from dataclasses import asdict

    from vise_kg.ontology.curate import curate

    show_record(
        asdict(curate(arguments.ontology, arguments.file, lang=arguments.lang, store=arguments.store)), arguments
    )
