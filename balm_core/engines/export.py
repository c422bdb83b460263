"""Exports the stages of a model as int8 ONNX graphs without weights.

    python -m balm_core.engines.export MODEL [OUT]

writes the graphs that OUT lacks; OUT is the user's cache by default.
"""

import sys
from pathlib import Path
from typing import Any

import msgspec
import onnx.parser
import onnx_ir as ir
import onnxscript.optimizer
import torch
from torch import Tensor, nn
from torch.export import Dim

from balm_core.config import MeanPoolingConfig, ModelConfig
from balm_core.engines import graphs
from balm_core.engines.base import Stage
from balm_core.engines.graphs import Binding
from balm_core.engines.operators import swap_in
from balm_core.engines.stages import build_stage
from balm_core.network.balm import Balm
from balm_core.storage.folder import staged_folder
from balm_core.storage.manifest import read_manifest

_PROBE = """
<ir_version: 10, opset_import: ["": 21]>
probe (uint8[m, k] a, int8[k, n] b) => (int32[m, n] c) { c = MatMulInteger(a, b) }
"""


def _example(network: Balm, stage: Stage, code: str) -> list[tuple[Tensor, dict[int, Any]]]:
    """A stage's inputs, each with the axes that may vary. No size is 0 or 1, which tracing would fix."""
    rows, both = {0: Dim.DYNAMIC}, {0: Dim.DYNAMIC, 1: Dim.DYNAMIC}
    thoughts = torch.zeros(2, network.config.languages[code].thought_size)
    if stage is Stage.ENCODE:
        return [(torch.zeros(2, 3, dtype=torch.int64), both), (torch.ones(2, 3, dtype=torch.bool), both)]
    if stage is Stage.SCORE:
        return [(thoughts, rows), *((torch.zeros(2, 3, dtype=torch.int64), both) for _ in range(2))]
    if stage is not Stage.STEP:
        return [(thoughts, rows)]
    decoder = network.language(code).decoder
    assert decoder is not None
    with torch.no_grad():
        memory, first = decoder.start(thoughts)
        _, state = decoder.advance(torch.zeros(2, 5, dtype=torch.int64), memory, first)
    return [
        *((torch.zeros(7, dtype=torch.int64), rows) for _ in ("parents", "pieces", "seats")),
        (torch.zeros(2, 6, dtype=torch.int64), both),
        (torch.zeros(4, dtype=torch.int64), rows),
        *((tensor.contiguous(), rows) for tensor in memory),
        *(
            (t, {i: Dim.DYNAMIC for i in range(t.ndim) if i == 0 or t.shape[i] != t0.shape[i]})
            for t0, t in zip(first, state, strict=True)
        ),
    ]


class _Packed(nn.Module):
    """Takes a stage's inputs as one list, so that their shapes can be described by one list."""

    def __init__(self, stage: nn.Module) -> None:
        super().__init__()
        self.stage = stage

    def forward(self, inputs: list[Tensor]) -> list[Tensor]:
        return self.stage(*inputs)


def export_graph(config: ModelConfig, stage: Stage, code: str, folder: Path) -> None:
    network = Balm(config).eval()
    inputs, shapes = map(list, zip(*_example(network, stage, code), strict=True))
    # int8 moves mean-pooled BERT vectors, which lie close together, by up to a fifth of their spread.
    is_delicate = stage is Stage.ENCODE and isinstance(config.languages[code].pooling, MeanPoolingConfig)
    part = network.bridges[code] if stage is Stage.BRIDGE else network.language(code)
    sources = swap_in(part, int8=not is_delicate)
    module = _Packed(build_stage(network, stage, code)).eval()
    program = torch.onnx.export(
        module,
        (inputs,),
        dynamic_shapes=(shapes,),
        dynamo=True,
        optimize=False,
        opset_version=23,
        verbose=False,
    )
    assert program is not None
    tensors = module.state_dict(keep_vars=True)
    bindings = {n: sources[id(tensors[n])] for n in program.model.graph.initializers if n in tensors}
    used = _drop_weights(program.model, bindings)
    with staged_folder(folder) as staging:
        (staging / graphs.GRAPH).write_bytes(ir.to_proto(program.model).SerializeToString())
        (staging / graphs.BINDINGS).write_bytes(msgspec.json.encode(used))


def _drop_weights(model: ir.Model, bindings: dict[str, Binding]) -> dict[str, Binding]:
    """Simplify the graph and leave its weights as references to external data. Returns those in use."""
    graph = model.graph
    # The weights are inputs while the optimiser runs, or it would fold their random values into the graph.
    weights = {name: graph.initializers.pop(name) for name in bindings}
    for value in weights.values():
        value.const_value = None
        graph.inputs.append(value)
    onnxscript.optimizer.optimize(model)
    for name, value in weights.items():
        graph.inputs.remove(value)
        if value.uses():
            assert value.dtype is not None and value.shape is not None
            value.const_value = ir.ExternalTensor(
                "unbound", None, None, value.dtype, shape=value.shape, name=name
            )
            graph.register_initializer(value)
    # The exporter's notes are stack traces, with paths of the machine that it ran on.
    for node in graph:
        node.metadata_props.clear()
        for value in node.outputs:
            value.metadata_props.clear()
    graph.metadata_props.clear()
    for value in (*graph.inputs, *graph.initializers.values()):
        value.metadata_props.clear()
    return {name: binding for name, binding in bindings.items() if name in graph.initializers}


def export_model(model: Path, out: Path) -> None:
    config = read_manifest(model).config
    for stage, code in graphs.stages_of(config):
        folder = out / graphs.graph_name(config, stage, code)
        if not folder.exists():
            export_graph(config, stage, code, folder)
    (out / graphs.PROBE).write_bytes(onnx.parser.parse_model(_PROBE).SerializeToString())


if __name__ == "__main__":
    export_model(Path(sys.argv[1]), Path(sys.argv[2]) if len(sys.argv) > 2 else graphs.graph_cache())
