"""Which of the wanted photos arrived, and the report of those that did not."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from vise_kg.dataset.fetching import Failure
from vise_kg.dataset.network.client import NOT_PUBLIC
from vise_kg.dataset.records import Record
from vise_kg.errors import ViseError
from vise_kg.files.results import save_table
from vise_kg.table import Table

log = logging.getLogger(__name__)

MISSING_REPORT = "missing.csv"
COUNTS = ("listed", "saved", "gone", "failed")


class Wanted(NamedTuple):
    """A photo to fetch. With a `refusal`, it is never asked for."""

    path: str
    url: str
    labels: tuple[str, ...]
    details: Mapping[str, Any]
    split: str | None = None
    refusal: Failure | None = None


def urls_by_path(photos: Iterable[Wanted]) -> dict[str, str]:
    return {photo.path: photo.url for photo in photos if not photo.refusal}


@dataclass(frozen=True)
class Arrivals:
    folder: Path
    failures: Mapping[str, Failure]

    def failure(self, photo: Wanted) -> Failure | None:
        return photo.refusal or self.failures.get(photo.path)

    def records(self, photos: Iterable[Wanted]) -> list[Record]:
        """The photos that are in the folder."""
        folder = self.folder.resolve()
        saved = (photo for photo in photos if not self.failure(photo))
        return [Record(folder / photo.path, photo.labels, photo.split, photo.details) for photo in saved]

    def counts(self, photos: Iterable[Wanted]) -> dict[str, list[int]]:
        """`COUNTS` for each label. Gone is for good, and failed is for this run."""
        tallies: dict[str, Counter[str]] = defaultdict(Counter)
        for photo in photos:
            failure = self.failure(photo)
            for label in photo.labels or ("",):
                tallies[label].update(("listed", "saved" if not failure else "failed" if failure.passing else "gone"))
        return {label: [tallies[label][count] for count in COUNTS] for label in sorted(tallies)}

    def report(self, photos: Sequence[Wanted]) -> None:
        """List the missing photos in a file, and sum them up. It fails if none arrived."""
        missing = [(photo, failure) for photo in photos if (failure := self.failure(photo))]
        rows = (
            (photo.url, photo.path, ";".join(photo.labels), "failed" if failure.passing else "gone", failure.reason)
            for photo, failure in missing
        )
        report = self.folder / MISSING_REPORT
        save_table(Table(("image_url", "image_path", "leaf_wd_id", "state", "reason"), rows), report)
        summary = f"{len(photos) - len(missing):,} of {len(photos):,} photos are in {self.folder}."
        if missing:
            summary += _explanation([failure for _, failure in missing], report)
        if len(missing) == len(photos):
            raise ViseError(summary)
        log.info("%s", summary)


def _explanation(failures: Sequence[Failure], report: Path) -> str:
    reasons = Counter(failure.reason for failure in failures)
    text = f" {report} lists the rest: " + ", ".join(f"{why} ({count:,})" for why, count in reasons.most_common(8))
    if passing := sum(failure.passing for failure in failures):
        text += f". Run the command again to retry {passing:,} of them"
    if NOT_PUBLIC in reasons:
        text += ". To reach your own servers, add --allow-network"
    return text + "."
