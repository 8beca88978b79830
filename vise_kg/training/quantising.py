"""Making int8 a model's default, where it holds the model's accuracy."""

import contextlib
import logging
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from vise_kg.images.labelled import Photo
from vise_kg.images.loader import UnreadableImageError
from vise_kg.images.preprocessing import Pixels
from vise_kg.images.splitting import stable_order
from vise_kg.inference.encoders import Encoder, int8_pays, open_encoder
from vise_kg.inference.labelled import readable_features
from vise_kg.models.pretrained import Pretrained
from vise_kg.scoring.metrics import Truth, photo_measures
from vise_kg.scoring.scorer import Head
from vise_kg.training.run import Run

log = logging.getLogger(__name__)

MAX_TOP1_LOSS = 0.005
MIN_VALIDATION_PHOTOS = 100
_MAX_VALIDATION_PHOTOS = 2000
_CALIBRATION_PHOTOS = 24


def quantise(run: Run, pretrained: Pretrained) -> Path | None:
    """The backbone in int8, calibrated on training photos, if the recipe wants it and its accuracy can be checked."""
    settings = run.recipe.backbone
    worth_trying = settings.precision == "auto" and settings.try_int8 and len(run.val) >= MIN_VALIDATION_PHOTOS
    if not int8_pays() or not (worth_trying or settings.precision == "int8"):
        return None
    from vise_kg.inference.compiled.graphs import int8_graph

    def pixels(photo: Photo) -> Pixels | None:
        with contextlib.suppress(UnreadableImageError):  # It is reported when its features are due.
            return pretrained.preprocessing.pixels(photo.path)
        return None

    readable = (found for found in map(pixels, sorted(run.train, key=stable_order)) if found is not None)
    return int8_graph(pretrained, list(islice(readable, _CALIBRATION_PHOTOS)))


def holds_accuracy(run: Run, pretrained: Pretrained, int8_graph: Path, head: Head) -> bool:
    if run.recipe.backbone.precision == "int8":
        return True
    photos = sorted(run.val, key=stable_order)[:_MAX_VALIDATION_PHOTOS]
    int8 = _top1(run, photos, open_encoder(pretrained, "int8", "cpu", int8_graph), head)
    full = _top1(run, photos, open_encoder(pretrained, "fp32", run.device_name), head)
    holds = int8 >= full - MAX_TOP1_LOSS
    log.info(
        "Validation top-1 is %.3f in int8 and %.3f in fp32, so int8 is %s.", int8, full, "kept" if holds else "dropped"
    )
    return holds


def _top1(run: Run, photos: Sequence[Photo], encoder: Encoder, head: Head) -> float:
    readable, features = readable_features(photos, encoder)
    truth = Truth.of(run.hierarchy, [photo.labels for photo in readable])
    return float(photo_measures(head.leaf_logits(features), truth, run.hierarchy)["top1"].mean())
