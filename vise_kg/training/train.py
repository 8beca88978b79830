"""Training a model on labelled photos."""

import logging
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from vise_kg import workers
from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike
from vise_kg.images.labelled import UNSPLIT, Photo
from vise_kg.images.splitting import hold_out
from vise_kg.inference.labelled import labelled_splits, readable_features
from vise_kg.models.losses import Loss
from vise_kg.ontology.hierarchy import Hierarchy
from vise_kg.ontology.nodes import load_hierarchy
from vise_kg.scoring.evaluation import Evaluation
from vise_kg.scoring.folder import check_target
from vise_kg.training.checkpoint import Checkpoint
from vise_kg.training.fitting import Fitted, fit, refit_on_all
from vise_kg.training.recipe import Recipe, read_recipe, with_one_backbone
from vise_kg.training.run import Run, find_loss
from vise_kg.training.saving import save_model

log = logging.getLogger(__name__)
CHECKPOINT_SECONDS = 120.0


def train(
    data: PathLike,
    out: PathLike,
    *,
    ontology: str | None = None,
    recipe: PathLike = "default",
    settings: Mapping[str, Any] | None = None,
    loss: Loss | str | None = None,
    device: str = "auto",
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
    store: PathLike | None = None,
    replace: bool = False,
) -> dict[str, Any]:
    """Train a model, write it to the folder `out`, and return its validation scores.

    `settings` override the recipe's, as in `{"frozen.lr": 0.003}`. `loss` takes the place of the recipe's loss.
    A run that was stopped resumes from its checkpoint beside `out` when it is started again.
    """
    folder = Path(out).resolve()
    check_target(Path(out), replace=replace)
    chosen, hierarchy = read_recipe(recipe, settings), load_hierarchy(ontology, store=store)
    splits = labelled_splits(data, hierarchy, chosen.data.test_fraction)
    run = plan_run(chosen, hierarchy, splits, device, find_loss(loss))
    checkpoint = Checkpoint(folder.with_name(f"{folder.name}.checkpoint"), run.key, checkpoint_seconds)
    if checkpoint.belongs_to_another_run():
        raise ViseError(
            f"{checkpoint.file} is from a run with other settings or photos. "
            "Repeat that command to finish it, or delete the file to start afresh."
        )
    with tempfile.TemporaryDirectory() as scratch:
        fitted = fit(run, checkpoint, Path(scratch))
        scores = measure(fitted, fitted.run.val).means() if run.val else {}
        skipped = len(run.train) + len(run.val) - len(fitted.run.train) - len(fitted.run.val)
        if uses_validation_photos(run, splits):
            fitted = refit_on_all(fitted)
        if workers.rank() == 0:
            save_model(folder, fitted)
            checkpoint.file.unlink(missing_ok=True)
    _report_reach(fitted.run)
    summary = {
        "model": str(out),
        "images": len(fitted.run.train),
        "skipped": skipped,
        "precision": fitted.encoder.precision,
    }
    return summary | {f"val_{name}": scores[name] for name in ("top1", "top5", "jsc") if name in scores}


def plan_run(
    recipe: Recipe, hierarchy: Hierarchy, splits: Mapping[str, list[Photo]], device: str, loss: Loss | None
) -> Run:
    """A run on a set's training photos, of which some are held out for validation if the set has no `val`."""
    if loss and recipe.head.kind == "text":
        raise ViseError("A text head is fitted without a loss. For yours, add --set head.kind=linear.")
    photos = splits.get("train") or splits.get(UNSPLIT)
    if not photos:
        raise ViseError(f"There are no training photos, only {' and '.join(splits)}. Add a `train` split.")
    train, val = (photos, splits["val"]) if splits.get("val") else hold_out(photos, recipe.data.val_fraction)
    return Run(with_one_backbone(recipe), hierarchy, train, val, device, loss)


def uses_validation_photos(run: Run, splits: Mapping[str, list[Photo]]) -> bool:
    """Photos that we held out ourselves go back into a frozen model, since a second head costs only seconds."""
    return bool(run.val) and not splits.get("val") and not run.recipe.finetune.total_steps(1)


def measure(fitted: Fitted, photos: Sequence[Photo]) -> Evaluation:
    readable, features = readable_features(photos, fitted.encoder)
    return Evaluation(fitted.scorer, features, [photo.labels for photo in readable])


def _report_reach(run: Run) -> None:
    leaves = run.hierarchy.leaves
    if run.recipe.head.kind == "linear" and (missing := sum(leaf.id not in run.photo_counts for leaf in leaves)):
        log.warning(
            "The model can name only the %d of %d leaves that had photos; `evaluate --show coverage` lists them. "
            "The recipe `accurate` reaches all.",
            len(leaves) - missing,
            len(leaves),
        )
