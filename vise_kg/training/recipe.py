"""The settings of a training run. The recipes in `models/` fill them in."""

import fnmatch
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from vise_kg import workers
from vise_kg.files.locations import PathLike, packaged
from vise_kg.files.recipes import load_recipe, recipe_names
from vise_kg.images.preprocessing import Fit
from vise_kg.inference.encoders import Precision
from vise_kg.models.pretrained import RESNET, first_at_hand, split_size
from vise_kg.ontology.hierarchy import Weighting
from vise_kg.scoring.decoding import Decoding
from vise_kg.table import Table, as_dataframe

Positive = Annotated[int, Meta(gt=0)]
NotNegative = Annotated[float, Meta(ge=0)]
Fraction = Annotated[float, Meta(ge=0, lt=1)]


class _Settings(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class BackboneSettings(_Settings, frozen=True):
    name: str | Annotated[tuple[str, ...], Meta(min_length=1)] = RESNET
    fit: Fit | None = None
    exact: bool = False
    two_stages: bool = False
    two_blocks: bool = False
    precision: Precision = "auto"
    try_int8: bool = True

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name,) if isinstance(self.name, str) else self.name


class HeadSettings(_Settings, frozen=True):
    kind: Literal["linear", "gcn", "text"] = "linear"
    graph: Literal["ontology", "identity", "shuffled"] = "ontology"
    label_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    decoding: Decoding = "product"
    untrained_bonus: float = 0


class LossSettings(_Settings, frozen=True):
    leaf: bool = True
    ontology: Literal["cosine", "cross-entropy", "none"] = "cosine"
    weighting: Weighting = "distance"
    leaf_weight: Annotated[float, Meta(gt=0)] = 1
    redundancy_removal: bool = False

    def __post_init__(self) -> None:
        if not self.leaf and self.ontology == "none":
            raise ValueError("a loss needs its leaf term, its ontology term or both")


class DataSettings(_Settings, frozen=True):
    val_fraction: Fraction = 0.1
    test_fraction: Fraction = 0


class Schedule(_Settings, frozen=True):
    """A stage of training, which is skipped unless it has steps or epochs. It runs for whichever is longer."""

    steps: Annotated[int, Meta(ge=0)] = 0
    epochs: NotNegative = 0
    batch_size: Positive = 128
    accumulate: Positive = 1
    optimiser: Literal["adamw", "sgd"] = "adamw"
    lr: NotNegative = 1e-3
    warmup_steps: Annotated[int, Meta(ge=0)] = 0
    warmup_lr: NotNegative = 0
    momentum: Fraction = 0.9
    weight_decay: NotNegative = 0
    validations: Positive = 10
    select: Literal["loss", "top1", "last"] = "last"

    def total_steps(self, photos: int) -> int:
        return max(self.steps, math.ceil(self.epochs * photos / self.batch_size))

    def learning_rate(self, step: int, total: int) -> float:
        """A linear ramp, and then a cosine down to zero."""
        if step < self.warmup_steps:
            return self.warmup_lr + (self.lr - self.warmup_lr) * step / self.warmup_steps
        return self.lr * (1 + math.cos(math.pi * (step - self.warmup_steps) / (total - self.warmup_steps))) / 2


class FinetuneSchedule(Schedule, frozen=True):
    first_trained: str = ""
    head_lr_factor: NotNegative = 1
    freeze_batch_norm: bool = False
    mixed_precision: bool = True
    compile: bool = False
    min_area: Annotated[float, Meta(gt=0, le=1)] = 0.5
    size: Positive | None = None


class Recipe(_Settings, frozen=True):
    description: str = ""
    seed: Annotated[int, Meta(ge=0)] = 0
    backbone: BackboneSettings = field(default_factory=BackboneSettings)
    head: HeadSettings = field(default_factory=HeadSettings)
    loss: LossSettings = field(default_factory=LossSettings)
    data: DataSettings = field(default_factory=DataSettings)
    frozen: Schedule = field(default_factory=Schedule)
    """Training the head alone, on features that are computed once."""
    finetune: FinetuneSchedule = field(default_factory=FinetuneSchedule)
    """Training the backbone too, afterwards."""
    published: dict[str, dict[str, float]] = {}
    """The paper's figures in percent, by test set."""

    def __post_init__(self) -> None:
        if self.head.kind != "text" and not self.frozen.total_steps(1) and not self.finetune.total_steps(1):
            raise ValueError("neither `frozen` nor `finetune` has any steps or epochs")
        if self.head.kind == "text" and self.finetune.total_steps(1):
            raise ValueError("a text head needs a frozen backbone")


def read_recipe(name: PathLike, settings: Mapping[str, Any] | None = None) -> Recipe:
    return load_recipe(name, Recipe, packaged("models"), settings)


def recipe_text(recipe: Recipe) -> str:
    """All of a recipe's settings, as TOML that holds no path."""
    return msgspec.toml.encode(_portable(msgspec.to_builtins(recipe))).decode()


def _portable(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings without those that are unset, and with local model folders cut down to their names."""
    portable: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, dict):
            portable[key] = _portable(value)
        elif key in ("name", "label_model"):
            portable[key] = _without_path(value) if isinstance(value, str) else list(map(_without_path, value))
        elif value is not None:
            portable[key] = value
    return portable


def _without_path(model: str) -> str:
    return Path(model).resolve().name if Path(split_size(model)[0]).is_dir() else model


def with_one_backbone(recipe: Recipe) -> Recipe:
    """The recipe with the first of its backbones that can be had, since a mirror of the hub may lack some."""
    names = recipe.backbone.names
    # Processes that took different ones would mix their features.
    chosen = max(workers.gather(first_at_hand(names)), key=names.index) if len(names) > 1 else names[0]
    return msgspec.structs.replace(recipe, backbone=msgspec.structs.replace(recipe.backbone, name=chosen))


def matching_recipes(patterns: Iterable[PathLike]) -> list[str]:
    known = recipe_names(packaged("models"))
    return [name for pattern in map(str, patterns) for name in fnmatch.filter(known, pattern) or [pattern]]


def recipe_table() -> Table:
    """The recipes for photos, with the top-1 accuracy that the paper published for them."""
    found = {name: read_recipe(name) for name in recipe_names(packaged("models"))}
    rows = [
        [name, ", ".join(f"{test} {scores['top1']}" for test, scores in recipe.published.items()), recipe.description]
        for name, recipe in found.items()
    ]
    return Table(["recipe", "published_top1", "description"], rows)


recipes = as_dataframe(recipe_table)
