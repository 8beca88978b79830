"""Fitting a head of example photos. It is kernel ridge regression, which has a closed form and needs no loop."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from vise_kg.ontology.hierarchy import Floats, Hierarchy
from vise_kg.scoring.decoding import softmax
from vise_kg.scoring.example_head import ExampleHead, likeness
from vise_kg.scoring.metrics import Truth
from vise_kg.scoring.outputs import unit_length
from vise_kg.scoring.text_head import TextHead

MAX_EXAMPLES = 4096
"""All photos take part in the fit, but the head keeps no more than these."""
_PART = 4096
# Chosen with the constants of the head.
_RIDGE = 0.2
_BASE_HANDICAP = 3.1
_DOUBT, _FEW_PHOTOS = 2.8, 5
_PER_SPREAD, _PER_CLAIM = 1.4, 0.85
_LEAST_CLAIM = 0.005
_PRIOR_SPREAD, _PRIOR_PHOTOS = 3, 3


def fit_example_head(
    texts: TextHead, hierarchy: Hierarchy, labels: Sequence[tuple[str, ...]], features: Floats, bonus: float = 0
) -> ExampleHead | TextHead:
    """`bonus` favours the leaves without photos. If no label names a leaf, there is nothing to add to the texts."""
    parts = np.array_split(np.arange(len(labels)), 1 + len(labels) // _PART)
    texts, truth = texts.accepting(features[:: len(parts)]), Truth.of(hierarchy, labels)
    named = truth.sure[:, hierarchy.leaf_positions] & truth.leaves
    trained = named.sum(0) > 0
    if not trained.any():
        return texts
    by_text = np.concatenate([texts.leaf_logits(features[part]) for part in parts])
    allowed = truth.leaves[truth.rows]
    # A label that names a branch is shared out among its leaves by their texts.
    targets = np.maximum(softmax(np.where(allowed, by_text, -1e30)), named[truth.rows])[:, trained]
    examples = unit_length(features[_balanced_sample(labels)])
    votes = _votes(examples, features, targets, parts)
    return ExampleHead(texts, trained, examples, votes, _handicaps(by_text, allowed, targets, trained) - bonus)


def _balanced_sample(labels: Sequence[tuple[str, ...]]) -> NDArray[np.intp]:
    """Each label's first photo, then each one's second, and so on."""
    seen: Counter[tuple[str, ...]] = Counter()
    turns = []
    for label in labels:
        seen[label] += 1
        turns.append(seen[label])
    return np.argsort(turns, kind="stable")[:MAX_EXAMPLES]


def _votes(examples: Floats, features: Floats, targets: Floats, parts: list[NDArray[np.intp]]) -> Floats:
    """The Nyström method, which is exact where every photo is an example."""
    identity = np.eye(len(examples), dtype=np.float32)
    # Copies of a photo would make the kernel singular.
    root = linalg.cholesky(likeness(examples, examples) + 0.01 * identity, lower=True)
    gram, moments = _RIDGE * identity, np.zeros((len(examples), targets.shape[1]), np.float32)
    for part in parts:
        mapped = linalg.solve_triangular(root, likeness(unit_length(features[part]), examples).T, lower=True)
        gram += mapped @ mapped.T
        moments += mapped @ targets[part]
    votes: Floats = linalg.solve_triangular(root.T, linalg.cho_solve(linalg.cho_factor(gram), moments))
    return votes


def _handicaps(by_text: Floats, allowed: NDArray[np.bool_], targets: Floats, trained: NDArray[np.bool_]) -> Floats:
    """[trained, untrained]: how far each challenger's text misleads on the photos of each trained leaf."""
    own, rivals, photos = by_text[:, trained], by_text[:, ~trained], targets.sum(0)[:, None]
    own_mean, rival_mean = (targets * own).sum(0)[:, None] / photos, targets.T @ rivals / photos
    lead = rival_mean - own_mean
    squares = targets.T @ rivals**2 - 2 * (targets * own).T @ rivals + (targets * own**2).sum(0)[:, None]
    scatter = np.maximum(squares - photos * lead**2, 0) + _PRIOR_PHOTOS * _PRIOR_SPREAD**2
    spread = np.sqrt(scatter / (photos + _PRIOR_PHOTOS))
    # The photos that a challenger's text wrongly claims, in units of a mean class.
    claims = (softmax(by_text) * ~allowed)[:, ~trained].sum(0) / photos.mean()
    usual = _BASE_HANDICAP + _PER_SPREAD * spread + _PER_CLAIM * np.log(claims + _LEAST_CLAIM)
    # A few photos cannot show which texts mislead.
    doubt = _DOUBT * np.minimum(_FEW_PHOTOS / photos, 1)
    # A leaf whose own text says nothing, such as "day two", trails on all its photos, and must still win them.
    return np.asarray(usual + doubt + np.maximum(lead, 0), np.float32)
