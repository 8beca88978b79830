"""A head that knows some leaves by example photos, and the rest by their texts alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vise_kg.ontology.hierarchy import Floats
from vise_kg.scoring.decoding import log_sum_exp
from vise_kg.scoring.outputs import unit_length
from vise_kg.scoring.text_head import TextHead

# All chosen by cross-validation on training and validation photos, for SigLIP 2 base.
SHARPNESS = 1.8
TRAINED_VOTES, TRAINED_TEXT = 12.5, 0.5
RIVAL_VOTES, RIVAL_TEXT = 2.0, 0.8


def likeness(photos: Floats, examples: Floats) -> Floats:
    """[photos, examples]: a Gaussian kernel on features of unit length."""
    kernel: Floats = np.exp(SHARPNESS * (photos @ examples.T - 1))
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
        votes, own_text = likeness(unit_length(features), self.examples) @ self.votes, by_text[:, self.trained]
        trained = TRAINED_VOTES * votes + TRAINED_TEXT * own_text
        trained -= log_sum_exp(trained)[:, None]
        shares = np.exp(trained)
        to_beat = (shares * (RIVAL_VOTES * votes + RIVAL_TEXT * own_text)).sum(1, keepdims=True)
        untrained = by_text[:, ~self.trained] - to_beat - shares @ self.handicaps
        return np.hstack([trained, untrained])[:, self.order]
