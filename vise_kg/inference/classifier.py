"""A model that is ready to classify photos, trained or zero-shot."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import tee
from pathlib import Path

import numpy as np

from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike
from vise_kg.files.vectors import digest
from vise_kg.images.loader import ImageSource, UnreadableImageError
from vise_kg.inference.encoders import Encoder, Precision, open_encoder
from vise_kg.models.pretrained import SIGLIP, Pretrained, find_pretrained
from vise_kg.ontology.hierarchy import Floats, Hierarchy
from vise_kg.parallel import batched
from vise_kg.scoring.answers import Prediction, describe
from vise_kg.scoring.folder import About, ModelFolder, head_hash, read_model
from vise_kg.scoring.scorer import DEFAULT_CONFIDENCE, Scorer, check_confidence

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Classifier:
    """Load it once with `load_classifier`, and call `predict` as often as needed, from any thread."""

    name: str
    encoder: Encoder
    scorer: Scorer
    about: About

    @property
    def hierarchy(self) -> Hierarchy:
        return self.scorer.hierarchy

    @cached_property
    def fingerprint(self) -> str:
        """A hash that changes whenever the answers could."""
        return digest(self.encoder.key, self.hierarchy.fingerprint, head_hash(self.scorer))[:16]

    def predict(
        self, sources: Iterable[ImageSource], *, confidence: float = DEFAULT_CONFIDENCE, top: int = 5, lang: str = "en"
    ) -> Iterator[Prediction]:
        """A prediction for each file or image in bytes, in order. That of an unreadable one has only its `error`."""
        check_confidence(confidence)
        named, encoded = tee(sources)
        names = ("" if isinstance(source, bytes) else str(source) for source in named)
        for batch in batched(zip(names, self.encoder.encode(encoded), strict=True), 64):
            readable: list[tuple[str, Floats]] = [pair for pair in batch if isinstance(pair[1], np.ndarray)]  # type: ignore[misc]
            described: Iterator[Prediction] = iter(())
            if readable:
                scores = self.scorer.score(np.stack([features for _, features in readable]))
                described = iter(describe(self.scorer, scores, [name for name, _ in readable], confidence, top, lang))
            for name, result in batch:
                yield (
                    Prediction(name, error=result.cause)
                    if isinstance(result, UnreadableImageError)
                    else next(described)
                )


def load_classifier(
    model: PathLike | None = None,
    ontology: str | None = None,
    *,
    store: PathLike | None = None,
    backbone: str | None = None,
    precision: Precision = "auto",
    device: str = "auto",
) -> Classifier:
    """The model in a folder. Without one, a SigLIP `backbone` recognises the ontology's types by their texts."""
    if model is None:
        return _zero_shot(ontology, store, backbone or SIGLIP, precision, device)
    folder = read_model(model)
    if backbone or ontology not in (None, folder.scorer.hierarchy.name):
        raise ViseError(f"{model} brings its own ontology and backbone. Leave out --ontology and --backbone.")
    int8_graph = folder.path / "int8" if (folder.path / "int8").is_dir() else None
    chosen = folder.about.precision if precision == "auto" else precision
    encoder = open_encoder(folder_backbone(folder), chosen, device, int8_graph)
    return Classifier(folder.path.resolve().name, encoder, folder.scorer, folder.about)


def folder_backbone(folder: ModelFolder) -> Pretrained:
    about = folder.about
    return Pretrained(folder.path / "backbone", about.preprocessing, about.two_stages, about.two_blocks)


def _zero_shot(
    ontology: str | None, store: PathLike | None, backbone: str, precision: Precision, device: str
) -> Classifier:
    # Imported here, since a trained model starts faster without the store.
    from vise_kg.inference.zero_shot import text_head, zero_shot_encoder
    from vise_kg.ontology.borrowing import meaningful_types
    from vise_kg.ontology.nodes import load_hierarchy

    hierarchy, pretrained = load_hierarchy(ontology, store=store), find_pretrained(backbone)
    log.info("Zero-shot, with the %d leaves of the ontology %s.", len(hierarchy.leaves), hierarchy.name)
    scorer = Scorer(hierarchy, text_head(hierarchy, pretrained), frozenset(meaningful_types(hierarchy)))
    encoder = zero_shot_encoder(pretrained, precision, device)
    about = About(preprocessing=pretrained.preprocessing)
    return Classifier(f"zero-shot {Path(backbone).name}", encoder, scorer, about)
