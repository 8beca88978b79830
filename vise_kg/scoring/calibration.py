"""Making scores mean what they say."""

import numpy as np

from vise_kg.ontology.hierarchy import Floats
from vise_kg.scoring.decoding import log_sum_exp
from vise_kg.scoring.metrics import Truth


def fit_temperature(logits: Floats, truth: Truth) -> float:
    """The divisor of [photos, leaves] logits under which the true leaves are most likely."""
    from scipy.optimize import minimize_scalar

    right = truth.leaves[truth.rows]
    # A few photos can all be right by luck, and would then call for total certainty. So assume one more was wrong.
    doubt = 1 / (len(logits) + 2)

    def loss(log_temperature: float) -> float:
        scaled = logits / np.exp(log_temperature)
        total = log_sum_exp(scaled)
        true = log_sum_exp(np.where(right, scaled, -1e30))
        other = log_sum_exp(np.where(right, -1e30, scaled)) if not right.all(1).any() else true
        return float((total - (1 - doubt) * true - doubt * other).mean())

    return float(np.exp(minimize_scalar(loss, bounds=(-4, 4), method="bounded").x))
