"""`dataset stats`: how many photos each class has, as a table and as a plot."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from vise_kg.dataset.records import SPLITS, Record, read_records
from vise_kg.files.locations import PathLike
from vise_kg.files.results import check_plot_file, save_plot
from vise_kg.ontology.hierarchy import Hierarchy
from vise_kg.ontology.nodes import load_hierarchy
from vise_kg.table import Table, as_dataframe, printable

MAX_NAMED_BARS = 250


def stats_table(
    data: PathLike,
    *,
    plot: PathLike | None = None,
    ontology: str | None = None,
    store: PathLike | None = None,
    lang: str = "en",
) -> Table:
    """The photos of each class, largest first. With an ontology, its leaves without photos are listed too."""
    if plot:
        check_plot_file(plot)
    hierarchy = load_hierarchy(ontology, store=store) if ontology else None
    table = size_table(read_records(data, hierarchy), hierarchy, lang)
    if plot:
        _draw(table, plot)
    return table


stats = as_dataframe(stats_table)


def size_table(records: Sequence[Record], hierarchy: Hierarchy | None, lang: str = "en") -> Table:
    """Columns: node, label, photos, those of them that have further labels, and one for each split in use."""
    counts: dict[str, Counter[str | None]] = defaultdict(Counter)
    counts.update({leaf.id: Counter() for leaf in (hierarchy.leaves if hierarchy else ())})
    names = {}
    for record in records:
        for label in record.labels:
            counts[label].update(("photos", record.split, "multi_label" if len(record.labels) > 1 else None))
        if len(record.labels) == 1 and "leaf_wd_label" in record.details:
            names[record.labels[0]] = str(record.details["leaf_wd_label"])
    columns = ("photos", "multi_label", *(SPLITS if any(record.split for record in records) else ()))
    rows = [
        (node, hierarchy[node].label(lang) if hierarchy else names.get(node, node), *map(count.__getitem__, columns))
        for node, count in sorted(counts.items(), key=lambda entry: (-entry[1]["photos"], entry[0]))
    ]
    return Table(("node", "label", *columns), rows)


def _draw(table: Table, path: PathLike) -> None:
    import numpy as np
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    classes = list(table.records())
    figure = Figure(figsize=(8, 1.4 + 0.17 * min(len(classes), MAX_NAMED_BARS)), dpi=120, layout="constrained")
    axes = figure.subplots()
    ranks, ends = np.arange(len(classes)), np.zeros(len(classes))
    for part in [name for name in SPLITS if name in table.columns] or ["photos"]:
        sizes = [row[part] for row in classes]
        axes.barh(ranks, sizes, left=ends, label=part)
        ends += sizes
    if len(classes) <= MAX_NAMED_BARS:
        labels = [f"{printable(row['label'])[:40]} ({row['photos']:,})" for row in classes]
        axes.set_yticks(ranks, labels, fontsize=8, parse_math=False)
    axes.set(xlabel="photos", xlim=(0, ends.max() * 1.03), ylim=(len(classes) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.tick_params(top=True, labeltop=True)
    figure.legend(loc="outside upper right", ncols=len(SPLITS), frameon=False)
    save_plot(figure, path)
