"""The two stages of training: the head on frozen features, and then the whole network."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from vise_kg import workers
from vise_kg.files.hub import pretrained_folder
from vise_kg.images.labelled import Photo
from vise_kg.images.loader import UnreadableImageError, load_image
from vise_kg.inference.labelled import check_some_readable
from vise_kg.inference.texts import text_features
from vise_kg.models.backbone import Backbone
from vise_kg.models.devices import has_bf16
from vise_kg.models.heads import LinearHead, NodeHead
from vise_kg.models.pretrained import Pretrained
from vise_kg.ontology.hierarchy import Floats
from vise_kg.ontology.prompts import description
from vise_kg.parallel import map_ahead
from vise_kg.progress import progress
from vise_kg.scoring.ontology_head import OntologyHead
from vise_kg.training.checkpoint import Checkpoint
from vise_kg.training.examples import Examples, FeatureInputs, PhotoInputs
from vise_kg.training.loop import Loop
from vise_kg.training.run import Run

log = logging.getLogger(__name__)
History: TypeAlias = list[dict[str, float]]
Encoded: TypeAlias = tuple[Sequence[Photo], Floats]
_MAX_SAMPLE = 20_000


def train_head(
    run: Run, train: Encoded, val: Encoded | None, checkpoint: Checkpoint | None
) -> tuple[NodeHead, History]:
    examples = run.examples(train[0], FeatureInputs(train[1]))
    sample = _sample(train[1])
    head = _new_head(run, sample.shape[1], examples, sample)
    loop = Loop(head, run.loss, run.recipe.frozen, run.device, run.recipe.seed)
    return head, loop.fit(examples, run.examples(val[0], FeatureInputs(val[1])) if val else None, checkpoint)


def finetune(
    run: Run, start: Pretrained, head: NodeHead | None, checkpoint: Checkpoint, folder: Path
) -> tuple[Pretrained, NodeHead, History]:
    """Train backbone and head together on photos that are all readable, and write the backbone to a folder."""
    schedule, seed = run.recipe.finetune, run.recipe.seed
    crops = start.preprocessing_at(schedule.size)
    train = run.examples(run.train, PhotoInputs([photo.path for photo in run.train], crops, schedule.min_area, seed))
    val_inputs = PhotoInputs([photo.path for photo in run.val], start.preprocessing)
    val = run.examples(run.val, val_inputs) if run.val else None

    backbone = Backbone(start)
    backbone.freeze(before=schedule.first_trained, batch_norm=schedule.freeze_batch_norm)
    if head is None:
        with torch.no_grad():
            features = backbone(torch.zeros((1, crops.size, crops.size, 3), dtype=torch.uint8)).shape[1]
        head = _new_head(run, features, train, None)
    network = nn.Sequential(backbone.to(memory_format=torch.channels_last), head)
    if schedule.compile:
        network.compile()
    torch.backends.cudnn.benchmark = True
    bf16 = schedule.mixed_precision and has_bf16(run.device)
    lr_factors = dict.fromkeys(head.parameters(), schedule.head_lr_factor)
    history = Loop(network, run.loss, schedule, run.device, seed, bf16, lr_factors).fit(train, val, checkpoint)
    backbone.save(folder)
    return replace(start, folder=folder), head, history


def exported(head: NodeHead, run: Run) -> OntologyHead:
    weight, bias = (tensor.numpy() for tensor in head.folded())
    return OntologyHead(weight, bias, run.outputs, run.recipe.head.decoding, head.normalise)


def _sample(features: Floats) -> Tensor:
    return torch.from_numpy(features[:: 1 + len(features) // _MAX_SAMPLE])


def _new_head(run: Run, features: int, examples: Examples, sample: Tensor | None) -> NodeHead:
    torch.manual_seed(run.recipe.seed)
    if run.recipe.head.kind != "gcn":
        photos = torch.from_numpy(np.bincount(examples.target_rows)).float()
        # A hundredth of a photo each way, so that no node starts out certain.
        return LinearHead(features, (photos @ examples.targets.values + 0.01) / (len(examples) + 0.02), sample)
    from vise_kg.models.gcn import GcnHead, edge_index

    labels = text_features([description(node) for node in run.graph], pretrained_folder(run.recipe.head.label_model))
    edges = edge_index(run.graph)[:, : 0 if run.recipe.head.graph == "identity" else None]
    return GcnHead(features, torch.from_numpy(labels), edges, torch.tensor(run.outputs.positions), sample)


def readable_photos(photos: Sequence[Photo]) -> list[Photo]:
    """Try each photo first, so that a bad one can neither stop a long run nor be stood in for."""

    def is_readable(photo: Photo) -> bool:
        try:
            return load_image(photo.path, min_side=1) is not None
        except UnreadableImageError as error:
            log.warning("Skipped %s", error)
            return False

    verdicts = workers.shared_map(lambda share: map_ahead(is_readable, share), photos)
    shown = progress(verdicts, "checking", total=len(photos), unit="photo")
    readable = [photo for photo, verdict in zip(photos, shown, strict=True) if verdict]
    check_some_readable(readable, photos)
    return readable
