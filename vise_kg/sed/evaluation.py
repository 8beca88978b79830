"""`sed evaluate`."""

import logging
from collections.abc import Mapping
from typing import Any

from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike
from vise_kg.files.results import check_plot_file
from vise_kg.sed.examples import load_examples
from vise_kg.sed.experiments import report, run_experiment
from vise_kg.sed.model import load_model
from vise_kg.sed.plot import plot_confusion
from vise_kg.sed.recipes import read_recipe

log = logging.getLogger(__name__)


def evaluate(
    name: str,
    *,
    recipe: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    folds: int | None = None,
    group_by: str | None = None,
    seed: int = 0,
    test: str | None = None,
    model: PathLike | None = None,
    plot: PathLike | None = None,
    store: PathLike | None = None,
) -> dict[str, Any]:
    """The official measures, each class's scores and the confusion matrix, whose rows are the true classes.

    By default a recipe is cross-validated on the collection, in five folds dealt by `seed`. With `test`, it is trained
    on the whole collection and scored on that other one. With `model`, a saved model is scored on the collection.
    """
    if plot:
        check_plot_file(plot)
    if model is None:
        chosen = read_recipe(recipe or "default", settings)
        (scores,) = run_experiment(name, [chosen], test=test, folds=folds, group_by=group_by, seed=seed, store=store)
        if chosen.published:
            scores["published"] = chosen.published.given()
    elif recipe or settings or folds or group_by or test:
        raise ViseError("A saved model is scored as it is. Leave out --recipe, --set, --folds, --group-by and --test.")
    else:
        scores = _score_model(name, model, store)
    if plot:
        plot_confusion(scores, plot)
    return scores


def _score_model(name: str, model: PathLike, store: PathLike | None) -> dict[str, Any]:
    loaded = load_model(model)
    if loaded.provenance.trained_on == name:
        log.warning("The model was trained on posts called %s. If these are they, the scores flatter it.", name)
    examples = load_examples(name, uses_photos=loaded.uses_photos, store=store)
    if unknown := sorted(set(examples.labels.tolist()) - set(loaded.estimator.classes_)):
        log.warning("The model cannot name these classes: %s.", ", ".join(map(repr, unknown)))
    return report([examples], [loaded.estimator.predict(examples.posts)], uses_photos=loaded.uses_photos)
