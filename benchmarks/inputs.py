"""The reference data, and the inputs that several groups make from it."""

import os
import shutil
import sys
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

from bench import Bench
from harness import SHARED, Call, Process

DATA = SHARED / "data"
ONTOLOGIES = {"vise-o": "409 types", "vise-o-initial": "6,114 types"}


def reference(baseline: str, folder: Path) -> Process:
    """One of the baselines that come with the reference data."""
    return [sys.executable, SHARED / "tools/baselines.py", baseline, folder]


def import_ontology(name: str = "vise-o") -> Call:
    return Call("build-ontology", source="vise", from_=DATA / f"ontologies/{name}.json")


def events(bench: Bench) -> Path:
    """The labelled photos, in the folders train, val and test."""

    def make_tiny(folder: Path) -> None:
        for split in ("train", "val", "test"):
            for label in sorted((DATA / "events" / split).iterdir())[:3]:
                _copy(photos_in(label)[:3], folder / split, 3)

    return bench.input("events", make_tiny) if bench.smoke else DATA / "events"


def photos_in(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.jpg"))


def counted(folder: Path, kind: str = "photos") -> str:
    return f"{len(photos_in(folder)):,} {kind}"


def sample(bench: Bench, name: str, photos: Sequence[Path], count: int) -> Path:
    """Class folders with `count` photos: an even choice of those given, or else repeats under other names."""
    return bench.input(name, lambda folder: _copy(photos[:: max(1, len(photos) // count)], folder, count))


def few_photos(bench: Bench) -> Path:
    return sample(bench, "few", photos_in(events(bench) / "test"), bench.size(128, 3))


def training(bench: Bench, out: Path | str, **options: object) -> Call:
    return Call("train", data=events(bench), out=out, ontology="vise-o", **options)


def model(bench: Bench) -> Path:
    """The default model for `vise-o`. Its features of the training and validation photos are in the cache."""

    def train(folder: Path) -> None:
        store = folder.with_name("store")
        bench.run([*import_ontology().as_command(), "--store", store])
        bench.run(training(bench, folder, store=store))

    return bench.input("model", train)


def _copy(photos: Sequence[Path], folder: Path, count: int) -> None:
    first_copies: dict[Path, Path] = {}
    for number, photo in enumerate(islice(cycle(photos), count)):
        copy = folder / photo.parent.name / f"{number}.jpg"
        copy.parent.mkdir(parents=True, exist_ok=True)
        if photo in first_copies:
            os.link(first_copies[photo], copy)
        else:
            first_copies[photo] = shutil.copyfile(photo, copy)
