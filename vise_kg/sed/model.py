"""The folder of a trained classifier of posts.

model.json           the format version, the recipe, the classes' event types, and a hash of the other two files
estimator.json       the estimator's settings, vocabularies and structure
arrays.safetensors   its arrays
networks/            copies of pretrained networks that the recipe named by their folders
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from vise_kg.errors import ViseError
from vise_kg.files.atomic import atomic_folder, recover_folder
from vise_kg.files.locations import PathLike
from vise_kg.files.vectors import digest
from vise_kg.images.finding import content_hash
from vise_kg.sed.estimators import Classifier
from vise_kg.sed.posts.predictions import Provenance
from vise_kg.sed.serialising import Encoder, decode

FORMAT = 1
_ABOUT, _ESTIMATOR, _ARRAYS = "model.json", "estimator.json", "arrays.safetensors"


@dataclass(frozen=True)
class PostModel:
    estimator: Classifier
    provenance: Provenance
    uses_photos: bool


def check_destination(path: PathLike, *, replace: bool) -> None:
    """Fail if saving here would destroy anything but a model that the user chose to replace."""
    recover_folder(folder := Path(path))
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (folder / _ESTIMATOR).is_file():
        raise ViseError(f"{path} exists and is not a model of posts. Give --out a new or empty folder.")
    if not replace:
        raise ViseError(f"There is already a model at {path}. Add --replace, or choose another --out.")


def save_model(
    estimator: Classifier,
    path: PathLike,
    *,
    recipe: str = "custom",
    trained_on: str = "custom",
    types: Mapping[str, str] | None = None,
    uses_photos: bool = True,
    replace: bool = False,
) -> None:
    """Save a fitted estimator, all or nothing. `types` gives the IRI of each class that is an event type."""
    check_destination(path, replace=replace)
    with atomic_folder(path) as draft:
        encoder = Encoder(draft)
        (draft / _ESTIMATOR).write_text(json.dumps(encoder.encode(estimator)), encoding="utf-8")
        (draft / _ARRAYS).write_bytes(save(encoder.arrays))  # `save_file` would let only its owner read it.
        about = {
            "fingerprint": _fingerprint(draft),
            "recipe": recipe,
            "trained_on": trained_on,
            "types": dict(types or {}),
        }
        text = json.dumps({"format": FORMAT, "uses_photos": uses_photos, "provenance": about}, indent=2)
        (draft / _ABOUT).write_text(text, encoding="utf-8")


def load_model(path: PathLike) -> PostModel:
    recover_folder(folder := Path(path))
    if not (folder / _ESTIMATOR).is_file():
        raise ViseError(f"{path} is not a model of posts. Make one with `vise-kg sed train`.")
    try:
        about = json.loads((folder / _ABOUT).read_bytes())
        if about["format"] > FORMAT:
            raise ViseError(f"{path} has format {about['format']}, and this vise-kg reads up to {FORMAT}. Upgrade it.")
        provenance = Provenance(**about["provenance"])
        if provenance.fingerprint != _fingerprint(folder):
            raise ValueError("its files have changed since it was saved")
        estimator = decode(json.loads((folder / _ESTIMATOR).read_bytes()), load_file(folder / _ARRAYS), folder)
        if not isinstance(estimator, Classifier):
            raise ValueError("it holds no classifier")
        return PostModel(estimator, provenance, about["uses_photos"])
    except (OSError, ValueError, KeyError, TypeError, RecursionError, SafetensorError) as error:
        raise ViseError(f"The model {path} is damaged ({error}). Copy it or train it again.") from error


def _fingerprint(folder: Path) -> str:
    return digest(content_hash(folder / _ESTIMATOR), content_hash(folder / _ARRAYS))
