"""The one value that crosses from the graph to the tensors."""

import hashlib
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from vise_kg.errors import ViseError
from vise_kg.kg.traversal import nearest_first
from vise_kg.ontology.names import Names
from vise_kg.ontology.node import Node

Floats: TypeAlias = NDArray[np.float32]
Weighting: TypeAlias = Literal["none", "distance", "centrality"]

MAX_SUBGRAPH_CELLS = 100_000_000  # 400 MB, of which a model keeps several copies


@dataclass(frozen=True)
class Hierarchy:
    """An ontology's event types in a fixed order, which is the order of every vector over nodes or leaves."""

    name: str
    nodes: tuple[Node, ...]

    @cached_property
    def leaves(self) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if node.leaf)

    @cached_property
    def index(self) -> dict[str, int]:
        """The position of each node, by ID."""
        return {node.id: position for position, node in enumerate(self.nodes)}

    @cached_property
    def leaf_positions(self) -> NDArray[np.intp]:
        """[leaves]: where each leaf stands among the nodes."""
        return np.flatnonzero([node.leaf for node in self.nodes])

    @cached_property
    def subgraphs(self) -> Floats:
        """[leaves, nodes]: each leaf's subgraph vector, 1 for itself and for its ancestors."""
        if len(self.leaves) * len(self.nodes) > MAX_SUBGRAPH_CELLS:
            raise ViseError(
                f"{self.name} has {len(self.leaves):,} leaves and {len(self.nodes):,} types, whose product is over a "
                f"model's limit of {MAX_SUBGRAPH_CELLS:,}. Cut it down with `build-ontology --source subset`."
            )
        matrix = np.zeros((len(self.leaves), len(self.nodes)), np.float32)
        for row, leaf in zip(matrix, self.leaves, strict=True):
            row[[self.index[node] for node in leaf.subgraph]] = 1
        matrix.flags.writeable = False
        return matrix

    @cached_property
    def children(self) -> dict[str, list[Node]]:
        children: dict[str, list[Node]] = {node.id: [] for node in self.nodes}
        for node in self.nodes:
            for parent in node.parents:
                children[parent].append(node)
        return children

    @cached_property
    def roots(self) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if not node.parents)

    @cached_property
    def names(self) -> Names:
        return Names(self.nodes)

    @cached_property
    def fingerprint(self) -> str:
        """A hash that changes with any type, edge or text."""
        return hashlib.sha256(msgspec.json.encode(self.nodes, order="sorted")).hexdigest()[:16]

    def __getitem__(self, node_id: str) -> Node:
        return self.nodes[self.index[node_id]]

    def __iter__(self) -> Iterator[Node]:
        return iter(self.nodes)

    def __repr__(self) -> str:
        return f"<Hierarchy {self.name}: {len(self.nodes)} nodes, {len(self.leaves)} leaves>"

    def find(self, name: str) -> Node:
        """The node with this ID, IRI, label or alias. Raises ViseError, with suggestions, if there is not just one."""
        return self.names.find(name)

    def weights(self, weighting: Weighting, *, leaf_weight: float = 1, reduced: bool = False) -> Floats:
        """[nodes]: each node's weight. With `reduced`, distances are those of the reduced graph."""

        def weight(node: Node) -> float:
            if weighting == "none":
                return 1
            if node.leaf:
                return leaf_weight
            if weighting == "centrality":
                return node.centrality
            return (node.distance_reduced or 0) if reduced else node.distance

        return np.array([weight(node) for node in self.nodes], np.float32)

    def ancestors(self, node_id: str) -> list[Node]:
        """A node and all above it, nearest first."""
        return [self[found] for found in nearest_first([node_id], lambda child: self[child].parents)]

    def descendants(self, node_id: str) -> list[Node]:
        """A node and all below it, nearest first."""
        below = nearest_first([node_id], lambda parent: (child.id for child in self.children[parent]))
        return [self[found] for found in below]

    def path(self, node_id: str, among: Container[str] | None = None) -> list[Node]:
        """One way from a root down to a node, for people to read. Each step up takes the narrowest of `among`."""
        path, allowed = {node_id: self[node_id]}, self.index if among is None else among
        while above := [node for node in self.ancestors(node_id) if node.id in allowed and node.id not in path]:
            node_id = min(above, key=lambda node: node.leaves).id
            path[node_id] = self[node_id]
        return list(path.values())[::-1]
