"""Backbones compiled for the processor by OpenVINO."""

import functools
import sys
from typing import Any

# OpenVINO and NNCF report their use as soon as they are imported. Both go without when this import fails.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]


@functools.cache
def core() -> Any:
    import openvino

    return openvino.Core()
