"""The losses of the VisE paper (sections 4.1 and 4.2). They work in any training loop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

import torch
from torch import Tensor, nn
from torch.nn import functional

from vise_kg.ontology.hierarchy import Hierarchy
from vise_kg.scoring.metrics import Truth
from vise_kg.scoring.outputs import Outputs

OntologyTerm: TypeAlias = Literal["cosine", "cross-entropy", "none"]


@dataclass(frozen=True)
class Targets:
    """What a batch of outputs should be."""

    values: Tensor
    """[batch, outputs]: the subgraph vectors."""
    known: Tensor
    """[batch, outputs]: 0 where the labels leave a node open, as below a label that names a branch, and else 1."""
    weights: Tensor
    """[outputs]"""
    leaves: Tensor
    """[leaves]: where the leaves stand among the outputs."""

    @classmethod
    def of(cls, hierarchy: Hierarchy, outputs: Outputs, labels: Sequence[tuple[str, ...]]) -> Self:
        """A row for each photo, from the IDs of its labels."""
        truth = Truth.of(hierarchy, labels)
        sure, possible = (bound[:, outputs.positions][truth.rows] for bound in (truth.sure, truth.possible))
        values, known = (torch.tensor(array, dtype=torch.float32) for array in (sure, sure | ~possible))
        return cls(values, known, torch.tensor(outputs.weights), torch.tensor(outputs.leaves))

    @property
    def allowed_leaves(self) -> Tensor:
        """[batch, leaves]: those that hold, or may."""
        return (self.values + 1 - self.known)[:, self.leaves] > 0

    def __getitem__(self, rows: Tensor | slice) -> Self:
        return replace(self, values=self.values[rows], known=self.known[rows])

    def to(self, device: torch.device) -> Self:
        return type(self)(*(part.to(device) for part in (self.values, self.known, self.weights, self.leaves)))


Loss: TypeAlias = Callable[[Tensor, Targets], Tensor]
"""From [batch, outputs] logits and their targets to the mean loss of the batch."""


def leaf_loss(logits: Tensor, targets: Targets) -> Tensor:
    """[batch]: binary cross-entropy, summed over the leaves (equation 1)."""
    return _cross_entropies(logits, targets)[:, targets.leaves].sum(1)


def cross_entropy_loss(logits: Tensor, targets: Targets) -> Tensor:
    """[batch]: binary cross-entropy, weighted and summed over all outputs (equation 2)."""
    return _cross_entropies(logits, targets) @ targets.weights


def cosine_loss(logits: Tensor, targets: Targets) -> Tensor:
    """[batch]: the cosine distance of the weighted probabilities from the weighted subgraph vector (equation 3)."""
    return 1 - functional.cosine_similarity(
        logits.sigmoid() * targets.known * targets.weights, targets.values * targets.weights
    )


class OntologyLoss(nn.Module):
    """The leaf loss, an ontology loss, or their sum. The default is the paper's best."""

    def __init__(self, *, leaf: bool = True, ontology: OntologyTerm = "cosine") -> None:
        super().__init__()
        ontology_terms = {"cosine": [cosine_loss], "cross-entropy": [cross_entropy_loss], "none": []}
        self.terms = [leaf_loss] * leaf + ontology_terms[ontology]

    def forward(self, logits: Tensor, targets: Targets) -> Tensor:
        return torch.stack([term(logits, targets) for term in self.terms]).sum(0).mean()


def _cross_entropies(logits: Tensor, targets: Targets) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets.values, targets.known, reduction="none")
