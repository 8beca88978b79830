"""`dataset download`: the photos of manifests."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from vise_kg.dataset.arrivals import COUNTS, MISSING_REPORT, Arrivals, Wanted, urls_by_path
from vise_kg.dataset.fetching import Failure, PhotoFetcher
from vise_kg.dataset.journal import open_journal
from vise_kg.dataset.network.client import Policy
from vise_kg.dataset.network.tasks import run_to_end
from vise_kg.dataset.records import further_columns, write_manifests
from vise_kg.dataset.targets import Targets, path_named_after
from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike, path_list
from vise_kg.files.tables import Row, read_table
from vise_kg.files.text import read_lines
from vise_kg.images.manifests import COLUMNS, row_labels
from vise_kg.table import Table, as_dataframe

MAX_ROWS = 5_000_000
_COLUMNS = {**COLUMNS, "image_url": ("url", "photo_url", "url_pic", "link")}


def download_table(
    manifests: PathLike | Sequence[PathLike],
    out: PathLike,
    *,
    max_side: int = 512,
    connections: int = 64,
    per_host: int = 4,
    timeout: float = 30,
    allow_network: Sequence[str] = (),
    retry_gone: bool = False,
    replace: bool = False,
) -> Table:
    """Fetch the photos of manifests into a folder, and count for each leaf what is saved and what is gone.

    Each manifest gets a JSON Lines copy there that lists the photos which arrived. A second call fetches only the
    rest. URLs reach public addresses only, and the networks in `allow_network`. A `max_side` of 0 shrinks nothing.
    """
    folder = Path(out)
    policy = Policy(connections, per_host, timeout, allow_network=allow_network)
    copies = _copies(path_list(manifests), folder)
    reader = _Reader(folder)
    listed = {copy: list(reader.read(manifest)) for copy, manifest in copies.items()}
    wanted = [photo for photos in listed.values() for photo in photos]
    if not wanted:
        raise ViseError(f"There are no rows in {', '.join(map(str, copies.values()))}. Check the file.")
    with open_journal(folder) as journal:
        journal.claim([*copies, folder / MISSING_REPORT], replace=replace)
        fetcher = PhotoFetcher(folder, journal, policy, max_side=max_side, retry_gone=retry_gone)
        arrivals = Arrivals(folder, run_to_end(fetcher.fetch(urls_by_path(wanted))))
        arrivals.report(wanted)
        write_manifests({copy: arrivals.records(photos) for copy, photos in listed.items()})
    return Table(("node", *COUNTS), [(label, *counts) for label, counts in arrivals.counts(wanted).items()])


download = as_dataframe(download_table)


def _copies(manifests: Sequence[PathLike], folder: Path) -> dict[Path, Path]:
    """Each manifest, by the path of its copy."""
    copies: dict[Path, Path] = {}
    for manifest in map(Path, manifests):
        copy = folder / f"{manifest.stem}.jsonl"
        if manifest.resolve() in (copy.resolve(), (folder / MISSING_REPORT).resolve()):
            raise ViseError(f"The results would overwrite {manifest}. Choose another --out.")
        if copies.setdefault(copy, manifest) != manifest:
            raise ViseError(f"{copies[copy]} and {manifest} would both be copied to {copy}. Rename one.")
    return copies


class _Reader:
    """Reads manifests, and refuses rows whose path is unsafe or belongs to another photo."""

    def __init__(self, folder: Path) -> None:
        self._targets = Targets(folder)
        self._owners: dict[str, Wanted] = {}

    def read(self, manifest: Path) -> Iterator[Wanted]:
        # Counted first, since that many rows take gigabytes. A workbook has a lower limit of its own.
        if manifest.suffix.lower() != ".xlsx" and any(islice(read_lines(manifest), MAX_ROWS + 1, None)):
            raise ViseError(f"{manifest} is over the limit of {MAX_ROWS:,} rows. Download it in parts.")
        return (self._checked(_wanted(row)) for row in read_table(manifest, _COLUMNS, ["image_url"]))

    def _checked(self, photo: Wanted) -> Wanted:
        path = self._targets.relative_path(photo.path)
        if path is None:
            return photo._replace(refusal=Failure("unsafe path"))
        # macOS and Windows take names that differ only in case for the same file.
        owner = self._owners.setdefault(path.casefold(), photo._replace(path=path))
        content = photo.details.get("image_hash")
        if owner.url != photo.url and not (content and content == owner.details.get("image_hash")):
            return photo._replace(refusal=Failure("the path belongs to another URL"))
        return photo._replace(path=owner.path, url=owner.url)


def _wanted(row: Row) -> Wanted:
    url = str(row.cells.get("image_url", ""))
    path = str(row.cells.get("image_path") or path_named_after(url))
    return Wanted(path, url, row_labels(row), further_columns(row.cells), row.cells.get("split"))
