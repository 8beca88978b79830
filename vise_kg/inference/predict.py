"""Classifying photos."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial

from vise_kg import workers
from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike, path_list
from vise_kg.images.finding import find_images
from vise_kg.inference.classifier import load_classifier
from vise_kg.inference.encoders import Precision
from vise_kg.progress import progress
from vise_kg.scoring.answers import Prediction
from vise_kg.scoring.scorer import DEFAULT_CONFIDENCE, check_confidence

log = logging.getLogger(__name__)


def predict(
    paths: PathLike | Iterable[PathLike],
    *,
    model: PathLike | None = None,
    ontology: str | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
    top: int = 5,
    lang: str = "en",
    store: PathLike | None = None,
    backbone: str | None = None,
    precision: Precision = "auto",
    device: str = "auto",
) -> Iterator[Prediction]:
    """A prediction for each photo in these files and folders, as it is made. Without a model it works zero-shot.

    A file that is not a picture is named in a warning and skipped. Under `torchrun`, the processes share the work.
    """
    check_confidence(confidence)
    if top < 1:
        raise ViseError(f"--top must be 1 or more, not {top}.")
    files = list(map(str, find_images(path_list(paths))))
    if not files:
        raise ViseError("There are no photos there. Check the path.")
    if len(set(workers.gather(len(files)))) > 1:
        raise ViseError("The machines see different files. Give all of them the same folder.")
    classifier = load_classifier(model, ontology, store=store, backbone=backbone, precision=precision, device=device)
    predictions = workers.shared_map(partial(classifier.predict, confidence=confidence, top=top, lang=lang), files)
    return _readable(progress(predictions, "photos", total=len(files), unit="photo"), len(files))


def _readable(predictions: Iterable[Prediction], total: int) -> Iterator[Prediction]:
    skipped = 0
    for prediction in predictions:
        if prediction.error:
            skipped += 1
            log.warning("Skipped %s: %s", prediction.image, prediction.error)
        else:
            yield prediction
    if skipped == total:
        raise ViseError("No file could be read as a picture.")
    if skipped:
        log.warning("Classified %d of %d files.", total - skipped, total)
