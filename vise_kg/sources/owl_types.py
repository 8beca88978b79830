"""Making event types of the classes that someone added in an editor: each gets an ID, and some become leaves."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count
from urllib.parse import unquote

import pyoxigraph as ox

from vise_kg.kg.queries import View
from vise_kg.kg.terms import PREFIXES, WIKIDATA_ID, iri
from vise_kg.kg.traversal import reach
from vise_kg.sources.data import check_type_count

log = logging.getLogger(__name__)

Links = Mapping[str, set[str]]
# Classes such as owl:Thing and sem:Event belong to a vocabulary, and are never event types.
_VOCABULARIES = tuple(namespace for prefix, namespace in PREFIXES.items() if prefix not in ("wd", "type"))


def adopt_new_classes(view: View, candidates: str) -> int:
    """Make event types of the classes that the query `candidates` finds. Returns how many types there now are."""
    ids = {row["type"]: row["id"] for row in view.select("owl/ids.rq")}
    new = {row["class"] for row in view.select(candidates) if not row["class"].startswith(_VOCABULARIES)} - set(ids)
    classes = new | set(ids)
    check_type_count(len(classes))
    parents: dict[str, set[str]] = defaultdict(set)
    children: dict[str, set[str]] = defaultdict(set)
    for child, parent in ((row["child"], row["parent"]) for row in view.select("owl/edges.rq")):
        if child != parent and child in classes and parent in classes:
            parents[child].add(parent)
            children[parent].add(child)
    if ids:
        new -= _other_things(view, ids, {name: parents[name] | children[name] for name in classes})

    declared = {row["type"]: row["leaf"] for row in view.select("owl/declared-leaves.rq")}
    leaves = _new_leaves(new - set(declared), {name for name in declared if declared[name] is True}, parents, children)
    taken = set(ids.values())
    for name in sorted(new):
        _adopt(view.database, ox.NamedNode(name), _free_id(name, taken), leaf=name in leaves)
    if ids and new:
        log.info("New event types: %s.", _listed(new))
    return len(ids) + len(new)


def _other_things(view: View, types: Iterable[str], neighbours: Links) -> frozenset[str]:
    """Classes such as Venue: they lie apart from the event types, and axioms use them to describe something."""
    used = {row["class"] for row in view.select("owl/describing-classes.rq")}
    others = reach(used & neighbours.keys(), neighbours.__getitem__) - reach(types, neighbours.__getitem__)
    if others:
        log.info("Kept as classes, but not as event types, since none lies above or below them: %s.", _listed(others))
    return others


def _new_leaves(undecided: set[str], declared: set[str], parents: Links, children: Links) -> set[str]:
    """The classes without children, and one member of each cycle that would otherwise have no leaf."""
    leaves = {name for name in undecided if not children[name]}
    covered = set(reach(leaves | declared, parents.__getitem__))
    for name in sorted(undecided - covered):
        seen = set()
        while name not in seen and name not in covered and children[name]:
            seen.add(name)
            name = min(children[name])
        if name in seen and name in undecided:
            leaves.add(name)
            covered |= reach([name], parents.__getitem__)
        covered |= seen
    return leaves


def _adopt(database: ox.Store, subject: ox.NamedNode, node_id: str, *, leaf: bool) -> None:
    database.add(ox.Quad(subject, iri("rdf:type"), iri("owl:Class")))
    database.add(ox.Quad(subject, iri("vk:id"), ox.Literal(node_id)))
    if leaf:
        database.add(ox.Quad(subject, iri("vk:leaf"), ox.Literal(True)))
    if not any(database.quads_for_pattern(subject, iri("rdfs:label"), None)) and not WIKIDATA_ID.fullmatch(node_id):
        # Protégé adds no label by default, and zero-shot needs words.
        database.add(ox.Quad(subject, iri("rdfs:label"), ox.Literal(_words(subject.value), language="en")))


def _free_id(name: str, taken: set[str]) -> str:
    item = name.removeprefix(PREFIXES["wd"])
    stem = item if WIKIDATA_ID.fullmatch(item) else _words(name).replace(" ", "-")
    choices = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    taken.add(free := next(choice for choice in choices if choice not in taken))
    return free


def _words(name: str) -> str:
    """The end of an IRI as words: `…#KiteFestival` gives `kite festival`."""
    local = unquote(re.split(r"[#/:]", name.rstrip("#/"))[-1])
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", local))).lower() or "type"


def _listed(names: Iterable[str]) -> str:
    words = sorted(map(_words, names))
    return ", ".join(words[:10]) + (f" and {len(words) - 10:,} more" if len(words) > 10 else "")
