"""What a run has learnt so far, kept in its folder so that the next run goes on from there."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from vise_kg.dataset.records import check_is_free
from vise_kg.errors import ViseError

Value = TypeVar("Value")

JOURNAL_NAME = ".journal.sqlite"


class Journal:
    """Values by key. Each is written at once and whole, so a killed run loses only what it was working on."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, key: str, kind: type[Value]) -> Value | None:
        row = self._database.execute("SELECT value FROM notes WHERE key = ?", (key,)).fetchone()
        return msgspec.json.decode(row[0], type=kind) if row else None

    def put(self, key: str, value: object) -> None:
        self._database.execute("REPLACE INTO notes VALUES (?, ?)", (key, msgspec.json.encode(value)))

    def claim(self, files: Iterable[Path], *, replace: bool) -> None:
        """Take the right to write some files. It fails for one that is there, unless an earlier run wrote it."""
        for file in files:
            check_is_free(file, replace=replace or bool(self.get(f"wrote {file.name}", bool)))
            self.put(f"wrote {file.name}", True)


@contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    """Open a folder's journal, and keep other runs out of the folder meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / JOURNAL_NAME
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)) as database:
            # Exclusive first: only then does a write-ahead log work on a network drive.
            database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "BEGIN EXCLUSIVE; CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value BLOB); COMMIT;"
            )
            yield Journal(database)
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # The upper bits only say more.
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise ViseError(f"Cannot write {path}: {error}. Make room, and run the command again to resume.") from error
        if code == sqlite3.SQLITE_BUSY:
            raise ViseError(f"Another run is writing to {folder}. Wait for it, or choose another --out.") from error
        raise ViseError(f"Cannot use {path}: {error}. If it is damaged, delete it: saved photos are kept.") from error
