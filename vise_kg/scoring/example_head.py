"""A head that knows some leaves by example photos, and the rest by their texts alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vise_kg.ontology.hierarchy import Floats
from vise_kg.scoring.decoding import log_sum_exp
from vise_kg.scoring.outputs import unit_length
from vise_kg.scoring.text_head import TextHead

_SHARPNESS = 1.8


def likeness(photos: Floats, examples: Floats, sharpness: float = _SHARPNESS) -> Floats:
    """[photos, examples]: a Gaussian kernel on features of unit length."""
    kernel: Floats = np.exp(sharpness * (photos @ examples.T - 1))
    return kernel


@dataclass(frozen=True)
class ExampleHead:
    """The leaves with photos compete by votes and texts. Those without then challenge the winner, by texts."""

    texts: TextHead
    trained: NDArray[np.bool_]
    """[leaves]: those that have photos."""
    examples: Floats
    """[examples, features], each of unit length."""
    votes: Floats
    """[examples, trained]: weighted by likeness, they sum to about 1 for a photo's own leaf, and 0 for the others."""
    handicaps: Floats
    """[trained, untrained]: by how much a challenger's text must lead."""
    # All chosen by cross-validation on training and validation photos, for SigLIP 2 base.
    sharpness: float = _SHARPNESS
    trained_votes: float = 12.5
    trained_text: float = 0.5
    rival_votes: float = 2.0
    rival_text: float = 0.8

    def __post_init__(self) -> None:
        trained, leaves = int(self.trained.sum()), len(self.texts.bias)
        if (self.votes.shape, self.handicaps.shape) != ((len(self.examples), trained), (trained, leaves - trained)):
            raise ValueError("the head's arrays do not fit each other")

    @cached_property
    def order(self) -> NDArray[np.intp]:
        """[leaves]: where each stands when the trained ones come first."""
        return np.argsort(np.argsort(~self.trained, kind="stable"))

    def leaf_logits(self, features: Floats) -> Floats:
        # In parts, since the likeness of a whole collection to every example would fill the memory.
        return np.concatenate([self._logits(part) for part in np.array_split(features, 1 + len(features) // 4096)])

    def event_scores(self, features: Floats) -> Floats:
        return self.texts.event_scores(features)

    def _logits(self, features: Floats) -> Floats:
        by_text = self.texts.leaf_logits(features)
        own_text = by_text[:, self.trained]
        votes = likeness(unit_length(features), self.examples, self.sharpness) @ self.votes
        trained = self.trained_votes * votes + self.trained_text * own_text
        trained -= log_sum_exp(trained)[:, None]
        shares = np.exp(trained)
        to_beat = (shares * (self.rival_votes * votes + self.rival_text * own_text)).sum(1, keepdims=True)
        untrained = by_text[:, ~self.trained] - to_beat - shares @ self.handicaps
        return np.hstack([trained, untrained])[:, self.order]
