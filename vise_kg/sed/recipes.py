"""Recipes for classifiers of posts, and the estimators that they describe."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Meta, Struct

from vise_kg.errors import require_extra
from vise_kg.files.locations import PathLike, packaged
from vise_kg.files.recipes import load_recipe
from vise_kg.sed.classifiers.linear import LinearSvm
from vise_kg.sed.classifiers.rbf import RbfSvm
from vise_kg.sed.classifiers.rusboost import RusBoost
from vise_kg.sed.classifiers.system import FusedClassifier, FusionName
from vise_kg.sed.classifiers.tuned import TunedClassifier
from vise_kg.sed.estimators import Classifier, Transformer
from vise_kg.sed.features.codebooks import BagOfWords, Vlad
from vise_kg.sed.features.gist import Gist, PcaGist
from vise_kg.sed.features.topics import Topics
from vise_kg.sed.features.words import TfIdf
from vise_kg.sed.stacking.stack import StackedClassifier
from vise_kg.sed.stacking.views import default_views

Positive: TypeAlias = Annotated[float, Meta(gt=0, le=1e6)]
Count: TypeAlias = Annotated[int, Meta(ge=1, le=100_000)]
Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Grid: TypeAlias = Annotated[list[Positive], Meta(min_length=1)]
ClassifierName: TypeAlias = Literal["linear", "rbf", "rusboost"]

GUIDE = "docs/posts.md"
_GRIDS = (1, 2, 4, 8, 16)
_TEXT_SIZES = {"tfidf": range(1, 1_000_001), "topics": range(2, 5001)}
_PHOTO_SIZES = {
    "gist": _GRIDS,
    "pca-gist": _GRIDS,
    "sift-bow": range(1, 20_001),
    "dsift-bow": range(1, 20_001),
    "vlad": range(1, 257),
}


class _Settings(Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """What is left as None takes the estimator's own default."""

    def given(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))


class LinearSettings(_Settings):
    costs: Grid | None = None
    balance: Share | None = None


class RbfSettings(LinearSettings):
    gammas: Grid | None = None


class RusBoostSettings(_Settings):
    rounds: Annotated[list[Count], Meta(min_length=1)] | None = None
    depth: Count | None = None
    learning_rate: Positive | None = None


class ViewSettings(_Settings):
    text_model: str | None = None
    backbone: str | None = None
    users: bool | None = None
    context: bool | None = None


class Published(_Settings):
    """The paper's figures on its test set, and over five folds of its development set."""

    relevance_f1: float
    type_f1: float
    folds_relevance_f1: float | None = None
    folds_type_f1: float | None = None


class Recipe(_Settings):
    """`classifier = "stack"` takes `views` and `relevance_weight`. The paper's classifiers take the rest."""

    description: str = ""
    classifier: Literal["stack", "linear", "rbf", "rusboost"] = "linear"
    features: list[str] = []
    fusion: FusionName = "early"
    top: ClassifierName | None = None
    grid_folds: Annotated[int, Meta(ge=2, le=100)] = 5
    topic_iterations: Count = 200
    relevance_weight: Annotated[float, Meta(ge=0, le=100)] = 0.5
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    linear: LinearSettings = msgspec.field(default_factory=LinearSettings)
    rbf: RbfSettings = msgspec.field(default_factory=RbfSettings)
    rusboost: RusBoostSettings = msgspec.field(default_factory=RusBoostSettings)
    views: ViewSettings = msgspec.field(default_factory=ViewSettings)
    published: Published | None = None

    def __post_init__(self) -> None:
        if (self.classifier == "stack") == bool(self.features):
            raise ValueError("`features` must be given for the paper's classifiers, and not for the stack")
        for feature in self.features:
            _kind_and_size(feature)

    @property
    def needs_photos(self) -> bool:
        return any(_kind_and_size(feature)[0] in _PHOTO_SIZES for feature in self.features)

    @property
    def uses_photos(self) -> bool:
        return self.needs_photos or (self.classifier == "stack" and self.views.backbone != "")

    def estimator(self, memory: str | None = None) -> Classifier:
        """A fresh scikit-learn classifier of DataFrames of posts."""
        if self.classifier == "stack":
            views = default_views(**self.views.given())
            return StackedClassifier(views, self.relevance_weight, self.grid_folds, self.seed)
        features, top = list(map(self._feature, self.features)), self._tuned(self.top) if self.top else None
        return FusedClassifier(features, self._tuned(self.classifier), self.fusion, top, memory)

    def _tuned(self, name: ClassifierName) -> TunedClassifier:
        if name == "rusboost":
            require_extra("sed", "imblearn")  # Now, rather than after the features.
        kind = {"linear": LinearSvm, "rbf": RbfSvm, "rusboost": RusBoost}[name]
        tuned: TunedClassifier = kind(folds=self.grid_folds, seed=self.seed, **getattr(self, name).given())
        return tuned

    def _feature(self, name: str) -> Transformer:
        kind, size = _kind_and_size(name)
        return {
            "tfidf": TfIdf(size),
            "topics": Topics(size, self.topic_iterations, self.seed),
            "gist": Gist(size),
            "pca-gist": PcaGist(size, seed=self.seed),
            "sift-bow": BagOfWords(size, dense=False, seed=self.seed),
            "dsift-bow": BagOfWords(size, seed=self.seed),
            "vlad": Vlad(size, seed=self.seed),
        }[kind]


def recipes_folder() -> Path:
    return packaged("models") / "sed"


def read_recipe(name: PathLike = "default", settings: Mapping[str, Any] | None = None) -> Recipe:
    """A packaged recipe or a TOML file, with some settings changed. A changed recipe has no published figures."""
    overrides = {"published": None, **settings} if settings else None
    return load_recipe(name, Recipe, recipes_folder(), overrides, settings_are_in=GUIDE)


def _kind_and_size(feature: str) -> tuple[str, int]:
    sizes = _TEXT_SIZES | _PHOTO_SIZES
    found = re.fullmatch(r"([a-z-]+)\((\d{1,9})\)", feature)
    if not found or found[1] not in sizes:
        raise ValueError(f"{feature!r} should read KIND(SIZE), where KIND is one of {', '.join(sizes)}")
    if int(found[2]) not in (allowed := sizes[found[1]]):
        wanted = f"from {allowed[0]} to {allowed[-1]:,}" if isinstance(allowed, range) else f"one of {allowed}"
        raise ValueError(f"the size in {feature!r} must be {wanted}")
    return found[1], int(found[2])
