"""The tuned CPU path: exported graphs with int8 matrix products, run by ONNX Runtime."""

import os
import threading
from functools import cache
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from balm_core import paths
from balm_core.engines import graphs
from balm_core.engines.base import Engine, Stage
from balm_core.errors import BalmError, first_line
from balm_core.storage.folder import StoredModel, bridge_prefix, language_prefix

# ONNX Runtime reports usage over the network unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

_CPU = ["CPUExecutionProvider"]
MOST_WORKERS = 4  # Past this the threads wait for Python's lock, and each costs memory.


class OnnxEngine(Engine):
    device = "cpu"
    precision = "int8"
    batch_sentences = 64
    batch_pieces = 256  # Few enough for the activations to stay in a core's cache.

    def __init__(self, stored: StoredModel) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.workers = min(cores or 1, MOST_WORKERS)
        self._stored = stored
        self._graphs: dict[tuple[Stage, str], _Graph] = {}
        self._lock = threading.Lock()

    def run(self, stage: Stage, language: str, inputs: list[Any]) -> list[Any]:
        with self._lock:
            if (stage, language) not in self._graphs:
                self._graphs[stage, language] = _Graph(self._stored, stage, language)
        return self._graphs[stage, language].run(inputs)

    def fetch(self, tensor: Any) -> NDArray[Any]:
        return tensor


@cache
def _fast_int8_overflows() -> bool:
    """On an x86 processor without VNNI it does, and a slower kernel is needed. One product tells."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    probe = onnxruntime.InferenceSession(
        (paths.resource("graphs") / graphs.PROBE).read_bytes(), options, providers=_CPU
    )
    [product] = probe.run(None, {"a": np.full((4, 64), 255, np.uint8), "b": np.full((64, 64), 127, np.int8)})
    return bool((product != 64 * 255 * 127).any())


class _Graph:
    """One stage's graph, filled with one language's weights."""

    def __init__(self, stored: StoredModel, stage: Stage, code: str) -> None:
        folder = graphs.find_graph(stored.manifest.config, stage, code)
        if folder is None:
            raise BalmError("This model's int8 graphs have been deleted; load it again to rebuild them.")
        try:
            graph = (folder / graphs.GRAPH).read_bytes()
            content = (folder / graphs.BINDINGS).read_bytes()
            bindings = msgspec.json.decode(content, type=dict[str, graphs.Binding])
            # The session may point into these arrays, so they live as long as it does.
            self._constants = _constants(stored, stage, code, bindings)
            options = onnxruntime.SessionOptions()
            options.add_external_initializers(list(bindings), self._constants)
            options.intra_op_num_threads = 1  # A batch on each core beats all cores on one batch.
            # Each of these would keep, for each graph, the most memory that it has ever needed.
            options.enable_mem_pattern = options.enable_cpu_mem_arena = False
            options.log_severity_level = 4
            options.add_session_config_entry("session.x64quantprecision", str(int(_fast_int8_overflows())))
            # The fused layer norm is many times slower than the plain one.
            self._session = onnxruntime.InferenceSession(
                graph,
                options,
                providers=_CPU,
                disabled_optimizers=["SkipLayerNormFusion"],
            )
        except BalmError:
            raise
        except Exception as error:  # ONNX Runtime's errors have no narrower base.
            raise BalmError(
                f"Cannot use the graph {folder} ({first_line(error)}); delete it to rebuild it."
            ) from error
        self._inputs = [value.name for value in self._session.get_inputs()]
        self._outputs = [value.name for value in self._session.get_outputs()]

    def run(self, inputs: list[Any]) -> list[Any]:
        return self._session.run(self._outputs, dict(zip(self._inputs, inputs, strict=True)))


def _constants(
    stored: StoredModel, stage: Stage, code: str, bindings: dict[str, graphs.Binding]
) -> list[Any]:
    prefix = bridge_prefix(code) if stage is Stage.BRIDGE else language_prefix(code)
    stored.check_shapes({prefix + binding.weight: binding.shape for binding in bindings.values()})
    int8 = cache(stored.weights.int8)

    def array(binding: graphs.Binding) -> NDArray[Any]:
        name = prefix + binding.weight
        if binding.form == "float32":
            return stored.weights.float32(name)
        matrix, scale = int8(name)
        return matrix if binding.form == "int8" else scale

    return [onnxruntime.OrtValue.ortvalue_from_numpy(array(binding)) for binding in bindings.values()]
