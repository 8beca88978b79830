"""`sed import`."""

import logging
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace as replaced

from vise_kg.errors import ViseError, suggest
from vise_kg.files.dates import DateOrder
from vise_kg.files.locations import PathLike, path_list
from vise_kg.kg.store import Store
from vise_kg.ontology.nodes import load_hierarchy
from vise_kg.ontology.storage import BUNDLED, write_collections
from vise_kg.sed.posts.classes import ClassNames, event_types, sed_classes
from vise_kg.sed.posts.graph import Collection, add_collection, posts_graph, predictions_graph
from vise_kg.sed.posts.joining import join_files
from vise_kg.sed.posts.loading import collection_names, load_collection
from vise_kg.sed.posts.post import NON_EVENT, Post

log = logging.getLogger(__name__)

_POST_AND_USER = re.compile(r"\d+_\d+")


def import_posts(
    files: PathLike | Sequence[PathLike],
    name: str,
    *,
    photos: PathLike | None = None,
    ontology: str | None = None,
    non_event: str | None = None,
    date_order: DateOrder | None = None,
    replace: bool = False,
    store: PathLike | None = None,
) -> dict[str, Any]:
    """Join files by ID and store their posts, all or nothing. Returns counts of what the collection then holds.

    Posts already under this name stay, and take on what the files say of them, unless `replace` starts afresh.
    `photos` is a folder of files named after the IDs. `non_event` is the files' name for the class of no event.
    Classes are linked to the types of `ontology`, by default the bundled one. Earlier links stay unless it is given.
    """
    graph, generation = posts_graph(name), Store(store).generation()
    stored = _stored(name, store)
    kept = Collection(name, [], {}) if replace else stored
    given = join_files(map(Path, path_list(files)), ClassNames(_classes(kept.posts), non_event), date_order)
    posts = _with_users(_with_photos(_merged(kept.posts, given), photos))
    _warn_of_slips(posts, non_event)
    new_classes = set(_classes(posts)) - (set() if ontology else set(_classes(kept.posts)))
    types = {label: kept.types[label] for label in set(_classes(posts)) - new_classes if label in kept.types}
    types |= event_types(sorted(new_classes), load_hierarchy(ontology or BUNDLED, store=store))
    collection = Collection(name, posts, types)
    if collection != stored:
        with write_collections(store, without=[graph, predictions_graph(name)] if replace else [graph]) as database:
            if Store(store).generation() != generation and _stored(name, store) != stored:
                raise ViseError(f"Another import changed the posts {name!r} meanwhile. Run this one again.")
            add_collection(database, collection)
    if own := sorted(new_classes - types.keys() - sed_classes().keys()):
        log.info("Classes of their own, with no event type of that name: %s.", ", ".join(map(repr, own)))
    return _summary(collection, stored)


def _stored(name: str, store: PathLike | None) -> Collection:
    return load_collection(name, store=store) if name in collection_names(store) else Collection(name, [], {})


def _classes(posts: Sequence[Post]) -> Counter[str]:
    return Counter(post.label for post in posts if post.label)


def _merged(stored: Sequence[Post], given: Sequence[Post]) -> list[Post]:
    posts = {post.id: post for post in stored}
    for post in given:
        posts[post.id] = posts[post.id].updated(post) if post.id in posts else post
    return [posts[key] for key in sorted(posts)]


def _with_users(posts: list[Post]) -> list[Post]:
    """Instagram's IDs, and so SED's, read `<post>_<user>`."""
    if not all(_POST_AND_USER.fullmatch(post.id) for post in posts):
        return posts
    return [post if post.user else replaced(post, user=post.id.partition("_")[2]) for post in posts]


def _with_photos(posts: list[Post], folder: PathLike | None) -> list[Post]:
    if folder is not None:
        from vise_kg.images.finding import find_images

        found = {file.stem: os.path.normpath(file.absolute()) for file in find_images([folder])}
        if not any(post.id in found for post in posts):
            raise ViseError(
                f"No photo in {folder} is named after a post, as {posts[0].id}.jpg would be. Check --photos."
            )
        posts = [replaced(post, photo=found[post.id]) if post.id in found else post for post in posts]
    if missing := [post.photo for post in posts if post.photo and not Path(post.photo).is_file()]:
        log.warning("%d photos are not where the files say, such as %s.", len(missing), missing[0])
    return posts


def _warn_of_slips(posts: Sequence[Post], non_event: str | None) -> None:
    if bare := [post.id for post in posts if post == Post(post.id)]:
        log.warning("%d posts have nothing but an ID, such as %r.", len(bare), bare[0])
    if non_event and NON_EVENT not in (classes := _classes(posts)):
        log.warning("No post has the class %r that --non-event names.%s", non_event, suggest(non_event, classes))


def _summary(collection: Collection, before: Collection) -> dict[str, Any]:
    posts, earlier = collection.posts, {post.id: post for post in before.posts}
    return {
        "name": collection.name,
        "posts": len(posts),
        "added": sum(post.id not in earlier for post in posts),
        "changed": sum(earlier.get(post.id, post) != post for post in posts),
        "labelled": _classes(posts).total(),
        "tags": sum(len(post.tags) for post in posts),
        "photos": sum(post.photo is not None for post in posts),
        "classes": [
            {"class": label, "posts": count, "event_type": collection.types.get(label)}
            for label, count in sorted(_classes(posts).items())
        ],
    }
