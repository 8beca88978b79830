"""Dumping a whole store to one file, and restoring it."""

import gzip
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, cast

import pyoxigraph as ox

from vise_kg.errors import ViseError
from vise_kg.files.atomic import atomic_file
from vise_kg.files.locations import PathLike
from vise_kg.files.text import existing
from vise_kg.kg import graphs
from vise_kg.kg.store import FORMAT, Store, graph_names
from vise_kg.ontology.storage import keep_bundled_beside_collections, ontology_names

_FIRST_LINE = b"# vise-kg dump, store format "
_LAST_LINE = b"# end of the vise-kg dump"
_GRAPH_STEMS = (graphs.ONTOLOGY, graphs.EVENTS, graphs.DERIVED, graphs.COLLECTION)


def dump(file: PathLike, *, store: PathLike | None = None) -> Path:
    """Write the whole store as N-Quads, to a .nq or a .nq.gz file."""
    path = _dump_path(file)
    with Store(store).read() as database, atomic_file(path) as draft, ExitStack() as opened:
        if not graph_names(database, ""):
            raise ViseError("The store is empty, so there is nothing to dump.")
        stream: IO[bytes] = opened.enter_context(draft.open("wb"))
        if path.suffix.lower() == ".gz":  # With no name or time in it, one store gives one file.
            stream = cast(IO[bytes], opened.enter_context(gzip.GzipFile("", "wb", 3, stream, mtime=0)))
        stream.write(b"%s%d\n" % (_FIRST_LINE, FORMAT))
        database.dump(stream, ox.RdfFormat.N_QUADS)
        stream.write(_LAST_LINE + b"\n")
    return path


def restore(file: PathLike, *, replace: bool = False, store: PathLike | None = None) -> None:
    """Make the store exactly what a dump holds. It takes `replace` unless the store is new or empty."""
    path = existing(_dump_path(file))
    location = Store(store)
    old: list[Any] = []
    if replace and location.generation() is not None:
        with location.read() as database:
            old = list(database.named_graphs())
    with location.write(without=old) as database:
        if ontology_names(database) or graph_names(database, graphs.COLLECTION):
            raise ViseError(f"The store {location.path} is not empty. Add --replace, or choose another --store.")
        database.clear()
        database.bulk_extend(_dumped_quads(path))
        names = graph_names(database, "")
        in_no_graph = next(database.quads_for_pattern(None, None, None, ox.DefaultGraph()), None)
        if in_no_graph or not names or not all(name.startswith(_GRAPH_STEMS) for name in names):
            raise _not_a_dump(path)
        keep_bundled_beside_collections(database)


def _dump_path(file: PathLike) -> Path:
    if not str(file).lower().endswith((".nq", ".nq.gz")):
        raise ViseError(f"A dump is N-Quads, so its name must end in .nq or .nq.gz, unlike {file}.")
    return Path(file)


def _dumped_quads(path: Path) -> Iterator[ox.Quad]:
    from vise_kg.sources.rdf_files import cut_short, quad_blocks

    block, is_marked = None, False
    for number, block in enumerate(quad_blocks(path)):
        if number == 0 and (is_marked := block.lines.startswith(_FIRST_LINE)):
            _check_format(path, block.lines[len(_FIRST_LINE) : len(_FIRST_LINE) + 9].split())
        # Events go into the store leniently, so a dump of ours may hold an IRI that is not quite valid.
        yield from block.quads(lenient=is_marked)
    if block and is_marked and not block.lines.rstrip().endswith(_LAST_LINE):
        raise cut_short(path)


def _check_format(path: Path, words: list[bytes]) -> None:
    if words and words[0].isdigit() and int(words[0]) > FORMAT:
        raise ViseError(f"{path} has store format {int(words[0])}, and this vise-kg reads up to {FORMAT}. Upgrade it.")


def _not_a_dump(path: Path) -> ViseError:
    return ViseError(f"{path} is not the dump of a vise-kg store. To add other RDF, use `vise-kg load`.")
