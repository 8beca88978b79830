"""From features to probabilities for every node, and from those to one answer."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from vise_kg.errors import ViseError
from vise_kg.ontology.hierarchy import Floats, Hierarchy
from vise_kg.ontology.node import Node
from vise_kg.parallel import one_blas_thread
from vise_kg.scoring.decoding import softmax

DEFAULT_CONFIDENCE = 0.7


class Head(Protocol):
    def leaf_logits(self, features: Floats) -> Floats:
        """[photos, features] to [photos, leaves]."""

    def event_scores(self, features: Floats) -> Floats:
        """[photos], from 0 to 1. Below one half, a photo shows none of the ontology's events."""


class Scores(NamedTuple):
    """Probabilities hold given that the photo shows one of the ontology's events, which `event` judges."""

    leaves: Floats
    """[photos, leaves], summing to 1."""
    nodes: Floats
    """[photos, nodes]: the sum over each node's leaves, so no child exceeds a parent."""
    event: Floats
    """[photos]"""


@dataclass(frozen=True)
class Scorer:
    hierarchy: Hierarchy
    head: Head
    answerable: frozenset[str]
    """The IDs of the nodes that an answer may back off to."""
    temperature: float = 1.0

    @one_blas_thread()
    def score(self, features: Floats) -> Scores:
        leaves = softmax(self.head.leaf_logits(features) / self.temperature)
        # Multiples of 2^-24 add up exactly in any order, so rounding cannot lift a child above its parent.
        leaves = (np.floor(leaves * (2**24 - 64)) / 2**24).astype(np.float32)
        return Scores(leaves, np.minimum(leaves @ self.hierarchy.subgraphs, 1), self.head.event_scores(features))

    def answers(self, scores: Scores, confidence: float = DEFAULT_CONFIDENCE) -> list[Node | None]:
        """For each photo, the most specific type that reaches the confidence, or None for no event."""
        check_confidence(confidence)
        positions, breadth = self._candidates
        probabilities = scores.nodes[:, positions]
        reaches = probabilities >= min(confidence, 0.999)
        # Of equally narrow types the likelier wins, and of those the first, which is the nearest to its leaves.
        best = np.where(reaches, breadth - probabilities.astype(float) / 2, np.inf).argmin(1)
        return [
            self.hierarchy.nodes[positions[choice]] if scores.event[row] >= 0.5 and reaches[row, choice] else None
            for row, choice in enumerate(best)
        ]

    @cached_property
    def _candidates(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        nodes = sorted((self.hierarchy[node] for node in self.answerable), key=lambda node: (-node.distance, node.id))
        return np.array([self.hierarchy.index[node.id] for node in nodes]), np.array([node.leaves for node in nodes])


def check_confidence(confidence: float) -> None:
    if not 0 <= confidence <= 1:
        raise ViseError(f"The confidence is a probability from 0 to 1, such as 0.9, not {confidence}.")
