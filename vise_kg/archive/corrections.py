"""What people say that photos show. It is kept apart from models' tags, so that no indexing can undo it."""

import datetime
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyoxigraph as ox

from vise_kg.archive.catalogue import open_catalogue
from vise_kg.archive.records import CORRECTIONS, PHOTO, Photo, remove_about, storable
from vise_kg.archive.verdicts import NO_EVENT, Verdicts, read_verdicts
from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike, path_list
from vise_kg.files.results import save_table
from vise_kg.images.duplicates import group_hashes, perceptual_hash
from vise_kg.images.loader import UnreadableImageError
from vise_kg.kg.queries import View
from vise_kg.kg.terms import iri
from vise_kg.ontology.node import Node
from vise_kg.ontology.storage import write_collections
from vise_kg.table import Table

log = logging.getLogger(__name__)
_MANIFEST_FORMATS = (".csv", ".tsv", ".jsonl")


def correct(
    images: PathLike | Sequence[PathLike],
    types: str | Sequence[str] = (),
    *,
    no_event: bool = False,
    clear: bool = False,
    ontology: str | None = None,
    store: PathLike | None = None,
) -> None:
    """Say that indexed photos show these types, or `no_event`. This also confirms a tag. `clear` takes it back."""
    names = [types] if isinstance(types, str) else types
    if bool(names) + no_event + clear != 1:
        raise ViseError("Give exactly one of --type, --no-event and --clear.")
    with open_catalogue(store) as catalogue:
        photos = [catalogue.at(image) for image in path_list(images)]
        hierarchy = read_verdicts(catalogue, ontology).hierarchy
    save_corrections(dict.fromkeys(photos, None if clear else [hierarchy.find(name) for name in names]), store)
    log.info("%s %d correction(s). `vise-kg keywords` updates sidecars.", "Cleared" if clear else "Saved", len(photos))


def save_corrections(corrections: Mapping[Photo, Sequence[Node] | None], store: PathLike | None) -> None:
    """Replace these photos' corrections. An empty list of types means no event, and None no correction."""
    quads = [quad for photo, types in corrections.items() if types is not None for quad in _quads(photo, types)]
    with write_collections(store) as database:
        for photo in corrections:
            remove_correction(database, photo.iri)
        database.extend(quads)


def remove_correction(database: ox.Store, photo: str) -> None:
    remove_about(database, _correction_of(photo), CORRECTIONS)


def shows_another_picture(database: ox.Store, photo: Photo) -> bool:
    """Has a corrected photo's file been replaced by a picture that is not even a near copy of what was seen?"""
    for row in View(database, [CORRECTIONS]).select("photos/corrected-picture.rq", photo=ox.NamedNode(photo.iri)):
        with suppress(UnreadableImageError):
            hashes = bytes.fromhex(row["picture"]) + perceptual_hash(photo.file)
            return not group_hashes(np.frombuffer(hashes, np.uint64).reshape(2, -1))
    return False


def export_corrections(path: PathLike, *, ontology: str | None = None, store: PathLike | None = None) -> int:
    """Write the corrections as a manifest for `train --data`, and return the number of photos in it."""
    if Path(path).suffix.lower() not in _MANIFEST_FORMATS:
        raise ViseError(f"{path} must end in {', '.join(_MANIFEST_FORMATS)}, which chooses the manifest's format.")
    with open_catalogue(store) as catalogue:
        table = training_table(read_verdicts(catalogue, ontology))
    save_table(table, path)
    return len(list(table.rows))


def training_table(verdicts: Verdicts) -> Table:
    """A row for each photo that is confirmed as a leaf. Models learn nothing from a branch, or from no event."""
    rows = []
    for corrected, types in verdicts.corrections.items():
        photo, leaves = verdicts.catalogue.photo(corrected), [node for node in types if node.leaf]
        # A manifest is UTF-8, so it cannot name a file whose name is not.
        if photo and leaves and not photo.missing and storable(str(photo.file)) == str(photo.file):
            rows.append([str(photo.file), ";".join(n.id for n in leaves), "; ".join(n.label() for n in leaves)])
    if left_out := len(verdicts.corrections) - len(rows):
        log.warning("Left out %d corrections that name no leaf, or whose files are missing or oddly named.", left_out)
    if not rows:
        raise ViseError("No photo is confirmed as a leaf. Correct some in `vise-kg serve`, or with `vise-kg correct`.")
    return Table(["image_path", "leaf_wd_id", "leaf_wd_label"], sorted(rows))


def _correction_of(photo: str) -> ox.NamedNode:
    return ox.NamedNode(f"urn:vise-kg:correction:{photo.removeprefix(PHOTO)}")


def _quads(photo: Photo, types: Sequence[Node]) -> Iterator[ox.Quad]:
    now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
    statements: list[tuple[str, ox.NamedNode | ox.Literal]] = [
        ("rdf:type", iri("oa:Annotation")),
        ("rdf:type", iri("vk:Correction")),
        ("oa:motivatedBy", iri("oa:classifying")),
        ("oa:hasTarget", ox.NamedNode(photo.iri)),
        *(("oa:hasBody", body) for body in [ox.NamedNode(node.iri) for node in types] or [NO_EVENT]),
        ("dcterms:created", ox.Literal(now, datatype=iri("xsd:dateTime"))),
    ]
    with suppress(UnreadableImageError):  # A photo can be corrected while its drive is away.
        statements.append(("vk:pictureHash", ox.Literal(perceptual_hash(photo.file).hex())))
    return (ox.Quad(_correction_of(photo.iri), iri(predicate), value, CORRECTIONS) for predicate, value in statements)
