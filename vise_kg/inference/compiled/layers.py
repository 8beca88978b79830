"""A transformer's layers as OpenVINO operations, on tokens of the shape [1, tokens, channels].

The int8 layers scale each token by its own peak. So they need no calibration photos, and the few tokens that a
vision transformer makes a hundred times larger than the rest do not drown them.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from openvino import opset13 as ops

from vise_kg.ontology.hierarchy import Floats

Node: TypeAlias = Any
_GELU_MINIMUM = -0.17
_MIXED_CHANNELS = 32


def floats(values: ArrayLike) -> Node:
    return ops.constant(np.asarray(values, np.float32))


def reshape(node: Node, *shape: int) -> Node:
    return ops.reshape(node, np.array(shape), special_zero=False)


def transpose(node: Node, *order: int) -> Node:
    return ops.transpose(node, np.array(order))


def linear(node: Node, weight: Floats, bias: Floats) -> Node:
    return ops.matmul(node, floats(weight), transpose_a=False, transpose_b=True) + floats(bias)


def layer_norm(tokens: Node, weight: Floats, bias: Floats, epsilon: float) -> Node:
    return ops.mvn(tokens, np.array([2]), True, epsilon, "inside_sqrt") * floats([[weight]]) + floats([[bias]])


def gelu(node: Node) -> Node:
    """The usual tanh approximation, as a sigmoid, which OpenVINO computes several times faster."""
    slope = 2 * math.sqrt(2 / math.pi)
    return node * ops.sigmoid(node * (node * node * floats(slope * 0.044715) + floats(slope)))


def int8_linear(tokens: Node, weight: Floats, bias: Floats) -> Node:
    # A few channels are ten times the rest. Mixing each with its neighbours, and the weights alike, evens them out.
    mixing = _hadamard(math.gcd(_MIXED_CHANNELS, weight.shape[1]))
    groups = ops.matmul(reshape(tokens, 1, -1, len(mixing)), floats(mixing), transpose_a=False, transpose_b=True)
    mixed, mixed_weight = reshape(groups, *tokens.shape), (weight.reshape(-1, len(mixing)) @ mixing)
    scale = ops.maximum(_peak(ops.abs(mixed)), floats(1e-6))
    # Without VNNI, a processor adds two products in 16 bits, which bytes around 128 would overflow with larger weights.
    product = _int8_product(mixed / scale, mixed_weight.reshape(weight.shape), zero=128, largest_weight=90)
    return product * scale + floats(bias)


def int8_linear_after_gelu(tokens: Node, weight: Floats, bias: Floats) -> Node:
    """GELU gives hardly anything below zero, so most of the 256 levels can go to the positive side."""
    zero = 20
    scale = ops.maximum(_peak(tokens), floats(_GELU_MINIMUM / _lowest(zero)))
    return _int8_product(tokens / scale, weight, zero=zero, largest_weight=127) * scale + floats(bias)


def _int8_product(tokens: Node, weight: Floats, *, zero: int, largest_weight: int) -> Node:
    """Tokens of at most 1 become bytes in which `zero` stands for 0."""
    steps = np.maximum(np.abs(weight).max(1), 1e-12).reshape(-1, 1, 1, 1) / largest_weight
    kernel = ops.convert(ops.constant(np.round(weight[:, :, None, None] / steps).astype(np.int8)), "f32")
    # As a 1x1 convolution, since OpenVINO's int8 matrix product is no faster than fp32 on AVX2.
    row = transpose(reshape(tokens, 1, *tokens.shape), 0, 3, 1, 2)
    row = ops.fake_quantize(row, floats(_lowest(zero)), floats(1), floats(_lowest(zero)), floats(1), 256)
    product = ops.convolution(row, kernel * floats(steps), [1, 1], [0, 0], [0, 0], [1, 1])
    return reshape(transpose(product, 0, 2, 3, 1), 1, tokens.shape[1], -1)


def _lowest(zero: int) -> float:
    return -zero / (255 - zero)


def _peak(tokens: Node) -> Node:
    return ops.reduce_max(tokens, np.array([2]), keep_dims=True)


def _hadamard(size: int) -> Floats:
    """A rotation that is its own inverse, for a power of two."""
    signs = np.bitwise_count(np.arange(size)[:, None] & np.arange(size)) % 2
    return np.where(signs, -1, 1).astype(np.float32) / np.float32(math.sqrt(size))
