"""Backbones in OpenVINO's format. Each is prepared once, and kept in the cache."""

import logging
import warnings
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import openvino as ov
from filelock import FileLock

from vise_kg.errors import ViseError
from vise_kg.files.atomic import atomic_folder
from vise_kg.files.locations import cache_folder
from vise_kg.files.vectors import digest
from vise_kg.images.preprocessing import Pixels
from vise_kg.inference.compiled import core, siglip
from vise_kg.models.pretrained import Pretrained

log = logging.getLogger(__name__)
# NNCF imports this module, which then warns that there is no CUDA.
logging.getLogger("torch.utils.cpp_extension").addFilter(lambda record: record.levelno >= logging.ERROR)
GRAPH_FILE = "network.xml"


def float_graph(pretrained: Pretrained) -> Path:
    """The folder of a backbone as torch runs it."""

    def convert() -> Any:
        import torch

        from vise_kg.models.backbone import Backbone

        shape = [1, pretrained.preprocessing.size, pretrained.preprocessing.size, 3]
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            example = torch.zeros(shape, dtype=torch.uint8)
            return ov.convert_model(Backbone(pretrained), example_input=example, input=[(shape, ov.Type.u8)])

    return _prepared(pretrained.key, "full", convert)


def int8_graph(pretrained: Pretrained, calibration: Sequence[Pixels] = ()) -> Path | None:
    """The folder of a backbone in int8. All but SigLIP take their ranges from calibration photos, and need some."""
    if siglip.can_build(pretrained):
        return _prepared(f"{pretrained.key}-int8v{siglip.VERSION}", "int8", lambda: siglip.int8_siglip(pretrained))
    if not calibration:
        return None

    def quantise() -> Any:
        from vise_kg.inference.compiled.calibrating import calibrated

        return calibrated(core().read_model(float_graph(pretrained) / GRAPH_FILE), calibration)

    photos_key = digest(*(zlib.crc32(pixels.tobytes()) for pixels in calibration))[:12]
    return _prepared(f"{pretrained.key}-int8-{photos_key}", "int8", quantise)


def _prepared(key: str, kind: str, build: Callable[[], Any]) -> Path:
    folder = cache_folder("networks") / key
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            log.info("Preparing the %s network for this processor, once.", kind)
            model = build()
            with atomic_folder(folder) as draft:
                try:
                    ov.save_model(model, draft / GRAPH_FILE, compress_to_fp16=False)
                except RuntimeError as error:
                    raise ViseError(
                        f"Cannot write the network to the cache {folder.parent}. Is its disk full?"
                    ) from error
    return folder
