"""Finding the photos in folders."""

import hashlib
import logging
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from vise_kg.files.locations import PathLike
from vise_kg.files.text import existing

log = logging.getLogger(__name__)

# Crawlers give pictures any extension, so list what is surely something else.
_CLUTTER = re.compile(
    r"""^\. | ^(thumbs\.db | @eadir | \#recycle | \$recycle\.bin | __macosx | system\ volume\ information)$
    | \.(lrdata | lrcat | photoslibrary | store | xmp | aae | pp3 | dop | thm | exv | cos | on1 | \w+_original
       | jsonl? | csv | tsv | txt | lst | md | xml | xlsx | pdf | ini | db | toml | ya?ml | zip | gz
       | docx? | xls | pptx? | od[tsp] | rtf | gpx | lnk
       | mp4 | mov | avi | mkv | m4v | m2?ts | 3gp | mpe?g | wmv | webm | mp3 | m4a | wav)$""",
    re.IGNORECASE | re.VERBOSE,
)


def is_clutter(name: str) -> bool:
    """Is this file or folder hidden, a sidecar, or something that a system or a photo manager left?"""
    return _CLUTTER.search(name) is not None


def find_images(paths: Iterable[PathLike]) -> Iterator[Path]:
    """The files named, and whatever may be a picture below the folders named, in a stable order."""
    for path in [existing(path) for path in paths]:
        if path.is_dir():
            yield from _walk(path, ())
        else:
            yield path


def content_hash(path: PathLike) -> str:
    """The hash by which caches and collections know a file."""
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:32]


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # A link back to a folder that it lies in.
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        log.warning("Skipped %s: %s", folder, error.strerror)
        return
    for entry in entries:
        if is_clutter(entry.name):
            continue
        if entry.is_dir():
            yield from _walk(folder / entry.name, (*above, real))
        elif entry.is_file() or not Path(entry).exists():  # A broken link is reported, but a pipe is never opened.
            yield folder / entry.name
