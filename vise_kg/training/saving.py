"""Writing a model folder, with the record of its run."""

import shutil
from pathlib import Path

from vise_kg.files.atomic import atomic_folder
from vise_kg.scoring.folder import About, write_model
from vise_kg.table import Table
from vise_kg.training.fitting import Fitted
from vise_kg.training.recipe import recipe_text
from vise_kg.training.run import loss_name
from vise_kg.training.stages import History


def save_model(out: Path, fitted: Fitted) -> None:
    run = fitted.run
    about = About(
        preprocessing=fitted.pretrained.preprocessing,
        two_stages=fitted.pretrained.two_stages,
        two_blocks=fitted.pretrained.two_blocks,
        precision=run.recipe.backbone.precision,
        photos=run.photo_counts,
        test_fraction=run.recipe.data.test_fraction,
    )
    with atomic_folder(out) as folder:
        write_model(folder, about, fitted.scorer)
        fitted.pretrained.copy_to(folder / "backbone")
        if fitted.int8_graph:
            shutil.copytree(fitted.int8_graph, folder / "int8")
        note = (
            f"# Trained with the loss {loss_name(run.own_loss)!r} in place of the one below.\n" if run.own_loss else ""
        )
        (folder / "recipe.toml").write_text(note + recipe_text(run.recipe), encoding="utf-8")
        if fitted.history:
            with (folder / "history.csv").open("w", encoding="utf-8", newline="") as file:
                Table.of(fitted.history).write(file, "csv")
            _plot(fitted.history, folder / "curves.png")


def _plot(history: History, file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.2), layout="constrained")
    steps = [row["step"] for row in history]
    for axes, measure in zip(figure.subplots(1, 2), ("loss", "top1"), strict=True):
        for split, colour in (("train", "C0"), ("val", "C1")):
            if (key := f"{split}_{measure}") in history[0]:
                axes.plot(steps, [row[key] for row in history], marker=".", color=colour, label=split)
                axes.legend()
        axes.set(xlabel="step", ylabel=measure)
    figure.savefig(file, dpi=110)
