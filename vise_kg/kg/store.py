"""The store on disk: writes are all or nothing, and readers never wait.

    store.json       the format version, and the name of the current generation
    generations/G/   an Oxigraph database, never changed once it is named in store.json
    readers/G.*      one lock for each reader of G, which keeps G from being deleted
    write.lock       held by the one writer, who describes itself in writer.txt

A writer works on a hard-linked copy of the current generation, and commits by replacing store.json.
"""

import json
import os
import re
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import cast

import pyoxigraph as ox
from filelock import FileLock, Timeout

from vise_kg.errors import ViseError
from vise_kg.files.atomic import sync_folder, write_atomically
from vise_kg.files.drafts import discard, is_held, lease
from vise_kg.files.locations import PathLike
from vise_kg.kg.handle import Handle
from vise_kg.kg.queries import View

FORMAT = 1
WRITER_WAIT_SECONDS = 5.0
_OWN_FILES = {"store.json", "generations", "readers", "write.lock", "writer.txt"}
_RESTORE = "Restore a backup into a new --store."
# Oxigraph deletes a graph in one transaction, in memory.
_MAX_QUADS_TO_DELETE = 200_000


class Store:
    """The store in a folder: the one given, else `VISE_KG_STORE`, else `./vise-kg.store`."""

    def __init__(self, path: PathLike | None = None) -> None:
        from_user = path or os.environ.get("VISE_KG_STORE")
        self.path = Path(from_user or "vise-kg.store")
        self.is_default = not from_user
        self._generations = self.path / "generations"
        self._readers = self.path / "readers"

    def generation(self) -> str | None:
        """A name that changes with every write, or None where there is no store."""
        try:
            state = json.loads((self.path / "store.json").read_bytes())
            if state["format"] > FORMAT:
                raise ViseError(
                    f"The store {self.path} has format {state['format']}, and this vise-kg reads up to {FORMAT}. "
                    "Upgrade vise-kg."
                )
            if not re.fullmatch(r"\w{1,64}", state["generation"]):
                raise ValueError
            return str(state["generation"])
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise ViseError(f"{self.path / 'store.json'} is damaged. {_RESTORE}") from error

    @contextmanager
    def read(self) -> Iterator[ox.Store]:
        """The database as it is now, unaffected by later writes. Use its results inside the block."""
        while (generation := self.generation()) is not None:
            with lease(self._readers / f"{generation}.{uuid.uuid4().hex[:12]}"):
                # A writer may have deleted the generation before the lease was there to stop it.
                if self.generation() == generation:
                    yield self._open(generation)
                    return
        raise ViseError(f"There is no store at {self.path}. Check --store, or make one with `vise-kg build-ontology`.")

    @contextmanager
    def write(self, *, without: Sequence[ox.NamedNode] = (), wait: float = WRITER_WAIT_SECONDS) -> Iterator[ox.Store]:
        """A private copy of the database, less the graphs `without`. It becomes the store if the block succeeds.

        Bulk loading into it is safe. Another writer is waited for, for `wait` seconds.
        """
        with self._only_writer(wait):
            self._generations.mkdir(exist_ok=True)
            self._check_generation_exists()
            self._delete_unused()
            generation = uuid.uuid4().hex[:16]
            try:
                # Deleting the folder of an open database fails its compaction, which then sleeps for a second.
                with closing(Handle(self._copy(self._generations / f"{generation}-draft", without))) as database:
                    yield cast(ox.Store, database)
                    # A result that the caller still holds keeps the draft open. So publish a copy that never was.
                    database.flush()
                    database.backup(self._generations / generation)
                sync_folder(self._generations / generation)
                write_atomically(self.path / "store.json", json.dumps({"format": FORMAT, "generation": generation}))
            except OSError as error:
                if error.filename is None:
                    raise ViseError(f"Cannot write the store {self.path}: {error}. It is as it was.") from error
                raise
            finally:
                self._delete_unused()

    def _check_generation_exists(self) -> None:
        """Otherwise the database that is there would be deleted as unused."""
        if (generation := self.generation()) and not (self._generations / generation).is_dir():
            raise ViseError(
                f"The store {self.path} is damaged: store.json names {generation}, which is not in its generations. "
                "Copy the whole folder again, or restore a backup into a new --store."
            )

    def _open(self, generation: str) -> ox.Store:
        try:
            return ox.Store.read_only(str(self._generations / generation))
        except (OSError, RuntimeError) as error:
            raise ViseError(f"The store {self.path} is damaged ({error}). {_RESTORE}") from error

    def _copy(self, draft: Path, without: Sequence[ox.NamedNode]) -> ox.Store:
        if (generation := self.generation()) is None:
            return ox.Store(draft)
        current = self._open(generation)
        kept = [graph for graph in map(ox.NamedNode, graph_names(current, "")) if graph not in without]
        if _is_best_to_delete(current, without, kept):
            current.backup(draft)
            database = ox.Store(draft)
            for graph in without:
                database.remove_graph(graph)
            return database
        database = ox.Store(draft)
        for graph in kept:
            database.add_graph(graph)
        database.bulk_extend(chain.from_iterable(current.quads_for_pattern(None, None, None, graph) for graph in kept))
        return database

    @contextmanager
    def _only_writer(self, wait: float) -> Iterator[None]:
        if self.generation() is None and self.path.exists() and self._holds_other_things():
            raise ViseError(f"{self.path} exists and is not a store. Give --store a new or empty folder.")
        self.path.mkdir(parents=True, exist_ok=True)
        lock, writer = FileLock(self.path / "write.lock"), self.path / "writer.txt"
        try:
            lock.acquire(timeout=wait)
        except Timeout:
            holder = writer.read_text(encoding="utf-8") if writer.exists() else "another process"
            raise ViseError(f"The store {self.path} is being written by {holder}. Try again when it is done.") from None
        try:
            with suppress(OSError):  # The disk may be full of a killed writer's draft, which is yet to be deleted.
                writer.write_text(f"process {os.getpid()}, since {time.strftime('%H:%M:%S')}", encoding="utf-8")
            yield
        finally:
            lock.release()

    def _holds_other_things(self) -> bool:
        if not self.path.is_dir():
            return True
        names = {entry.name for entry in self.path.iterdir() if not entry.name.startswith(".")}
        # A first write that failed leaves only its own files.
        return bool(names) and not (names <= _OWN_FILES and names & {"write.lock", "writer.txt"})

    def _delete_unused(self) -> None:
        in_use = {self.generation()}
        for reader in self._readers.glob("*"):
            if is_held(reader):
                in_use.add(reader.stem)
            elif reader.stem != self.generation():  # On the current one, its reader may be only just starting.
                discard(reader)
        for folder in self._generations.iterdir():
            if folder.name not in in_use:
                discard(folder)


def _is_best_to_delete(database: ox.Store, unwanted: Sequence[ox.NamedNode], kept: Sequence[ox.NamedNode]) -> bool:
    """Or else to copy the rest? Either takes about the same time for a quad."""

    def size(graphs: Sequence[ox.NamedNode]) -> int:
        return int(next(View(database, list(graphs)).select("manage/size-if-small.rq"))["triples"])

    to_delete = size(unwanted)
    return not to_delete or to_delete <= min(_MAX_QUADS_TO_DELETE, size(kept))


def add_triples(database: ox.Store, graph: ox.NamedNode, triples: Iterable[ox.Triple]) -> None:
    """Bulk-load triples into one graph."""
    database.add_graph(graph)
    database.bulk_extend(ox.Quad(triple.subject, triple.predicate, triple.object, graph) for triple in triples)


def graph_names(database: ox.Store, stem: str) -> list[str]:
    """The rest of each graph's IRI that starts with `stem`, sorted."""
    return sorted(graph.value.removeprefix(stem) for graph in database.named_graphs() if graph.value.startswith(stem))
