"""Quantising a network to int8 with the help of some photos."""

import contextlib
import io
import logging
from collections.abc import Sequence
from typing import Any

import nncf
import numpy as np
import openvino as ov
from openvino import opset13 as ops

from vise_kg.images.preprocessing import Pixels
from vise_kg.inference.compiled import core

_ATTENTION = ("Softmax", "ScaledDotProductAttention")
# Between convolutions, these are as quick in fp32, and rounding their inputs would only add noise.
_KEPT_IN_FLOAT = ["Add", "Subtract", "Multiply", "Divide", "AvgPool", "ReduceMean", "ReduceL2"]


def calibrated(model: Any, photos: Sequence[Pixels]) -> Any:
    batches = [pixels[None].copy() for pixels in photos]
    kinds = {step.get_type_name() for step in model.get_ops()}
    settings: dict[str, Any] = {}
    if not kinds.isdisjoint(_ATTENTION):
        settings = {"model_type": nncf.ModelType.TRANSFORMER}
    elif "GroupConvolution" not in kinds:
        _round_convolutions(model, batches)
        settings = {
            "preset": nncf.QuantizationPreset.MIXED,
            "ignored_scope": nncf.IgnoredScope(types=_KEPT_IN_FLOAT, validate=False),
            "advanced_parameters": nncf.AdvancedQuantizationParameters(disable_bias_correction=True),
        }
    nncf.set_log_level(logging.ERROR)
    with contextlib.redirect_stdout(io.StringIO()):  # NNCF draws its progress among our results.
        return nncf.quantize(model, nncf.Dataset(batches), subset_size=len(batches), **settings)


def _round_convolutions(model: Any, batches: Sequence[Pixels]) -> None:
    """Round the weights to what int8 can hold, and take the mean effect of that out of each bias.

    That effect is most of the error in CLIP's ResNet, and NNCF's own corrections leave most of it in.
    """
    layers = [(step, bias) for step in model.get_ordered_ops() if (bias := _bias_input(step))]
    if not layers:
        return
    means = [ops.reduce_mean(convolution.input_value(0), np.array([0, 2, 3])) for convolution, _ in layers]
    probe = core().compile_model(ov.Model(means, model.get_parameters()), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    measured = zip(*(probe(batch).to_tuple() for batch in batches), strict=True)
    for number, ((convolution, bias), inputs) in enumerate(zip(layers, measured, strict=True)):
        weight = _constant(convolution.input(1))
        # NNCF gives the first layer seven bits, so that its sums cannot overflow.
        steps = np.maximum(np.abs(weight).max((1, 2, 3), keepdims=True), 1e-12) / (127 if number else 63)
        rounded = np.round(weight / steps) * steps
        shift = (rounded - weight).sum((2, 3)) @ np.mean(inputs, axis=0)
        convolution.input(1).replace_source_output(ops.constant(rounded).output(0))
        bias.replace_source_output(ops.constant(_constant(bias) - shift[:, None, None]).output(0))


def _bias_input(step: Any) -> Any:
    """Where the bias is added, if this is a plain convolution that has one."""
    if step.get_type_name() != "Convolution" or _constant(step.input(1)) is None or len(step.shape) != 4:
        return None
    first, *others = (target.get_node() for target in step.output(0).get_target_inputs())
    has_bias = not others and first.get_type_name() == "Add" and _constant(first.input(1)) is not None
    return first.input(1) if has_bias else None


def _constant(port: Any) -> Any:
    source = port.get_source_output().get_node()
    return source.get_data() if source.get_type_name() == "Constant" else None
