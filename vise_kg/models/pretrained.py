"""A backbone's weights on disk, and what can be told of them without torch."""

import hashlib
import json
import logging
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from vise_kg.errors import ViseError
from vise_kg.files.atomic import write_atomically
from vise_kg.files.hub import WEIGHTS_FILE, pretrained_folder
from vise_kg.files.locations import cache_folder
from vise_kg.files.vectors import digest
from vise_kg.images.finding import content_hash
from vise_kg.images.preprocessing import Preprocessing

log = logging.getLogger(__name__)

RESNET = "timm/resnet50.a1_in1k"
SIGLIP = "google/siglip2-base-patch16-224"
_TEXT_MODEL = "text_model."
_RESNETS = re.compile(r"resnet(18|34|50|101|152)(_clip)?")
_SIZES = range(64, 1025)


@dataclass(frozen=True)
class Pretrained:
    """A timm or transformers model in a folder."""

    folder: Path
    preprocessing: Preprocessing
    two_stages: bool = False
    """Pool a timm model's last stage but one too. It is less bound to ImageNet's classes, and costs nothing."""
    two_blocks: bool = False
    """Pool a ResNet's last two blocks instead. In CLIP's, that is better than its attention, and quicker."""

    @cached_property
    def key(self) -> str:
        """Equal for backbones that give the same features."""
        return digest(
            weights_hash(self.folder),
            read_config(self.folder),
            msgspec.json.encode(self.preprocessing),
            "two blocks" if self.two_blocks else self.two_stages,
        )

    def preprocessing_at(self, size: int | None) -> Preprocessing:
        if size and size % 32 and _is_clip(self.folder):
            raise ViseError(f"CLIP's ResNet needs a size that is a multiple of 32 pixels, not {size}.")
        return msgspec.structs.replace(self.preprocessing, size=size or self.preprocessing.size)

    def copy_to(self, folder: Path) -> None:
        """Copy what is needed to encode photos, which leaves out a text model."""
        from safetensors import safe_open
        from safetensors.torch import save

        folder.mkdir()
        shutil.copyfile(self.folder / "config.json", folder / "config.json")
        with safe_open(self.folder / WEIGHTS_FILE, "pt") as weights:
            names = [name for name in weights.keys() if not name.startswith(_TEXT_MODEL)]  # noqa: SIM118
            # Written by Python, since safetensors would report a full disk as an error of its own.
            (folder / WEIGHTS_FILE).write_bytes(
                save({name: weights.get_tensor(name) for name in names}, {"format": "pt"})
            )


def find_pretrained(name: str, *, two_stages: bool = False, two_blocks: bool = False, **changes: Any) -> Pretrained:
    """A backbone from the hub or a folder, with the preprocessing that it was trained for, less any `changes`.

    A name such as `timm/resnet50.a1_in1k@160` asks for photos of another size.
    """
    model, size = split_size(name)
    folder = pretrained_folder(model)
    try:
        preprocessing = msgspec.convert(_own_preprocessing(folder) | changes, Preprocessing)
    except (KeyError, ValueError, FileNotFoundError, msgspec.ValidationError) as error:
        raise ViseError(f"{name} is not an image model that vise-kg can read ({error}).") from error
    if size is not None and not (_RESNETS.fullmatch(_architecture(folder)) and size in _SIZES):
        raise ViseError(f"{name}: only a timm ResNet takes another size, from {_SIZES[0]} to {_SIZES[-1]} pixels.")
    found = Pretrained(folder, preprocessing, two_stages and is_timm(folder), two_blocks and _is_clip(folder))
    return replace(found, preprocessing=found.preprocessing_at(size))


def split_size(name: str) -> tuple[str, int | None]:
    model, at, size = name.rpartition("@")
    return (model, int(size)) if at and size.isdecimal() and not Path(name).is_dir() else (name, None)


def first_at_hand(names: Sequence[str]) -> str:
    """The first of some backbones that is on this machine or can be downloaded."""
    errors: list[ViseError] = []
    for name in names:
        try:
            find_pretrained(name)
        except ViseError as error:
            errors.append(error)
        else:
            if errors:
                log.warning("Taking the recipe's next backbone, %s. %s", name, errors[0])
            return name
    raise errors[0]


def read_config(folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
    return config


def is_timm(folder: Path) -> bool:
    return "pretrained_cfg" in read_config(folder)


def is_siglip(folder: Path) -> bool:
    return read_config(folder).get("model_type") == "siglip"


def weights_hash(folder: Path, *, with_text_model: bool = False) -> str:
    """The hash of a model's tensors. It is remembered, since hashing gigabytes would outlast a prediction."""
    file = (folder / WEIGHTS_FILE).resolve()
    note = cache_folder("hashes") / digest(file, file.stat().st_size, file.stat().st_mtime_ns, with_text_model)
    if not note.exists():
        write_atomically(note, content_hash(file) if with_text_model else _image_model_hash(file))
    return note.read_text(encoding="utf-8")


def _architecture(folder: Path) -> str:
    return str(read_config(folder).get("architecture", ""))


def _is_clip(folder: Path) -> bool:
    return _architecture(folder).endswith("_clip")


def _image_model_hash(file: Path) -> str:
    """The same for a file and for its copy without the text model, so that the two share cached features."""
    total = hashlib.sha256()
    with file.open("rb") as stream:
        try:  # A safetensors file starts with the length of a JSON index of its tensors.
            index_size = int.from_bytes(stream.read(8), "little")
            index = json.loads(stream.read(min(index_size, file.stat().st_size)))
            for name in sorted(name for name in index if not name.startswith((_TEXT_MODEL, "__metadata__"))):
                start, end = index[name]["data_offsets"]
                stream.seek(8 + index_size + start)
                total.update(name.encode())
                total.update(stream.read(end - start))
        except (ValueError, KeyError, TypeError) as error:
            raise ViseError(f"{file} is damaged. Copy or download it again.") from error
    return total.hexdigest()[:32]


def _own_preprocessing(folder: Path) -> dict[str, Any]:
    if is_timm(folder):
        own = read_config(folder)["pretrained_cfg"]
        return {"size": own["input_size"][-1], "fit": "crop"} | {
            key: own[key] for key in ("interpolation", "mean", "std")
        }
    own = json.loads((folder / "preprocessor_config.json").read_bytes())
    size = own.get("crop_size") or own["size"]
    return {
        "size": size if isinstance(size, int) else size.get("height") or size["shortest_edge"],
        "fit": "crop" if own.get("do_center_crop") or "crop_pct" in own else "squash",
        "interpolation": "bicubic" if own.get("resample") == 3 else "bilinear",
        "mean": own["image_mean"],
        "std": own["image_std"],
    }
