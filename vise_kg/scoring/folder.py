"""The model folder. It stands alone, and holds no code, no pickle and no path.

model.json         the format version, the hierarchy, the preprocessing and the head's settings
head.safetensors   the head's arrays
backbone/          the network, as timm or transformers load it
int8/              the network quantised for processors, if that held its accuracy
"""

import dataclasses
import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_type_hints

import msgspec
import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from vise_kg.errors import ViseError
from vise_kg.files.atomic import recover_folder
from vise_kg.files.locations import PathLike
from vise_kg.files.vectors import digest
from vise_kg.images.preprocessing import Preprocessing
from vise_kg.ontology.hierarchy import Hierarchy
from vise_kg.ontology.node import Node
from vise_kg.scoring.example_head import ExampleHead
from vise_kg.scoring.ontology_head import OntologyHead
from vise_kg.scoring.scorer import Scorer
from vise_kg.scoring.text_head import TextHead

FORMAT = 2
"""Format 2 adds example heads and `two_blocks`, so a folder of format 1 reads as it is."""
CARD_FILE = "model.json"
StoredHead: TypeAlias = OntologyHead | TextHead | ExampleHead
_HEADS: dict[str, type[StoredHead]] = {"ontology": OntologyHead, "text": TextHead, "examples": ExampleHead}


class About(msgspec.Struct, frozen=True, kw_only=True):
    """What a model needs to know of its backbone and its training."""

    preprocessing: Preprocessing
    two_stages: bool = False
    two_blocks: bool = False
    precision: Literal["auto", "int8", "bf16", "fp32"] = "auto"
    photos: dict[str, int] = {}
    """The number of training photos for each label. Empty if unknown."""
    test_fraction: float = 0
    """The share of an unsplit set that training held out for testing."""


class _Card(msgspec.Struct, kw_only=True):
    format: int
    about: About
    head: str
    head_settings: dict[str, Any]
    temperature: float
    ontology: str
    answerable: list[str]
    nodes: tuple[Node, ...]


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    about: About
    scorer: Scorer


def write_model(folder: Path, about: About, scorer: Scorer) -> None:
    """Write all but the backbone."""
    values = _flattened(scorer.head)
    arrays = {name: np.ascontiguousarray(value) for name, value in values.items() if isinstance(value, np.ndarray)}
    card = _Card(
        format=FORMAT,
        about=about,
        head=next(name for name, kind in _HEADS.items() if type(scorer.head) is kind),
        head_settings={name: value for name, value in values.items() if name not in arrays},
        temperature=scorer.temperature,
        ontology=scorer.hierarchy.name,
        answerable=sorted(scorer.answerable),
        nodes=scorer.hierarchy.nodes,
    )
    (folder / CARD_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(card), indent=1))
    (folder / "head.safetensors").write_bytes(save(arrays))


def read_model(path: PathLike) -> ModelFolder:
    folder = Path(path)
    if not is_model(folder):
        raise ViseError(f"{path} is not a model folder: it has no {CARD_FILE}. Make one with `vise-kg train`.")
    try:
        stored = json.loads((folder / CARD_FILE).read_bytes())
        if stored["format"] > FORMAT:
            raise ViseError(
                f"{path} has format {stored['format']}, and this vise-kg reads up to {FORMAT}. Upgrade vise-kg."
            )
        card = msgspec.convert(stored, _Card)
        head = _rebuilt(_HEADS[card.head], (card.head_settings | load_file(folder / "head.safetensors")).__getitem__)
        _check_fit(card, head)
    except (
        ValueError,
        KeyError,
        TypeError,
        RecursionError,
        FileNotFoundError,
        SafetensorError,
        msgspec.ValidationError,
    ) as error:
        raise ViseError(f"The model folder {path} is damaged ({error}). Copy or train it again.") from error
    hierarchy = Hierarchy(card.ontology, card.nodes)
    return ModelFolder(folder, card.about, Scorer(hierarchy, head, frozenset(card.answerable), card.temperature))


def _check_fit(card: _Card, head: StoredHead) -> None:
    named = {other for node in card.nodes for other in (*node.parents, *node.subgraph)} | {*card.answerable}
    if unknown := named - {node.id for node in card.nodes}:
        raise ValueError(f"it names {min(unknown)!r}, which is not among its nodes")
    leafy = head.texts if isinstance(head, ExampleHead) else head
    leaves = len(leafy.outputs.leaves if isinstance(leafy, OntologyHead) else leafy.leaves.starts)
    if leaves != sum(node.leaf for node in card.nodes) or not card.answerable or not card.temperature > 0:
        raise ValueError("its nodes do not fit its head")


def head_hash(scorer: Scorer) -> str:
    values = _flattened(scorer.head).values()
    parts = (zlib.crc32(value.tobytes()) if isinstance(value, np.ndarray) else value for value in values)
    return digest(scorer.temperature, sorted(scorer.answerable), *parts)


def is_model(folder: Path) -> bool:
    recover_folder(folder)
    return (folder / CARD_FILE).is_file()


def check_target(folder: Path, *, replace: bool) -> None:
    """Fail unless a model may be written here. Only a model is ever replaced, and only on request."""
    if is_model(folder):
        if not replace:
            raise ViseError(f"There is a model at {folder} already. Add --replace, or choose another --out.")
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ViseError(f"{folder} exists and is not a model folder. Choose another --out.")


def _flattened(value: Any, name: str = "") -> dict[str, Any]:
    """The arrays and numbers in nested dataclasses, under dotted names."""
    if not dataclasses.is_dataclass(value):
        return {name.lstrip("."): value}
    parts = (_flattened(getattr(value, field.name), f"{name}.{field.name}") for field in dataclasses.fields(value))
    return {key: inner for part in parts for key, inner in part.items()}


def _rebuilt(kind: Any, value_of: Callable[[str], Any], name: str = "") -> Any:
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
        return value_of(name.lstrip("."))
    return kind(
        **{field: _rebuilt(inner, value_of, f"{name}.{field}") for field, inner in get_type_hints(kind).items()}
    )
