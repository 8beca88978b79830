"""A cache of vectors, each known by what computed it and from what."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager

import numpy as np
from numpy.typing import NDArray

from vise_kg.errors import ViseError
from vise_kg.files.locations import cache_folder


def digest(*parts: object) -> str:
    """A short, stable key for some texts and numbers."""
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="backslashreplace")).hexdigest()[:32]


class VectorCache:
    """The vectors of one encoder. Several processes may share it."""

    def __init__(self, encoder_key: str) -> None:
        self._file = cache_folder("vectors") / f"{encoder_key}.sqlite"

    def get(self, keys: Iterable[str]) -> Iterator[tuple[str, NDArray[np.float32]]]:
        """The keys that are there, with their vectors."""
        with self._connect() as database:
            for key in keys:
                if row := database.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone():
                    yield key, np.frombuffer(row[0], "<f4")

    def put(self, vectors: Mapping[str, NDArray[np.float32]]) -> None:
        with self._connect() as database:
            rows = ((key, vector.astype("<f4").tobytes()) for key, vector in vectors.items())
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._file, timeout=300)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
                yield database
        except sqlite3.Error as error:
            raise ViseError(
                f"Cannot use the cache {self._file}: {error}. Make room if its disk is full. "
                f"Otherwise it is safe to delete."
            ) from error
