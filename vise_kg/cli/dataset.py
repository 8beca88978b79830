"""`dataset download`, `gather`, `split`, `filter` and `stats`."""

from argparse import SUPPRESS, ArgumentParser, Namespace

from vise_kg.cli.options import (
    Commands,
    Handler,
    add_command,
    add_group,
    add_lang,
    add_ontology,
    add_replace,
    every_option,
    show,
)


def register(commands: Commands) -> None:
    verbs = add_group(commands, "dataset", "Download, gather, split, filter and count labelled photos.")
    for add in (_add_download, _add_gather, _add_split, _add_filter, _add_stats):
        add(verbs)


def download(arguments: Namespace) -> None:
    """Fetch the photos of manifests, and report what is gone for each leaf. Run it again to resume."""
    from vise_kg.dataset.downloading import download_table

    show(download_table(**every_option(arguments, but="store")), arguments)


def gather(arguments: Namespace) -> None:
    """Gather a training set for an ontology from Wikimedia Commons. Run it again to resume."""
    from vise_kg.dataset.gathering import gather_table

    show(gather_table(**every_option(arguments)), arguments)


def split(arguments: Namespace) -> None:
    """Write train, val and test manifests, with single-leaf test photos and no duplicates across them."""
    from vise_kg.dataset.splitting import split_table

    show(split_table(**every_option(arguments)), arguments)


def filter_photos(arguments: Namespace) -> None:
    """Keep the photos of each leaf that are nearest to its verified ones."""
    from vise_kg.dataset.filtering import filter_table

    show(filter_table(**every_option(arguments)), arguments)


def stats(arguments: Namespace) -> None:
    """Count the photos of each class, and plot their numbers."""
    from vise_kg.dataset.class_sizes import stats_table

    show(stats_table(**every_option(arguments)), arguments)


def _add_verb(verbs: Commands, name: str, handler: Handler) -> ArgumentParser:
    parser = add_command(verbs, name, handler)
    parser.argument_default = SUPPRESS  # The Python call's defaults hold for what is not given.
    return parser


def _add_download(verbs: Commands) -> None:
    parser = _add_verb(verbs, "download", download)
    parser.add_argument("manifests", nargs="+", metavar="MANIFEST", help="a table with the column image_url")
    parser.add_argument("--max-side", type=int, metavar="PIXELS", help="shrink to this; 0 never does (default: 512)")
    parser.add_argument("--connections", type=int, metavar="N", help="requests at once (default: 64)")
    parser.add_argument("--per-host", type=int, metavar="N", help="requests at once to one host (default: 4)")
    _add_fetching(parser, timeout=30)


def _add_gather(verbs: Commands) -> None:
    parser = _add_verb(verbs, "gather", gather)
    add_ontology(parser)
    parser.add_argument("--root", nargs="+", metavar="NODE", help="only the leaves below these types")
    parser.add_argument("--per-leaf", type=int, metavar="N", help="photos for a leaf's own name (default: 1000)")
    parser.add_argument("--per-event", type=int, metavar="N", help="the most photos for one event (default: 1000)")
    parser.add_argument("--min-views", type=float, metavar="N", help="page views a day an event needs (default: 100)")
    parser.add_argument("--events-per-leaf", type=int, metavar="N", help="look only at each leaf's N latest events")
    parser.add_argument("--sources", nargs="+", choices=("category", "search"), help="in order (default: both)")
    parser.add_argument("--depth", type=int, metavar="N", help="levels of subcategories to enter (default: 2)")
    parser.add_argument("--plan-only", action="store_true", help="print the queries and quotas, and fetch no photo")
    parser.add_argument("--seed", type=int, help="of the split (default: 0)")
    for service in ("commons", "wikidata", "pageviews"):
        parser.add_argument(f"--{service}-api", metavar="URL", help="another base address than Wikimedia's")
    parser.add_argument("--requests-per-minute", type=float, metavar="N", help="to the three together (default: 200)")
    _add_fetching(parser, timeout=60)


def _add_fetching(parser: ArgumentParser, timeout: int) -> None:
    parser.add_argument("--out", required=True, metavar="FOLDER", help="where the photos and manifests go")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help=f"for a whole request (default: {timeout})")
    parser.add_argument(
        "--allow-network", action="append", metavar="CIDR", help="also reach this private network; repeatable"
    )
    parser.add_argument("--retry-gone", action="store_true", help="ask again for photos that an earlier run found gone")
    add_replace(parser)


def _add_split(verbs: Commands) -> None:
    parser = _add_verb(verbs, "split", split)
    _add_data(parser)
    parser.add_argument("--out", required=True, metavar="FOLDER", help="where the three manifests go")
    for name in ("val", "test"):
        parser.add_argument(f"--{name}", type=float, metavar="FRACTION", help=f"the share of {name} (default: 0.05)")
    parser.add_argument("--seed", type=int, help="another seed gives another split (default: 0)")
    add_replace(parser)


def _add_filter(verbs: Commands) -> None:
    parser = _add_verb(verbs, "filter", filter_photos)
    _add_data(parser)
    parser.add_argument("--verified", required=True, metavar="PATH", help="photos whose labels are known to be right")
    parser.add_argument("--out", required=True, metavar="FILE.jsonl", help="the manifest of the photos kept")
    parser.add_argument("--keep", type=int, metavar="N", help="about the most photos for a leaf (default: 100)")
    parser.add_argument("--backbone", metavar="NAME|FOLDER", help="whose features are compared (default: ResNet-50)")
    add_replace(parser)


def _add_stats(verbs: Commands) -> None:
    parser = _add_verb(verbs, "stats", stats)
    _add_data(parser)
    parser.add_argument("--plot", metavar="FILE", help="draw the class sizes into a .png, .svg or .pdf")
    add_lang(parser)


def _add_data(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="class folders, a manifest, or a folder with train, val and test")
    parser.add_argument("--ontology", help="match the labels with this ontology (default: take them as written)")
