"""Several recipes over several seeds, in one table like the paper's Table 2."""

import dataclasses
import logging
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike, cache_folder
from vise_kg.images.labelled import Photo
from vise_kg.inference.labelled import labelled_splits
from vise_kg.models.losses import Loss
from vise_kg.ontology.hierarchy import Floats
from vise_kg.ontology.nodes import load_hierarchy
from vise_kg.scoring.evaluation import PAPER_MEASURES
from vise_kg.scoring.metrics import bootstrap_interval
from vise_kg.table import Table, as_dataframe
from vise_kg.training.checkpoint import Checkpoint
from vise_kg.training.fitting import fit, refit_on_all
from vise_kg.training.recipe import Recipe, matching_recipes, read_recipe
from vise_kg.training.run import Run, find_loss, loss_name
from vise_kg.training.train import CHECKPOINT_SECONDS, measure, plan_run, uses_validation_photos

log = logging.getLogger(__name__)


def comparison_table(
    data: PathLike,
    recipes: Sequence[PathLike],
    *,
    ontology: str | None = None,
    seeds: int = 3,
    frozen: bool = False,
    split: str = "test",
    settings: Mapping[str, Any] | None = None,
    loss: Loss | str | None = None,
    device: str = "auto",
    store: PathLike | None = None,
) -> Table:
    """Train each recipe with each seed, and give its mean scores on one split. Names may be patterns, as `vise-*`.

    With `frozen`, recipes that fine-tune keep their head and loss, but train like `default`, on shared features.
    A `loss` of your own adds a row: the first recipe with that loss.
    """
    if seeds < 1:
        raise ViseError(f"--seeds must be 1 or more, not {seeds}.")
    hierarchy = load_hierarchy(ontology, store=store)
    rows: list[tuple[str, Recipe, Loss | None]] = [
        (Path(name).stem, _recipe(name, frozen, settings), None) for name in matching_recipes(recipes)
    ]
    if own_loss := find_loss(loss):
        rows.append((f"{rows[0][0]} with {loss_name(own_loss)}", rows[0][1], own_loss))
    # All are planned first, so that a mistake in the last does not waste the training of the others.
    plans, splits_at = [], cache(partial(labelled_splits, data, hierarchy))
    for name, recipe, row_loss in rows:
        splits = splits_at(recipe.data.test_fraction)
        if not splits.get(split):
            raise ViseError(
                f"{data} has no {split!r} split. Add one, or hold some out with --set data.test_fraction=0.2."
            )
        plans.append((name, splits, plan_run(recipe, hierarchy, splits, device, row_loss)))
    records = []
    for name, splits, planned in plans:
        results = []
        for seed in range(planned.recipe.seed, planned.recipe.seed + seeds):
            log.info("Training %s with seed %d.", name, seed)
            run = dataclasses.replace(planned, recipe=msgspec.structs.replace(planned.recipe, seed=seed))
            results.append(_measures(run, splits, split))
        records.append({"recipe": name} | _summary(results))
    return Table.of(records)


compare = as_dataframe(comparison_table)


def _recipe(name: str, frozen: bool, settings: Mapping[str, Any] | None) -> Recipe:
    recipe = read_recipe(name, settings)
    if not (frozen and recipe.finetune.total_steps(1)):
        return recipe
    return msgspec.structs.replace(
        read_recipe("default", settings), head=recipe.head, loss=recipe.loss, data=recipe.data
    )


def _measures(run: Run, splits: Mapping[str, list[Photo]], split: str) -> dict[str, Floats]:
    checkpoint = Checkpoint(cache_folder("checkpoints") / run.key, run.key, CHECKPOINT_SECONDS)
    with tempfile.TemporaryDirectory() as scratch:
        fitted = fit(run, checkpoint, Path(scratch))
        measures = measure(
            refit_on_all(fitted) if uses_validation_photos(run, splits) else fitted, splits[split]
        ).measures
    checkpoint.file.unlink(missing_ok=True)
    return measures


def _summary(results: list[dict[str, Floats]]) -> dict[str, float]:
    """The means, top-1's interval over photos, and its deviation over seeds."""
    top1 = np.array([result["top1"] for result in results])
    low, high = bootstrap_interval(top1.mean(0))
    means = {name: float(np.mean([result[name] for result in results], dtype=float)) for name in PAPER_MEASURES}
    return means | {"top1_low": low, "top1_high": high, "top1_seed_sd": float(top1.mean(1).std())}
