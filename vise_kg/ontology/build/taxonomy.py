"""Event types under their parents, and the few ways in which a build reshapes them. Cycles are allowed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from vise_kg.kg.traversal import reach

Types: TypeAlias = frozenset[str]
NOTHING: Types = frozenset()


@dataclass(frozen=True)
class Taxonomy:
    """Each type with its parents, all of which are types too."""

    parents: Mapping[str, Types]
    declared_leaves: Types = NOTHING
    """Types that are leaves whatever lies below them."""
    heirs: Mapping[str, Types] = field(default_factory=dict)
    """For each type that was removed, the types that took over its events."""
    _ancestors: dict[str, Types] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __contains__(self, node: object) -> bool:
        return node in self.parents

    @cached_property
    def children(self) -> Mapping[str, list[str]]:
        children: dict[str, list[str]] = defaultdict(list)
        for node, parents in self.parents.items():
            for parent in parents:
                children[parent].append(node)
        return children

    @cached_property
    def roots(self) -> Types:
        return frozenset(node for node, parents in self.parents.items() if not parents)

    @cached_property
    def leaves(self) -> Types:
        """The declared leaves, the types without children, and one member of each cycle with nothing below it."""
        leaves = {node for node in self.parents if node in self.declared_leaves or not self.children[node]}
        covered = set(reach(leaves, self.parents.__getitem__))
        # Of the rest, the type with the most ancestors is in a lowest cycle. Take its least connected member.
        rest = sorted(self.parents.keys() - covered, key=lambda n: (-len(self.above(n)), len(self.parents[n]), n))
        for node in rest:
            if node not in covered:
                leaves.add(node)
                covered |= self.above(node)
        return frozenset(leaves)

    def above(self, node: str) -> Types:
        """A type and all its ancestors."""
        if node not in self._ancestors:
            self._ancestors[node] = reach([node], self.parents.__getitem__)
        return self._ancestors[node]

    def below(self, nodes: Iterable[str], avoiding: Types = NOTHING) -> Types:
        """Some types and all their descendants, or those that can be reached without passing `avoiding`."""
        return reach(nodes, lambda node: (child for child in self.children[node] if child not in avoiding))

    def homes(self, node: str) -> Types:
        """The types under which the events of a present or removed type now lie."""
        return frozenset([node]) if node in self.parents else self.heirs.get(node, NOTHING)

    def cycles(self) -> list[list[str]]:
        """Each group of types that are all above one another."""
        looping = [n for n, parents in self.parents.items() if any(n in self.above(parent) for parent in parents)]
        groups: dict[Types, list[str]] = defaultdict(list)
        for node in sorted(looping):
            groups[self.above(node)].append(node)
        return list(groups.values())

    def under(self, roots: Collection[str]) -> "Taxonomy":
        """Only the types that reach a root. A root keeps its parents only where they lead to another root."""
        inside = self.below(roots)
        parents = {node: self.parents[node] & inside for node in inside}
        for root in roots:
            parents[root] = frozenset(parent for parent in parents[root] if root not in self.above(parent))
        return Taxonomy(parents, self.declared_leaves & inside)

    def only_above(self, nodes: Iterable[str]) -> "Taxonomy":
        """Only those of `nodes` that are types, and their ancestors."""
        kept = reach(filter(self.parents.__contains__, nodes), self.parents.__getitem__)
        return Taxonomy({node: self.parents[node] for node in kept}, self.declared_leaves & kept)

    def without(self, removed: Collection[str]) -> "Taxonomy":
        """Remove some types. Their children and their events pass to the nearest ancestors that remain."""
        gone = frozenset(removed)
        return self._replaced(
            {node: reach([node], lambda n: self.parents[n] if n in gone else ()) - gone for node in gone}
        )

    def with_leaves(self, leaves: Collection[str]) -> "Taxonomy":
        """Make some types leaves. All below them folds into them."""
        declared = Taxonomy(self.parents, self.declared_leaves.union(leaves), self.heirs)
        return declared.without(self.below(leaves).difference(leaves))

    def merged(self, members: Sequence[str], name: str) -> "Taxonomy":
        """Put one leaf in the place of several."""
        parents = NOTHING.union(*(self.parents[member] for member in members))
        joined = Taxonomy({**self.parents, name: parents}, self.declared_leaves | {name}, self.heirs)
        return joined._replaced(dict.fromkeys(members, frozenset([name])))

    def _replaced(self, heirs: Mapping[str, Types]) -> "Taxonomy":
        def now(nodes: Types) -> Types:
            return NOTHING.union(*(heirs.get(node, (node,)) for node in nodes))

        return Taxonomy(
            {node: now(parents) - {node} for node, parents in self.parents.items() if node not in heirs},
            self.declared_leaves.difference(heirs),
            {**{node: now(earlier) for node, earlier in self.heirs.items()}, **heirs},
        )
