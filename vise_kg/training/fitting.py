"""From a run's definition to a calibrated model."""

from dataclasses import dataclass, replace
from pathlib import Path

from vise_kg.inference.encoders import Encoder, open_encoder
from vise_kg.inference.labelled import readable_features
from vise_kg.inference.zero_shot import text_head
from vise_kg.models.pretrained import Pretrained, find_pretrained
from vise_kg.ontology.borrowing import meaningful_types
from vise_kg.scoring.calibration import fit_temperature
from vise_kg.scoring.metrics import Truth
from vise_kg.scoring.ontology_head import OntologyHead
from vise_kg.scoring.scorer import Head, Scorer
from vise_kg.training import stages
from vise_kg.training.checkpoint import Checkpoint
from vise_kg.training.example_fitting import fit_example_head
from vise_kg.training.quantising import holds_accuracy, quantise
from vise_kg.training.run import Run
from vise_kg.training.stages import Encoded, History


@dataclass(frozen=True)
class Fitted:
    run: Run
    """As it was carried out, without the photos that could not be read."""
    pretrained: Pretrained
    int8_graph: Path | None
    encoder: Encoder
    scorer: Scorer
    history: History


def fit(run: Run, checkpoint: Checkpoint, scratch: Path) -> Fitted:
    """Train, choose the precision, and calibrate. A fine-tuned backbone is left in `scratch`."""
    settings = run.recipe.backbone
    pretrained = find_pretrained(
        settings.names[0],
        two_blocks=settings.two_blocks,
        two_stages=settings.two_stages,
        exact=settings.exact,
        **({"fit": settings.fit} if settings.fit else {}),
    )
    if run.recipe.finetune.total_steps(1):
        return _finetuned(run, pretrained, checkpoint, scratch)
    int8_graph = quantise(run, pretrained)
    fitted = _frozen(run, pretrained, int8_graph, checkpoint)
    if int8_graph and not holds_accuracy(fitted.run, pretrained, int8_graph, fitted.scorer.head):
        return _frozen(fitted.run, pretrained, None, None)
    return fitted


def refit_on_all(fitted: Fitted) -> Fitted:
    """Train a head again with the validation photos too, keeping the calibration that they gave."""
    everything = replace(fitted.run, train=[*fitted.run.train, *fitted.run.val], val=[])
    head, _ = _head(everything, fitted.pretrained, readable_features(everything.train, fitted.encoder), None, None)
    if isinstance(head, OntologyHead) and isinstance(fitted.scorer.head, OntologyHead):
        head = replace(head, event_threshold=fitted.scorer.head.event_threshold)
    return replace(fitted, run=everything, scorer=replace(fitted.scorer, head=head))


def _frozen(run: Run, pretrained: Pretrained, int8_graph: Path | None, checkpoint: Checkpoint | None) -> Fitted:
    encoder = _encoder(run, pretrained, int8_graph)
    train, val = readable_features(run.train, encoder), _validation(run, encoder)
    run = replace(run, train=train[0], val=val[0] if val else [])
    head, history = _head(run, pretrained, train, val, checkpoint)
    return Fitted(run, pretrained, int8_graph, encoder, _calibrated(run, head, val), history)


def _head(
    run: Run, pretrained: Pretrained, train: Encoded, val: Encoded | None, checkpoint: Checkpoint | None
) -> tuple[Head, History]:
    if run.recipe.head.kind == "text":
        texts, labels = text_head(run.hierarchy, pretrained), [photo.labels for photo in train[0]]
        return fit_example_head(texts, run.hierarchy, labels, train[1], run.recipe.head.untrained_bonus), []
    module, history = stages.train_head(run, train, val, checkpoint)
    return stages.exported(module, run), history


def _finetuned(run: Run, start: Pretrained, checkpoint: Checkpoint, scratch: Path) -> Fitted:
    run = replace(run, train=stages.readable_photos(run.train), val=run.val and stages.readable_photos(run.val))
    module = None
    if run.recipe.frozen.total_steps(1):  # A head that fits already spares the backbone large, random gradients.
        encoder = _encoder(run, start, quantise(run, start))
        module, _ = stages.train_head(run, readable_features(run.train, encoder), None, None)
    pretrained, module, history = stages.finetune(run, start, module, checkpoint, scratch)
    head, int8_graph = stages.exported(module, run), quantise(run, pretrained)
    if int8_graph and not holds_accuracy(run, pretrained, int8_graph, head):
        int8_graph = None
    encoder = _encoder(run, pretrained, int8_graph)
    return Fitted(run, pretrained, int8_graph, encoder, _calibrated(run, head, _validation(run, encoder)), history)


def _encoder(run: Run, pretrained: Pretrained, int8_graph: Path | None) -> Encoder:
    return open_encoder(pretrained, run.recipe.backbone.precision, run.device_name, int8_graph)


def _validation(run: Run, encoder: Encoder) -> Encoded | None:
    return readable_features(run.val, encoder) if run.val else None


def _calibrated(run: Run, head: Head, val: Encoded | None) -> Scorer:
    scorer = Scorer(run.hierarchy, head, frozenset(meaningful_types(run.hierarchy)))
    if val is None:
        return scorer
    photos, features = val
    temperature = fit_temperature(
        head.leaf_logits(features), Truth.of(run.hierarchy, [photo.labels for photo in photos])
    )
    return replace(
        scorer, head=head.with_threshold(features) if isinstance(head, OntologyHead) else head, temperature=temperature
    )
