"""Heads that turn features into a logit for each node. They work in any training loop."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class NodeHead(nn.Module):
    """A linear classifier for each node. Subclasses say where the classifiers come from.

    Given `sample` features [photos, features], it scales its input to unit length and standardises it like them.
    """

    centre: Tensor
    spread: Tensor

    def __init__(self, features: int, sample: Tensor | None = None) -> None:
        super().__init__()
        self.normalise = sample is not None
        unit = None if sample is None else functional.normalize(sample)
        self.register_buffer("centre", torch.zeros(features) if unit is None else unit.mean(0))
        spread = torch.ones(()) if unit is None else unit.var(0, correction=0).mean().sqrt().clamp(min=1e-4)
        self.register_buffer("spread", spread)

    def classifiers(self) -> tuple[Tensor, Tensor]:
        """[outputs, features] weights and [outputs] biases."""
        raise NotImplementedError

    def forward(self, features: Tensor) -> Tensor:
        """[batch, features] to [batch, outputs] logits."""
        # Centring takes away most of a feature's size, and bf16 would leave little of the rest.
        with torch.autocast(features.device.type, enabled=False):
            unit = functional.normalize(features.float()) if self.normalise else features.float()
            return functional.linear((unit - self.centre) / self.spread, *self.classifiers())

    @torch.no_grad()
    def folded(self) -> tuple[Tensor, Tensor]:
        """The classifiers with the standardisation worked in."""
        weight, bias = self.classifiers()
        return weight / self.spread, bias - weight @ self.centre / self.spread


class LinearHead(NodeHead):
    """The paper's head. It starts by giving each node its `prior` [outputs], the share of photos that it holds for."""

    def __init__(self, features: int, prior: Tensor, sample: Tensor | None = None) -> None:
        super().__init__(features, sample)
        self.weight = nn.Parameter(torch.zeros(len(prior), features))
        self.bias = nn.Parameter(prior.logit(eps=1e-6))

    def classifiers(self) -> tuple[Tensor, Tensor]:
        return self.weight, self.bias
