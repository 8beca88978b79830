"""Writes that happen whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vise_kg.errors import ViseError
from vise_kg.files.drafts import discard, draft_of
from vise_kg.files.locations import PathLike

_INCOMING = ".vise-kg-incoming"


@contextmanager
def atomic_file(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to. If the block succeeds, that file takes the place of `path`."""
    target = Path(path).resolve()
    if target.is_dir():
        raise ViseError(f"{path} is a folder. Give the name of a file.")
    with draft_of(target) as draft:
        yield draft
        _sync(draft)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
        _sync(target.parent)


def write_atomically(path: PathLike, content: str | bytes) -> None:
    with atomic_file(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def atomic_folder(path: PathLike) -> Iterator[Path]:
    """Yield an empty folder to fill. If the block succeeds, it takes the place of `path` and all that was in it."""
    target = Path(path).resolve()
    recover_folder(target)
    with draft_of(target) as draft:
        draft.mkdir()
        yield draft
        sync_folder(draft)
        # No portable call swaps two folders, so the old one steps aside to where `recover_folder` finds it.
        previous = _previous(target)
        discard(previous)
        if target.exists():
            target.rename(previous)
        draft.rename(target)
        _sync(target.parent)
        # The old one is deleted as a draft, so that half of it can never be taken for a folder to recover.
        if previous.exists():
            previous.rename(draft)


@contextmanager
def atomic_files(folder: Path) -> Iterator[Path]:
    """Yield a folder for files that must change together. They move into `folder`, where an empty one means none.

    Those who read them call `finish_files` first.
    """
    finish_files(folder)
    with atomic_folder(folder / _INCOMING) as draft:
        yield draft
    finish_files(folder)


def finish_files(folder: Path) -> None:
    """Move in the rest of the files of an `atomic_files` that was killed."""
    incoming = folder / _INCOMING
    if not incoming.is_dir():
        return
    with suppress(FileNotFoundError):  # Another process is doing the same.
        for file in sorted(incoming.iterdir()):
            if file.stat().st_size:
                file.replace(folder / file.name)
            else:
                (folder / file.name).unlink(missing_ok=True)
                file.unlink()
        _sync(folder)
        incoming.rmdir()


def recover_folder(path: Path) -> None:
    """Put back a folder whose replacement was killed between its two renames."""
    target = path.resolve()
    if not target.exists() and _previous(target).exists():
        _previous(target).rename(target)


def sync_folder(folder: Path) -> None:
    """Make sure that a folder's files would outlast a power cut."""
    for path in [*folder.rglob("*"), folder]:
        _sync(path)


def _previous(target: Path) -> Path:
    return target.with_name(f".{target.name}.previous")


def _sync(path: Path) -> None:
    if os.name == "nt" and path.is_dir():  # Windows cannot open a folder.
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
