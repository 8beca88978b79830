"""What a group of jobs works with: a folder of its own, the inputs that all share, and `time`."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from harness import Call, JobError, Process, Timing, measure
from results import Row, cells


class Bench:
    """Jobs run in `work`, which starts empty and holds their store. `kept` holds the cache and the inputs."""

    def __init__(self, group: str, folder: Path, *, full: bool = False, smoke: bool = False) -> None:
        self.group, self.full, self.smoke = group, full, smoke
        self.rows: list[Row] = []
        self.work, self.kept = folder / "work", folder / ("smoke" if smoke else "kept")
        self.env = {"VISE_KG_STORE": "store", "VISE_KG_CACHE": str(self.kept / "cache")}
        self.clear()

    def clear(self) -> None:
        shutil.rmtree(self.work, ignore_errors=True)
        self.work.mkdir(parents=True)

    def size(self, usual: int, smoke: int) -> int:
        return smoke if self.smoke else usual

    def run(self, job: Call | Process) -> Timing:
        """Run a step that gets no row of its own. If it fails, so does the group."""
        return measure(job.as_command() if isinstance(job, Call) else job, self.work, self.env)

    def input(self, name: str, make: Callable[[Path], object]) -> Path:
        """A kept file or folder, which `make` writes if no earlier group has."""
        path = self.kept / name
        if not path.exists():
            draft = self.kept / "drafts" / name
            shutil.rmtree(draft.parent, ignore_errors=True)
            draft.parent.mkdir(parents=True)
            make(draft)
            draft.rename(path)
        return path

    def time(
        self,
        call: Call,
        on: str,
        *,
        against: Mapping[str, Process] | None = None,
        cold: bool = False,
        long: bool = False,
        runs: int = 1,
        before: Callable[[], object] = lambda: None,
    ) -> Timing | None:
        """Time a command, its Python call and its baselines, each from the same state. Only the command's work stays.

        `on` describes the input. A `cold` job has an empty cache. A `long` job's Python call runs only under --full.
        Of several `runs`, the median counts. `before` undoes what a run changes outside `work`.
        """
        env = self.env | ({"VISE_KG_CACHE": "cache"} if cold else {})

        def run_in(folder: Path, process: Process) -> Timing | None:
            before()
            shutil.rmtree(folder / "cache", ignore_errors=True)
            return attempt(process, folder, env)

        def run_aside(process: Process) -> Timing | None:
            with self._copy_of_work() as folder:
                return run_in(folder, process)

        python = cells(run_aside(call.as_python())) if self.full or not long else ()
        timings = [*(run_aside(call.as_command()) for _ in range(runs - 1)), run_in(self.work, call.as_command())]
        ours = sorted(timings, key=lambda timing: timing.seconds)[runs // 2] if all(timings) else None
        row = Row(self.group, f"`{call.command}`", on, *cells(ours), *python)
        for name, baseline in (against or {}).items():
            self.add(row.against(name, ours, attempt(baseline, self.work, self.env)))
        if not against:
            self.add(row)
        return ours

    def probe(self, process: Process) -> list[Timing] | None:
        """Run a process that times its own steps, and prints their seconds."""
        whole = attempt(process, self.work, self.env)
        return whole and [Timing(float(seconds), whole.peak_mb) for seconds in whole.output.split()]

    def row(self, job: str, on: str, timing: Timing | None, python: Timing | None = None) -> Row:
        return Row(self.group, job, on, *cells(timing), *(cells(python) if python else ()))

    def add(self, row: Row) -> None:
        self.rows.append(row)
        print(row, flush=True)

    @contextmanager
    def _copy_of_work(self) -> Iterator[Path]:
        """Hard links will do, since vise-kg replaces its files and never changes them."""
        copy = self.work.with_name("copy")
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self.work, copy, copy_function=os.link)
        yield copy
        shutil.rmtree(copy)


def attempt(process: Process, folder: Path, env: Mapping[str, str]) -> Timing | None:
    try:
        return measure(process, folder, env)
    except JobError as error:
        print(f"Failed: {' '.join(map(str, process))}\n{error}", file=sys.stderr, flush=True)
        return None
