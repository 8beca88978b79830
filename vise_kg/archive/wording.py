"""Which keywords stand for an event type, and which types need a person's word first."""

import functools
import logging
import unicodedata
from collections.abc import Iterable

from vise_kg.archive.merging import Keywords
from vise_kg.archive.xmp import one_line
from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike
from vise_kg.files.tables import read_table
from vise_kg.kg.terms import WIKIDATA_ID
from vise_kg.ontology.borrowing import bundled_hierarchy, counterparts
from vise_kg.ontology.hierarchy import Hierarchy
from vise_kg.ontology.node import Node

log = logging.getLogger(__name__)
_COLUMNS = {"node": ("type", "event_type", "wikidata_id", "id", "label"), "term": ("keyword", "house_term")}


class Wording:
    """Keywords from an ontology's labels in some language, or else from a table of house terms."""

    def __init__(self, hierarchy: Hierarchy, *, root: str, lang: str, terms: PathLike | None) -> None:
        self._hierarchy = hierarchy
        self._lang = lang
        self._root = _levels(root)
        self._words = functools.cache(self._find_words)
        self._terms = None if terms is None else read_terms(terms, hierarchy)
        self.worth_writing = {node.id for node in hierarchy if _is_telling(node)} | set(self._terms or ())
        if not self._root:
            raise ViseError("The keyword root is empty. Give --root a name, such as Events.")
        if terms is None and lang != "en" and not any(_has_label(node, lang) for node in hierarchy):
            log.warning("The ontology %s has no labels in %r, so its own stand in. Check --lang.", hierarchy.name, lang)

    def keywords(self, types: Iterable[Node]) -> Keywords:
        worded = [found for found in (self._words(node.id) for node in types) if found[1]]
        return Keywords(
            flat=list(dict.fromkeys(word for _, words in worded for word in words)),
            paths=list(dict.fromkeys("|".join([*self._root, *words]) for _, words in worded)),
            terms={node.iri: words[-1] for node, words in worded},
        )

    def _find_words(self, node_id: str) -> tuple[Node, list[str]]:
        """The type that gets written for a type, and its keyword with those above it."""
        node = self._hierarchy[node_id]
        if self._terms is None:
            labels = (one_line(step.label(self._lang)).replace("|", "/") for step in self._path(node))
            return node, list(dict.fromkeys(filter(None, labels)))
        listed = next((above for above in self._hierarchy.ancestors(node.id) if above.id in self._terms), node)
        return listed, self._terms.get(listed.id, [])

    def _path(self, node: Node) -> list[Node]:
        """The way down to a type, by way of the narrowest types above it that are worth writing."""
        path = [node]
        while above := [
            step for step in self._hierarchy.ancestors(path[0].id) if step.id in self.worth_writing and step not in path
        ]:
            path.insert(0, min(above, key=lambda step: step.leaves))
        return path


def _has_label(node: Node, lang: str) -> bool:
    return lang in node.labels or node.label(lang) != node.label()


def _is_telling(node: Node) -> bool:
    """A root says nothing. Nor do many of Wikidata's branches, such as "athletic culture", so few of those count."""
    return node.leaf or bool(node.parents and (counterparts(node) or not WIKIDATA_ID.fullmatch(node.id)))


def read_terms(path: PathLike, hierarchy: Hierarchy) -> dict[str, list[str]]:
    """A table's house terms by node ID, each as its levels. A row without a term means no keyword."""
    terms: dict[str, list[str]] = {}
    for line, cells in read_table(path, _COLUMNS, ["node", "term"]):
        if "node" not in cells:
            raise ViseError(f"{path}, line {line}: the row has no event type. Add one, or delete the row.")
        try:
            node = hierarchy.find(str(cells["node"]))
        except ViseError as error:
            raise ViseError(f"{path}, line {line}: {error}") from error
        levels = _levels(str(cells.get("term", "")))
        if terms.setdefault(node.id, levels) != levels:
            raise ViseError(f"{path}, line {line}: {node.label()} already has another term. Keep one of the two rows.")
    if not any(terms.values()):
        raise ViseError(f"{path} has no terms. Add a row for each event type that should become a keyword.")
    return terms


def sensitive_types(hierarchy: Hierarchy) -> set[str]:
    """The IDs of the types that say something about the people shown.

    These are the ones that the ontology marks, those that the bundled one marks under the same IDs, all below either,
    and branches that have only such leaves.
    """
    borrowed = _at_or_below(bundled_hierarchy(), [node for node in bundled_hierarchy() if node.sensitive])
    marked = [node for node in hierarchy if node.sensitive or any(known.id in borrowed for known in counterparts(node))]
    below = _at_or_below(hierarchy, marked)
    harmless = {above for leaf in hierarchy.leaves if leaf.id not in below for above in leaf.subgraph}
    return below | {node.id for node in hierarchy if node.leaves and node.id not in harmless}


def _at_or_below(hierarchy: Hierarchy, nodes: list[Node]) -> set[str]:
    return {below.id for node in nodes for below in hierarchy.descendants(node.id)}


def _levels(term: str) -> list[str]:
    return [level for level in map(one_line, unicodedata.normalize("NFC", term).split("|")) if level]
