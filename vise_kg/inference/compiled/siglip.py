"""SigLIP's image model in int8, built straight from its weights, with neither torch nor calibration photos."""

import math
from typing import Any

import numpy as np
import openvino as ov
from openvino import opset13 as ops
from safetensors import safe_open

from vise_kg.files.hub import WEIGHTS_FILE
from vise_kg.inference.compiled import layers
from vise_kg.inference.compiled.layers import Node, floats, int8_linear, reshape, transpose
from vise_kg.models.pretrained import Pretrained, is_siglip, read_config
from vise_kg.ontology.hierarchy import Floats

VERSION = 1
"""Raise it with any change to the features, since caches go by it."""
_PREFIX = "vision_model."


def can_build(pretrained: Pretrained) -> bool:
    if not is_siglip(pretrained.folder):
        return False
    activation = read_config(pretrained.folder).get("vision_config", {}).get("hidden_act", "gelu_pytorch_tanh")
    with safe_open(pretrained.folder / WEIGHTS_FILE, "np") as weights:
        stored_as = weights.get_slice(f"{_PREFIX}head.probe").get_dtype()
    return (activation, stored_as) == ("gelu_pytorch_tanh", "F32")


def int8_siglip(pretrained: Pretrained) -> Any:
    with safe_open(pretrained.folder / WEIGHTS_FILE, "np") as weights:
        return _Builder(pretrained, weights).model()


class _Builder:
    def __init__(self, pretrained: Pretrained, weights: Any) -> None:
        config = read_config(pretrained.folder).get("vision_config", {})
        self._weights, self._preprocessing = weights, pretrained.preprocessing
        self._heads, self._depth = config.get("num_attention_heads", 12), config.get("num_hidden_layers", 12)
        self._epsilon = config.get("layer_norm_eps", 1e-6)

    def model(self) -> Any:
        pixels = ops.parameter([1, self._preprocessing.size, self._preprocessing.size, 3], ov.Type.u8)
        tokens = self._embedded(pixels)
        for number in range(self._depth):
            name = f"encoder.layers.{number}"
            tokens += self._attended(f"{name}.self_attn", self._norm(f"{name}.layer_norm1", tokens))
            hidden = int8_linear(self._norm(f"{name}.layer_norm2", tokens), *self._layer(f"{name}.mlp.fc1"))
            tokens += layers.int8_linear_after_gelu(layers.gelu(hidden), *self._layer(f"{name}.mlp.fc2"))
        return ov.Model([self._pooled(self._norm("post_layernorm", tokens))], [pixels])

    def _embedded(self, pixels: Node) -> Node:
        mean, std = (255 * np.array([[[part]]]) for part in (self._preprocessing.mean, self._preprocessing.std))
        image = transpose((ops.convert(pixels, "f32") - floats(mean)) / floats(std), 0, 3, 1, 2)
        kernel, bias = self._layer("embeddings.patch_embedding")
        grid = ops.convolution(image, floats(kernel), list(kernel.shape[2:]), [0, 0], [0, 0], [1, 1])
        positions = self._tensor("embeddings.position_embedding.weight")
        return reshape(transpose(grid, 0, 2, 3, 1), 1, -1, len(bias)) + floats([positions + bias])

    def _attended(self, name: str, tokens: Node) -> Node:
        count = tokens.shape[1]
        parts = zip(*(self._layer(f"{name}.{part}_proj") for part in "qkv"), strict=True)
        projected = ops.split(int8_linear(tokens, *map(np.concatenate, parts)), 2, 3).outputs()
        queries, keys, values = (transpose(reshape(part, 1, count, self._heads, -1), 0, 2, 1, 3) for part in projected)
        attention = ops.softmax(ops.matmul(queries, keys, False, True) * floats(1 / math.sqrt(keys.shape[3])), 3)
        mixed = reshape(transpose(ops.matmul(attention, values, False, False), 0, 2, 1, 3), 1, count, -1)
        return int8_linear(mixed, *self._layer(f"{name}.out_proj"))

    def _pooled(self, tokens: Node) -> Node:
        """The attention of one fixed query. That lets keys and values be projected once, and not for each token."""
        width = tokens.shape[2]
        to_query, to_key, to_value = self._tensor("head.attention.in_proj_weight").reshape(3, self._heads, -1, width)
        query_bias, _, value_bias = self._tensor("head.attention.in_proj_bias").reshape(3, self._heads, -1)
        query = to_query @ self._tensor("head.probe").ravel() + query_bias
        probes = np.einsum("hd,hdc->hc", query, to_key) / math.sqrt(query.shape[1])
        attention = ops.softmax(ops.matmul(floats([probes]), tokens, False, True), 2)
        means = reshape(ops.matmul(attention, tokens, False, False), self._heads, 1, width)
        mixed = reshape(ops.matmul(means, floats(to_value), False, True), 1, 1, width) + floats(value_bias.ravel())
        pooled = layers.linear(mixed, *self._layer("head.attention.out_proj"))
        hidden = layers.linear(self._norm("head.layernorm", pooled), *self._layer("head.mlp.fc1"))
        return reshape(pooled + layers.linear(layers.gelu(hidden), *self._layer("head.mlp.fc2")), 1, width)

    def _norm(self, name: str, tokens: Node) -> Node:
        return layers.layer_norm(tokens, *self._layer(name), self._epsilon)

    def _layer(self, name: str) -> tuple[Floats, Floats]:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _tensor(self, name: str) -> Floats:
        tensor: Floats = self._weights.get_tensor(_PREFIX + name)
        return tensor
