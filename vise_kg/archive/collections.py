"""Listing collections, and removing photos from them. Nothing else ever removes one."""

from collections.abc import Sequence

import pyoxigraph as ox

from vise_kg.archive.catalogue import Catalogue, open_catalogue
from vise_kg.archive.corrections import remove_correction
from vise_kg.archive.records import CORRECTIONS, Collection, Photo, remove_about, tags_graph
from vise_kg.archive.tags import remove_tags, tagged_ontologies
from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike
from vise_kg.kg.queries import View
from vise_kg.ontology.storage import write_collections
from vise_kg.table import Table, as_dataframe


def collection_table(*, store: PathLike | None = None) -> Table:
    """Each collection with its root, whether that can be reached, and its numbers of photos and of missing ones."""
    with open_catalogue(store) as catalogue:
        return Table.of(
            [
                {"name": collection.name, "root": str(collection.root), "online": collection.online}
                | next(View(catalogue.database, [collection.graph]).select("photos/count.rq"))
                for collection in catalogue.collections.values()
            ]
        )


collections = as_dataframe(collection_table)


def prune(names: str | Sequence[str] = (), *, whole: bool = False, store: PathLike | None = None) -> int:
    """Forget the photos that are marked missing, with their tags and corrections, and return their number.

    Without names it prunes every collection that can be reached. `whole` forgets the named collections altogether.
    No file is touched.
    """
    wanted = [names] if isinstance(names, str) else names
    if whole and not wanted:
        raise ViseError("--whole needs the name of a collection. See `vise-kg collections`.")
    with open_catalogue(store) as catalogue:
        chosen = [catalogue.named(name) for name in wanted]
        tags = list(map(tags_graph, tagged_ontologies(catalogue.database)))
        if whole:
            photos = [photo for collection in chosen for photo in catalogue.photos(collection)]
        else:
            reachable = [collection for collection in catalogue.collections.values() if collection.online]
            photos = [photo for collection in chosen or reachable for photo in _still_missing(catalogue, collection)]
    if whole and set(chosen) == set(catalogue.collections.values()):
        _forget_all([*catalogue.graphs, *tags, CORRECTIONS], store)
    elif photos or whole:
        with write_collections(store, without=[collection.graph for collection in chosen] if whole else []) as database:
            for ontology in tagged_ontologies(database):
                remove_tags(database, [photo.iri for photo in photos], ontology)
            for photo in photos:
                remove_correction(database, photo.iri)
                remove_about(database, ox.NamedNode(photo.iri), photo.collection.graph)
    return len(photos)


def _forget_all(graphs: list[ox.NamedNode], store: PathLike | None) -> None:
    """Whole graphs go much faster than their statements one by one."""
    with write_collections(store, without=graphs) as database:
        if Catalogue(database).collections or tagged_ontologies(database):
            raise ViseError("More photos were indexed meanwhile, so nothing was pruned. Run this again.")


def _still_missing(catalogue: Catalogue, collection: Collection) -> list[Photo]:
    if not collection.online:
        raise ViseError(
            f"{collection.root} has no photos now, so nothing was pruned. Mount its drive, "
            f"or forget all of {collection.name} with --whole."
        )
    rows = View(catalogue.database, [collection.graph]).select("photos/missing.rq")
    photos = [photo for row in rows if (photo := catalogue.photo(row["photo"]))]
    # A file that has come back since is spared, unless it is known to be another photo.
    return [photo for photo in photos if not photo.file.exists() or catalogue.at(photo.file) != photo]
