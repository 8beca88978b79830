"""`sed sweep`: many recipes on the same folds, such as the rows of the paper's tables."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from msgspec import Meta, Struct

from vise_kg.files.locations import PathLike, path_list
from vise_kg.files.recipes import load_recipe
from vise_kg.sed.experiments import run_experiment
from vise_kg.sed.recipes import GUIDE, Recipe, read_recipe, recipes_folder
from vise_kg.table import Table, as_dataframe

PAPER_TABLES = ("table3", "table4", "table5")
_SCORES = ("event_f1", "non_event_f1", "relevance_f1", "type_f1", "posts", "photos")


class Sweep(Struct, forbid_unknown_fields=True):
    """Each row holds the settings in which it differs from its `recipe`, by default `paper-text`."""

    rows: Annotated[list[dict[str, Any]], Meta(min_length=1)]
    description: str = ""


def sweep_table(
    name: str,
    tables: PathLike | Sequence[PathLike] = PAPER_TABLES,
    *,
    settings: Mapping[str, Any] | None = None,
    folds: int | None = None,
    group_by: str | None = None,
    seed: int = 0,
    test: str | None = None,
    store: PathLike | None = None,
) -> Table:
    """Evaluate every row of some packaged sweeps or TOML files, beside the paper's figures for SED's test set.

    Within a fold, each feature and each classifier is fitted once, however many rows use it.
    """
    rows = [
        (str(table), number, _row_recipe(row, settings or {}))
        for table in path_list(tables)
        for number, row in enumerate(
            load_recipe(table, Sweep, recipes_folder() / "sweeps", settings_are_in=GUIDE).rows, 1
        )
    ]
    recipes = [recipe for _, _, recipe in rows]
    results = run_experiment(name, recipes, test=test, folds=folds, group_by=group_by, seed=seed, store=store)
    return Table.of([_record(*row, scores) for row, scores in zip(rows, results, strict=True)])


sweep = as_dataframe(sweep_table)


def _row_recipe(row: dict[str, Any], settings: Mapping[str, Any]) -> Recipe:
    changes = {key: value for key, value in row.items() if key != "recipe"}
    return read_recipe(str(row.get("recipe", "paper-text")), {**changes, **settings})


def _record(table: str, number: int, recipe: Recipe, scores: dict[str, Any]) -> dict[str, Any]:
    return {
        "table": table,
        "row": number,
        "features": " + ".join(recipe.features) or "all",
        "fusion": recipe.fusion if recipe.features else None,
        "classifier": recipe.classifier,
        **{key: scores[key] for key in _SCORES},
        "published_relevance_f1": recipe.published and recipe.published.relevance_f1,
        "published_type_f1": recipe.published and recipe.published.type_f1,
    }
