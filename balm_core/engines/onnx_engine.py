"""The tuned CPU path: exported graphs with int8 matrix products, run by ONNX Runtime."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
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
    batch_sentences = 128
    batch_pieces = 384  # Few enough for the activations to stay in a core's cache.

    def __init__(self, stored: StoredModel) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.workers = min(cores or 1, MOST_WORKERS)
        self._graphs = {key: _Graph(stored, *key) for key in graphs.stages_of(stored.manifest.config)}
        stored.check_shapes(
            {name: shape for own in self._graphs.values() for name, shape in own.shapes.items()}
        )

    def run(self, stage: Stage, language: str, inputs: list[Any]) -> list[Any]:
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


@cache
def _share_memory() -> None:
    """One arena for all graphs. With none, the system zeroes the pages of each large tensor anew."""
    kind, place = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, onnxruntime.OrtMemType.DEFAULT
    onnxruntime.create_and_register_allocator(onnxruntime.OrtMemoryInfo("Cpu", kind, 0, place), None)


class _Graph:
    """One stage's graph with one language's weights. It is opened when first run, as many never are."""

    def __init__(self, stored: StoredModel, stage: Stage, code: str) -> None:
        folder = graphs.find_graph(stored.manifest.config, stage, code)
        assert folder is not None
        self._folder, self._weights = folder, stored.weights
        self._prefix = bridge_prefix(code) if stage is Stage.BRIDGE else language_prefix(code)
        with self._explained():
            content = (folder / graphs.BINDINGS).read_bytes()
            self._bindings = msgspec.json.decode(content, type=dict[str, graphs.Binding])
        self.shapes = {self._prefix + binding.weight: binding.shape for binding in self._bindings.values()}
        self._session: Any = None
        self._lock = threading.Lock()

    def run(self, inputs: list[Any]) -> list[Any]:
        with self._lock:
            if self._session is None:
                with self._explained():
                    self._open()
        return self._session.run(self._outputs, dict(zip(self._inputs, inputs, strict=True)))

    def _open(self) -> None:
        # ONNX Runtime may point into these arrays, so they live as long as the graph does.
        self._constants = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in self._arrays()]
        options = onnxruntime.SessionOptions()
        options.add_external_initializers(list(self._bindings), self._constants)
        options.intra_op_num_threads = 1  # A batch on each core beats all cores on one batch.
        options.enable_mem_pattern = False  # It would remember every shape.
        _share_memory()
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.log_severity_level = 4
        options.add_session_config_entry("session.x64quantprecision", str(int(_fast_int8_overflows())))
        self._session = onnxruntime.InferenceSession(
            (self._folder / graphs.GRAPH).read_bytes(),
            options,
            providers=_CPU,
            disabled_optimizers=["SkipLayerNormFusion", "BiasGeluFusion"],  # Slower than what they fuse.
        )
        self._inputs = [value.name for value in self._session.get_inputs()]
        self._outputs = [value.name for value in self._session.get_outputs()]

    def _arrays(self) -> Iterator[NDArray[Any]]:
        int8 = cache(self._weights.int8)
        for binding in self._bindings.values():
            name = self._prefix + binding.weight
            if binding.form == "float32":
                yield self._weights.float32(name)
            else:
                matrix, scale = int8(name)
                yield matrix if binding.form == "int8" else scale

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # ONNX Runtime's errors have no narrower base.
            cause = first_line(error)
            raise BalmError(
                f"Cannot use the graph {self._folder} ({cause}); delete it to rebuild it."
            ) from error
