"""Saving tables and plots, in the format that the file's name asks for."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from vise_kg.errors import ViseError
from vise_kg.files.atomic import atomic_file, write_atomically
from vise_kg.files.locations import PathLike
from vise_kg.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def save_table(table: Table, path: PathLike) -> None:
    """The name must end in one of the table's `FORMATS`."""
    with atomic_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        table.write(stream, Path(path).suffix[1:].lower())


def check_plot_file(path: PathLike) -> None:
    """Call it before the work whose result will be drawn."""
    if Path(path).suffix.lower() not in _PLOT_SUFFIXES:
        raise ViseError(f"Cannot draw {path}. End its name in {', '.join(_PLOT_SUFFIXES)}.")


def save_plot(figure: "Figure", path: PathLike) -> None:
    check_plot_file(path)
    drawn = io.BytesIO()  # On a full disk, matplotlib's PDF writer would hide the cause behind an error of its own.
    figure.savefig(drawn, format=Path(path).suffix[1:].lower())
    write_atomically(path, drawn.getvalue())
