"""The rows of the benchmark, and their table in `docs/figures/speed.md`."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from harness import Timing

HEADER = (
    "| Group | Job | Input | Seconds | MB | From Python | Its MB | Baseline | Its seconds | Ratio |\n"
    "|---|---|---|---|---|---|---|---|---|---|"
)
FAILED = "failed"
_TABLE = re.compile(rf"{re.escape(HEADER)}\n(?P<rows>(?:\|.*\n)*)\n\*\*.*\n")


class Row(NamedTuple):
    """The cells of one row, as they are printed."""

    group: str
    job: str
    input: str
    seconds: str = FAILED
    mb: str = ""
    python_seconds: str = ""
    python_mb: str = ""
    baseline: str = ""
    baseline_seconds: str = ""
    ratio: str = ""

    def __str__(self) -> str:
        return f"| {' | '.join(self)} |"

    def against(self, name: str, ours: Timing | None, theirs: Timing | None) -> "Row":
        ratio = f"{theirs.seconds / ours.seconds:.1f}" if ours and theirs else ""
        return self._replace(baseline=name, baseline_seconds=cells(theirs)[0], ratio=ratio)


def cells(timing: Timing | None) -> tuple[str, str]:
    """Seconds and peak memory, or the mark of a failure."""
    if timing is None:
        return FAILED, ""
    decimals = min(3, max(0, 2 - math.floor(math.log10(timing.seconds))))
    return f"{timing.seconds:,.{decimals}f}", f"{timing.peak_mb:,.0f}" if timing.peak_mb else ""


def worst(rows: Iterable[Row]) -> str:
    if not (compared := [row for row in rows if row.ratio]):
        return "**No row has a baseline.**"
    row = min(compared, key=lambda row: float(row.ratio))
    return f"**The worst ratio is {row.ratio}**: {row.job} ({row.input}). Baseline: {row.baseline}."


def write_rows(page: Path, fresh: Sequence[Row], order: Sequence[str]) -> None:
    """Put rows in the place of their groups' earlier ones, and name the worst ratio below the table."""
    text = page.read_text(encoding="utf-8")
    if not (table := _TABLE.search(text)):
        raise SystemExit(f"{page} has lost its table, or the bold line below it.")
    earlier = [Row(*(cell.strip() for cell in line.split("|")[1:-1])) for line in table["rows"].splitlines()]
    replaced = {row.group for row in fresh}
    rows = [row for row in earlier if row.group in order and row.group not in replaced] + list(fresh)
    rows.sort(key=lambda row: order.index(row.group))
    lines = "\n".join([HEADER, *map(str, rows), "", worst(rows), ""])
    page.write_text(text[: table.start()] + lines + text[table.end() :], encoding="utf-8")
