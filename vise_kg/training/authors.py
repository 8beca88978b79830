"""Importing the models that the VisE authors released."""

import json
import pickle
import tempfile
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor

from vise_kg.errors import ViseError
from vise_kg.files.atomic import atomic_folder
from vise_kg.files.hub import WEIGHTS_FILE
from vise_kg.files.locations import PathLike
from vise_kg.files.text import existing, read_text
from vise_kg.inference.encoders import runs_compiled
from vise_kg.models.pretrained import Pretrained, find_pretrained
from vise_kg.ontology.borrowing import meaningful_types
from vise_kg.ontology.hierarchy import Hierarchy
from vise_kg.ontology.nodes import hierarchy_of
from vise_kg.scoring.folder import About, check_target, write_model
from vise_kg.scoring.ontology_head import OntologyHead
from vise_kg.scoring.outputs import Outputs
from vise_kg.scoring.scorer import Scorer
from vise_kg.sources.graphml import read_graph_nodes, read_graphml

_PARTS = {"0": "conv1", "1": "bn1", "4": "layer1", "5": "layer2", "6": "layer3", "7": "layer4"}
_TIMM_CONFIG = {
    "architecture": "resnet50",
    "pretrained_cfg": {
        "input_size": [3, 224, 224],
        "interpolation": "bilinear",
        "mean": [0.485, 0.456, 0.406],
        "std": [0.229, 0.224, 0.225],
        "num_classes": 1000,
        "first_conv": "conv1",
        "classifier": "fc",
    },
}


class _Config(msgspec.Struct):
    graph: str
    model_checkpoint: str
    model_type: Literal["classification", "ontology"]
    weighting_scheme: Literal["distance", "centrality"] | None = None
    leaf_node_weight: float | None = None
    redundancy_removal: bool | None = None


def import_model(config: PathLike, out: PathLike, *, replace: bool = False) -> dict[str, Any]:
    """Turn a model in the authors' layout, named by its YAML file, into a model folder. No code in it is run."""
    check_target(Path(out), replace=replace)
    try:
        settings = msgspec.yaml.decode(read_text(config), type=_Config)
    except msgspec.DecodeError as error:
        raise ViseError(f"{config} is not the YAML file of a VisE model: {error}.") from error
    graph, checkpoint = (Path(config).parent / name for name in (settings.graph, settings.model_checkpoint))
    hierarchy = hierarchy_of(read_graphml(graph), "imported")
    weights = _read_checkpoint(checkpoint)
    head = _head(settings, hierarchy, graph, weights)
    with tempfile.TemporaryDirectory() as scratch, atomic_folder(out) as folder:
        (Path(scratch) / "config.json").write_text(json.dumps(_TIMM_CONFIG), encoding="utf-8")
        (Path(scratch) / WEIGHTS_FILE).write_bytes(save(_backbone_weights(weights)))
        pretrained = find_pretrained(scratch, exact=True)
        _check_backbone(pretrained, checkpoint)
        pretrained.copy_to(folder / "backbone")
        about = About(preprocessing=pretrained.preprocessing, precision="fp32")
        write_model(folder, about, Scorer(hierarchy, head, frozenset(meaningful_types(hierarchy))))
    return {"model": str(out), "leaves": len(hierarchy.leaves), "outputs": len(head.bias)}


def _read_checkpoint(file: Path) -> dict[str, Tensor]:
    try:
        state = torch.load(existing(file), map_location="cpu", weights_only=True)["model"]
        weights = {name.removeprefix("module."): tensor.contiguous() for name, tensor in state.items()}
    except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, TypeError, AttributeError) as error:
        raise ViseError(
            f"{file} is not a checkpoint of plain weights under `model`. Nothing else is loaded."
        ) from error
    if not {"_fc.weight", "_fc.bias"} <= weights.keys():
        raise ViseError(f"{file} has no head `_fc`, so it is not a VisE model.")
    return weights


def _backbone_weights(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    return {
        name.replace(f"_features.{number}", part, 1): tensor
        for name, tensor in weights.items()
        for number, part in _PARTS.items()
        if name.startswith(f"_features.{number}.")
    }


def _check_backbone(pretrained: Pretrained, checkpoint: Path) -> None:
    import timm

    try:  # Strictly, since timm's own loader would leave missing layers random.
        timm.create_model("resnet50", num_classes=0).load_state_dict(load_file(pretrained.folder / WEIGHTS_FILE))
    except RuntimeError as error:
        raise ViseError(f"{checkpoint} does not hold a whole ResNet-50 under `_features`.") from error
    if runs_compiled("auto"):
        from vise_kg.inference.compiled.graphs import float_graph

        float_graph(pretrained)


def _head(settings: _Config, hierarchy: Hierarchy, graph: Path, weights: dict[str, Tensor]) -> OntologyHead:
    is_flat = settings.model_type == "classification"
    index = "class_idx" if is_flat else "ontology_rr_idx" if settings.redundancy_removal else "ontology_idx"
    nodes = [
        node for node in read_graph_nodes(graph) if getattr(node, index) is not None and (node.leaf or not is_flat)
    ]
    rows = {hierarchy.index[node.id]: getattr(node, index) for node in nodes}
    if sorted(rows.values()) != list(range(len(weights["_fc.bias"]))) or not rows.keys() >= set(
        hierarchy.leaf_positions
    ):
        raise ViseError(f"The {index} values in {graph} do not number the model's {len(weights['_fc.bias'])} outputs.")
    positions = np.array(sorted(rows))
    # The authors keep the unreduced distances, even after redundancy removal.
    node_weights = hierarchy.weights(settings.weighting_scheme or "none", leaf_weight=settings.leaf_node_weight or 1)
    weight, bias = (
        weights[name].float().numpy()[[rows[at] for at in positions]] for name in ("_fc.weight", "_fc.bias")
    )
    outputs = Outputs.at(hierarchy, positions, node_weights)
    return OntologyHead(weight, bias, outputs, "leaf" if is_flat else "product", normalise=False)
