"""Heads that recognise an event type by the sentences that describe it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from vise_kg.ontology.hierarchy import Floats
from vise_kg.scoring.decoding import log_sum_exp, sigmoid
from vise_kg.scoring.outputs import unit_length

# All chosen on validation photos, for SigLIP 2 base.
SHARE_OF_MEAN = 0.5
LEAF_SCALE = 100.0
EVENT_SCALE = 60.0
OTHER_EVENT_HANDICAP = 2.8
EVENT_MARGIN = -4.42
UNRIVALLED_EVENT_MARGIN = -4.25
"""For an ontology that leaves no other events as rivals, under which all odds run higher."""
_EVENTS_TAKEN_FOR_NONE = 0.04


@dataclass(frozen=True)
class Prompts:
    """The embedded sentences of some concepts."""

    vectors: Floats
    """[sentences, features], each of unit length, concept by concept."""
    starts: NDArray[np.intp]
    """[concepts]: the first sentence of each."""

    @classmethod
    def of(cls, concepts: Sequence[Floats], features: int) -> Self:
        sizes = [len(sentences) for sentences in concepts]
        return cls(np.concatenate([np.zeros((0, features), np.float32), *concepts]), np.cumsum([0, *sizes])[:-1])

    @cached_property
    def means(self) -> Floats:
        """[concepts, features]"""
        return unit_length(np.add.reduceat(self.vectors, self.starts))

    def similarity(self, photos: Floats) -> Floats:
        """[photos, concepts]. The mean sentence is the steadier guide, and the nearest one catches unusual kinds."""
        if not len(self.starts):
            return np.zeros((len(photos), 0), np.float32)
        nearest = np.maximum.reduceat(photos @ self.vectors.T, self.starts, axis=1)
        return np.asarray(SHARE_OF_MEAN * (photos @ self.means.T) + (1 - SHARE_OF_MEAN) * nearest, np.float32)


@dataclass(frozen=True)
class TextHead:
    """A photo shows an event if the leaves fit it better than everyday scenes and other events do."""

    leaves: Prompts
    everyday: Prompts
    other_events: Prompts
    weight: Floats
    """[leaves, features]: a correction of the texts' logits. Only models of format 1 have one that is not zero."""
    bias: Floats
    event_margin: float = EVENT_MARGIN

    def leaf_logits(self, features: Floats) -> Floats:
        photos = unit_length(features)
        logits: Floats = LEAF_SCALE * self.leaves.similarity(photos) + photos @ self.weight.T + self.bias
        return logits

    def event_scores(self, features: Floats) -> Floats:
        return sigmoid(self._event_odds(features) - self.event_margin)

    def accepting(self, events: Floats) -> Self:
        """This head, with a margin low enough for nearly all of these photos, however poor their labels' texts are."""
        return replace(
            self,
            event_margin=min(self.event_margin, float(np.quantile(self._event_odds(events), _EVENTS_TAKEN_FOR_NONE))),
        )

    def _event_odds(self, features: Floats) -> Floats:
        photos = unit_length(features)
        own, everyday, others = (
            EVENT_SCALE * prompts.similarity(photos) for prompts in (self.leaves, self.everyday, self.other_events)
        )
        # A mean over the leaves, so that one margin serves small and large ontologies.
        rivals = np.hstack([everyday, others - OTHER_EVENT_HANDICAP])
        return log_sum_exp(own - math.log(own.shape[1])) - log_sum_exp(rivals)
