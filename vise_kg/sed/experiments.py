"""Trying recipes on posts that they were not trained on."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import pandas as pd

from vise_kg.errors import ViseError
from vise_kg.files.drafts import draft_of
from vise_kg.files.locations import PathLike, cache_folder
from vise_kg.progress import progress
from vise_kg.sed.estimators import Array, column
from vise_kg.sed.examples import Examples, load_examples
from vise_kg.sed.folds import Fold, grouped_folds, stratified_folds
from vise_kg.sed.measures import official_scores
from vise_kg.sed.recipes import Recipe

DEFAULT_FOLDS = 5


def run_experiment(
    name: str,
    recipes: Sequence[Recipe],
    *,
    test: str | None = None,
    folds: int | None = None,
    group_by: str | None = None,
    seed: int = 0,
    store: PathLike | None = None,
) -> list[dict[str, Any]]:
    """Each recipe's scores on the collection `test`, or else over folds. All recipes meet the same folds."""
    if test and (folds is not None or group_by):
        raise ViseError("--test takes the place of folds. Leave out --folds and --group-by.")
    uses_photos = any(recipe.uses_photos for recipe in recipes)
    examples = load_examples(name, uses_photos=uses_photos, store=store)
    if any(recipe.needs_photos for recipe in recipes) and not examples.posts["photo"].count():
        instead = "sweep only table3" if len(recipes) > 1 else "choose a text recipe"
        raise ViseError(f"The posts {name!r} have no readable photos. Import them with --photos, or {instead}.")
    if test:
        held_out = load_examples(test, uses_photos=uses_photos, store=store)
        _check_apart(examples, held_out)
        splits = [(examples, held_out)]
    else:
        chosen = _folds(examples, DEFAULT_FOLDS if folds is None else folds, group_by, seed)
        splits = [(examples.take(training), examples.take(rows)) for training, rows in chosen]
    by_split = [_predictions(recipes, *split) for split in progress(splits, "folds", unit="fold")]
    evaluated = [held_out for _, held_out in splits]
    return [
        report(evaluated, predicted, uses_photos=recipe.uses_photos)
        for recipe, predicted in zip(recipes, zip(*by_split, strict=True), strict=True)
    ]


def report(parts: Sequence[Examples], predicted: Sequence[Array], *, uses_photos: bool) -> dict[str, Any]:
    """The scores of all parts' predictions together. Several parts add the mean and deviation of their own scores."""
    scores = official_scores(np.concatenate([part.labels for part in parts]), np.concatenate(predicted))
    scores["posts"] = sum(len(part.labels) for part in parts)
    scores["photos"] = sum(int(part.posts["photo"].count()) for part in parts) if uses_photos else 0
    if len(parts) > 1:
        each = pd.DataFrame(
            [official_scores(part.labels, labels) for part, labels in zip(parts, predicted, strict=True)]
        )
        scores["folds"] = {
            key: {"mean": float(values.mean()), "deviation": float(values.std(ddof=0)), "each": values.tolist()}
            for key in ("relevance_f1", "type_f1")
            if len(values := each[key].dropna())
        }
    return scores


def _predictions(recipes: Sequence[Recipe], training: Examples, held_out: Examples) -> list[Array]:
    training.check_trainable()
    # As a draft, the gigabytes that a killed sweep leaves are cleared by the next.
    with draft_of(cache_folder("sweeps") / "shared") if len(recipes) > 1 else nullcontext() as shared:
        memory = str(shared) if shared else None
        return [
            recipe.estimator(memory).fit(training.posts, training.labels).predict(held_out.posts)
            for recipe in progress(recipes, "recipes", unit="recipe")
        ]


def _folds(examples: Examples, folds: int, group_by: str | None, seed: int) -> list[Fold]:
    examples.check_trainable()
    largest = np.unique(examples.labels, return_counts=True)[1].max()
    if not 2 <= folds <= largest:
        raise ViseError(f"--folds must be from 2 to {largest}, the size of the largest class.")
    if not 0 <= seed < 2**32:
        raise ViseError(f"--seed must be from 0 to {2**32 - 1}.")
    if group_by is None:
        return stratified_folds(examples.labels, folds, seed)
    if group_by != "user":
        raise ViseError(f"Folds can be grouped only by user, not by {group_by!r}.")
    users = column(examples.posts, "user")
    if (known := len(set(users) - {None})) < folds:
        raise ViseError(f"{folds} folds by user need as many users, and there are {known}. Import a user column.")
    # A post without a user is a group of its own.
    groups = np.array([f"user {user}" if user else f"row {row}" for row, user in enumerate(users)])
    return grouped_folds(examples.labels, groups, folds, seed)


def _check_apart(training: Examples, test: Examples) -> None:
    """Unrelated files may both count their IDs from 1, so it takes the same content too."""
    one, other = (
        set(zip(*(column(examples.posts, field) for field in ("id", "title", "tags", "photo")), strict=True))
        for examples in (training, test)
    )
    if both := sorted(post[0] for post in one & other):
        raise ViseError(
            f"{len(both)} posts, such as {both[0]}, are in both {training.name!r} and {test.name!r}, which would "
            "flatter the scores. Import them into one only."
        )
