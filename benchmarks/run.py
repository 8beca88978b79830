"""Time every command and its Python call, beside the baselines. Rows are printed as they are measured."""

import argparse
import sys
import tempfile
import time
import traceback
from pathlib import Path

from bench import Bench
from groups import archives, graphs, photos, posts, server, training_sets
from harness import HERE, SHARED
from results import FAILED, HEADER, Row, worst, write_rows

PAGE = HERE.parent / "docs/figures/speed.md"
USUAL = (
    graphs.ontologies,
    photos.train,
    photos.predict,
    photos.zero_shot,
    photos.finetune,
    server.serve,
    graphs.events,
    photos.models,
    archives.archive,
    posts.posts,
    training_sets.datasets,
    archives.tenfold_photos,
    posts.tenfold_posts,
)
SLOW = (graphs.million_events, archives.million_photos, photos.many_photos, posts.sed2013)
GROUPS = {group.__name__.replace("_", "-"): group for group in (*USUAL, *SLOW)}


def parse_arguments() -> argparse.Namespace:
    names = list(GROUPS)
    listing = f"Groups: {', '.join(names[: len(USUAL)])}. With --full, also: {', '.join(names[len(USUAL) :])}."
    parser = argparse.ArgumentParser(description=__doc__, epilog=listing)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help="run only these")
    parser.add_argument("--full", action="store_true", help="add the slow groups, and the Python calls of long jobs")
    parser.add_argument("--folder", type=Path, help="keep the inputs, the cache and the model here, for the next run")
    purpose = parser.add_mutually_exclusive_group()
    purpose.add_argument("--write", action="store_true", help="replace each group's rows in docs/figures/speed.md")
    purpose.add_argument("--smoke", action="store_true", help="use tiny inputs, only to see that the jobs work")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups).difference(names):
        parser.error(f"There is no group {min(unknown)!r}. {listing}")
    if not SHARED.is_dir():
        parser.error(f"The reference data and the baselines are not in {SHARED}.")
    arguments.groups = arguments.groups or (names if arguments.full else names[: len(USUAL)])
    return arguments


def run_group(bench: Bench) -> list[Row]:
    start = time.perf_counter()
    try:
        GROUPS[bench.group](bench)
    except Exception:  # The other groups are still worth running.
        traceback.print_exc()
        bench.add(Row(bench.group, "The rest of the group", ""))
    print(f"{bench.group} took {time.perf_counter() - start:.0f} s.", file=sys.stderr, flush=True)
    return bench.rows


def main() -> int:
    arguments, rows = parse_arguments(), []
    print(HEADER, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        for group in arguments.groups:
            rows += (fresh := run_group(Bench(group, folder, full=arguments.full, smoke=arguments.smoke)))
            if arguments.write:
                write_rows(PAGE, fresh, list(GROUPS))
    print(f"\n{worst(rows)}")
    return int(any(FAILED in row for row in rows))


if __name__ == "__main__":
    raise SystemExit(main())
