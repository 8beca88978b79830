"""Running a prepared network on all cores."""

import functools
import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from vise_kg.errors import ViseError
from vise_kg.images.finding import content_hash
from vise_kg.images.loader import ImageSource, UnreadableImageError
from vise_kg.images.preprocessing import Pixels
from vise_kg.inference.compiled import core
from vise_kg.inference.compiled.graphs import GRAPH_FILE, float_graph
from vise_kg.models.pretrained import Pretrained
from vise_kg.ontology.hierarchy import Floats
from vise_kg.parallel import cores, map_ahead

_STARTING = threading.Lock()


class CompiledEncoder:
    """Each thread decodes a photo and then runs the network on it, so the two overlap without fighting for cores."""

    def __init__(self, pretrained: Pretrained, precision: str, int8_graph: Path | None = None) -> None:
        self.precision = precision
        self._pretrained, self._int8_graph = pretrained, int8_graph
        self._runner = functools.cache(self._compile)

    @functools.cached_property
    def key(self) -> str:
        # An int8 network depends on its calibration photos too.
        calibration = content_hash((self._int8_graph / GRAPH_FILE).with_suffix(".bin"))[:12] if self._int8_graph else ""
        return f"{self._pretrained.key}-{self.precision}{calibration}"

    def encode(self, sources: Iterable[ImageSource]) -> Iterator[Floats | UnreadableImageError]:
        rest = iter(sources)
        if not (first := list(islice(rest, cores()))):
            return iter(())
        # A few photos are done soonest with all cores on each, and many with a core for each.
        with _STARTING:
            run = self._runner(cores() if len(first) == cores() else 1)

        def encode_one(source: ImageSource) -> Floats | UnreadableImageError:
            try:
                return run(self._pretrained.preprocessing.pixels(source))
            except UnreadableImageError as error:
                return error

        return map_ahead(encode_one, chain(first, rest))

    def _compile(self, streams: int) -> Callable[[Pixels], Floats]:
        graph = (self._int8_graph or float_graph(self._pretrained)) / GRAPH_FILE
        settings = {
            "NUM_STREAMS": streams,
            "INFERENCE_NUM_THREADS": cores(),
            "ENABLE_HYPER_THREADING": streams > 1,
            "ENABLE_CPU_PINNING": False,
            "INFERENCE_PRECISION_HINT": "bf16" if self.precision == "bf16" else "f32",
        }
        try:
            network = core().compile_model(graph, "CPU", settings)
        except RuntimeError as error:
            raise ViseError(f"{graph} is damaged. Delete its folder, and the network will be prepared anew.") from error
        idle: SimpleQueue[Any] = SimpleQueue()

        def run(pixels: Pixels) -> Floats:
            try:
                request = idle.get_nowait()
            except Empty:
                request = network.create_infer_request()
            request.get_input_tensor().data[0] = pixels
            request.infer(share_outputs=True)
            features: Floats = request.get_output_tensor().data[0].copy()
            idle.put(request)
            return features

        # OpenVINO's bindings set themselves up on first use, and deadlock if two threads get there together.
        size = self._pretrained.preprocessing.size
        run(np.zeros((size, size, 3), np.uint8))
        return run


def has_bf16() -> bool:
    return "BF16" in core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
