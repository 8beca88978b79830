"""A whole model as one torch module, which is what an ONNX file is traced from.

ONNX cannot hold NumPy, so this follows `vise_kg.scoring` step by step. A test keeps the two equal.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vise_kg.models.backbone import Backbone
from vise_kg.scoring import text_head
from vise_kg.scoring.example_head import ExampleHead
from vise_kg.scoring.ontology_head import OntologyHead
from vise_kg.scoring.scorer import Scorer
from vise_kg.scoring.text_head import Prompts, TextHead


class PortableModel(nn.Module):
    def __init__(self, backbone: Backbone, scorer: Scorer) -> None:
        super().__init__()
        self.backbone, self.scorer = backbone, scorer

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """[batch, size, size, 3] bytes to the probabilities of leaves and nodes, and the event score."""
        head, features = self.scorer.head, self.backbone(pixels)
        if isinstance(head, ExampleHead):
            logits, event = _examples(head, features)
        elif isinstance(head, TextHead):
            logits, event = _text(head, features)
        else:
            assert isinstance(head, OntologyHead)
            logits, event = _ontology(head, features)
        leaves = (logits / self.scorer.temperature).softmax(1)
        return leaves, leaves @ torch.tensor(self.scorer.hierarchy.subgraphs), event


def _ontology(head: OntologyHead, features: Tensor) -> tuple[Tensor, Tensor]:
    unit = functional.normalize(features) if head.normalise else features
    nodes = functional.linear(unit, torch.tensor(head.weight), torch.tensor(head.bias)).sigmoid()
    own = nodes[:, torch.tensor(head.outputs.leaves)]
    cosine = functional.normalize(nodes * torch.tensor(head.outputs.weights)) @ torch.tensor(
        head.outputs.unit_subgraphs.T
    )
    scores = {"leaf": own, "cosine": cosine, "product": own * cosine}[head.decoding]
    logits = scores.clamp(min=1e-37).log() - (1.0001 - scores).log()
    threshold = -math.inf if head.event_threshold is None else head.event_threshold
    return logits, (logits.amax(1) - threshold).sigmoid()


def _text(head: TextHead, features: Tensor) -> tuple[Tensor, Tensor]:
    photos = functional.normalize(features)
    own = _similarity(head.leaves, photos)
    logits = text_head.LEAF_SCALE * own + functional.linear(photos, torch.tensor(head.weight), torch.tensor(head.bias))
    handicaps = ((head.everyday, 0), (head.other_events, text_head.OTHER_EVENT_HANDICAP))
    rivals = [
        text_head.EVENT_SCALE * _similarity(group, photos) - less for group, less in handicaps if len(group.starts)
    ]
    odds = (text_head.EVENT_SCALE * own).logsumexp(1) - math.log(own.shape[1]) - torch.cat(rivals, 1).logsumexp(1)
    return logits, (odds - head.event_margin).sigmoid()


def _examples(head: ExampleHead, features: Tensor) -> tuple[Tensor, Tensor]:
    by_text, event = _text(head.texts, features)
    own_text, other_text = (by_text[:, torch.tensor(np.flatnonzero(part))] for part in (head.trained, ~head.trained))
    cosines = functional.normalize(features) @ torch.tensor(head.examples.T)
    votes = (head.sharpness * (cosines - 1)).exp() @ torch.tensor(head.votes)
    trained = (head.trained_votes * votes + head.trained_text * own_text).log_softmax(1)
    rivals = head.rival_votes * votes + head.rival_text * own_text
    to_beat = (trained.exp() * rivals).sum(1, keepdim=True) + trained.exp() @ torch.tensor(head.handicaps)
    return torch.cat([trained, other_text - to_beat], 1)[:, torch.tensor(head.order)], event


def _similarity(prompts: Prompts, photos: Tensor) -> Tensor:
    sizes = np.diff([*prompts.starts, len(prompts.vectors)])
    # A row of sentences for each concept, filled up with its last one.
    sentences = prompts.starts[:, None] + np.minimum(np.arange(sizes.max()), sizes[:, None] - 1)
    nearest = (photos @ torch.tensor(prompts.vectors.T))[:, torch.tensor(sentences)].amax(2)
    return text_head.SHARE_OF_MEAN * (photos @ torch.tensor(prompts.means.T)) + (1 - text_head.SHARE_OF_MEAN) * nearest
