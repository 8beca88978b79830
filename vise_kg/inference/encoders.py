"""Choosing the fastest way to run a backbone on this machine."""

import importlib.util
import platform
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, Protocol, TypeAlias, get_args

from vise_kg.errors import ViseError
from vise_kg.images.loader import ImageSource, UnreadableImageError
from vise_kg.models.pretrained import Pretrained
from vise_kg.ontology.hierarchy import Floats

Precision: TypeAlias = Literal["auto", "int8", "bf16", "fp32"]


class Encoder(Protocol):
    """Turns photos into features. Those of encoders with the same key are interchangeable."""

    precision: str

    @property
    def key(self) -> str: ...

    def encode(self, sources: Iterable[ImageSource]) -> Iterator[Floats | UnreadableImageError]:
        """For each photo in order, its features or the reason why it has none. Threads may share an encoder."""


def open_encoder(
    pretrained: Pretrained, precision: Precision = "auto", device: str = "auto", int8_graph: Path | None = None
) -> Encoder:
    """An encoder that loads its network on first use. With `auto`, a processor takes `int8_graph` if there is one."""
    if precision not in get_args(Precision):
        raise ViseError(f"The precision must be one of {', '.join(get_args(Precision))}, not {precision!r}.")
    as_int8 = int8_graph is not None and takes_int8(precision, device)
    if precision == "int8" and not as_int8:
        raise ViseError(
            "int8 needs OpenVINO, a processor, and a model that was trained with it. Use another --precision."
        )
    if as_int8 or runs_compiled(device):
        from vise_kg.inference.compiled.encoder import CompiledEncoder, has_bf16

        if as_int8:
            return CompiledEncoder(pretrained, "int8", int8_graph)
        return CompiledEncoder(pretrained, "bf16" if precision != "fp32" and has_bf16() else "fp32")
    from vise_kg.inference.eager import TorchEncoder
    from vise_kg.models.devices import choose_device

    return TorchEncoder(pretrained, precision, choose_device(device))


def takes_int8(precision: Precision, device: str) -> bool:
    """Would an int8 network be run, if there were one?"""
    if precision == "int8":
        return runs_compiled("cpu" if device == "auto" else device)
    return precision == "auto" and int8_pays() and runs_compiled(device)


def runs_compiled(device: str) -> bool:
    """Would a network run on the processor, through OpenVINO?"""
    return importlib.util.find_spec("openvino") is not None and (
        device == "cpu" or (device == "auto" and not _has_gpu())
    )


def int8_pays() -> bool:
    return runs_compiled("cpu") and platform.machine().lower() in ("x86_64", "amd64")


def _has_gpu() -> bool:
    # Importing torch takes seconds, so ask it only where there may be one.
    if not (sys.platform == "darwin" or shutil.which("nvidia-smi") or shutil.which("rocm-smi")):
        return False
    from vise_kg.models.devices import choose_device

    return choose_device().type != "cpu"
