"""A database that can be closed. Oxigraph's own stays open for as long as anything refers to it."""

from collections.abc import Iterator
from typing import Any

import pyoxigraph as ox


class Handle:
    """Stands in for an `ox.Store`, and holds the only reference to it."""

    def __init__(self, database: ox.Store) -> None:
        self._database: ox.Store | None = database

    def close(self) -> None:
        self._database = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._open(), name)

    def __contains__(self, quad: ox.Quad) -> bool:
        return quad in self._open()

    def __iter__(self) -> Iterator[ox.Quad]:
        yield from self._open()

    def __len__(self) -> int:
        return len(self._open())

    def _open(self) -> ox.Store:
        if self._database is None:
            raise ValueError("The write has ended, and its database is closed.")
        return self._database
