"""Stand-ins for torch modules that export as int8 or as single operations. They only run as graphs."""

from typing import Any

import torch
from torch import Tensor, nn

from balm_core.engines.graphs import Binding
from balm_core.network.layers import Attend

NARROW = 64  # A matrix with a side this short costs little, so it stays float32.


class Int8Matrix(nn.Module):
    def __init__(self, original: nn.Linear | nn.Embedding) -> None:
        super().__init__()
        self.weight = nn.Buffer(torch.empty(original.weight.shape, dtype=torch.int8))
        self.scale = nn.Buffer(torch.empty(original.weight.shape[0], 1))
        self.bias: Any = getattr(original, "bias", None)


class Int8Embedding(Int8Matrix):
    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.weight).float() * nn.functional.embedding(ids, self.scale)


class Int8Linear(Int8Matrix):
    def forward(self, x: Tensor) -> Tensor:
        # Each row has a scale of its own. With one for the whole batch, which is what ONNX Runtime's own
        # quantiser uses, a sentence's translation would depend on its neighbours.
        step = x.abs().amax(dim=-1, keepdim=True) * (1 / 127)
        zeros = torch.full((*x.shape[:-1], 1), 128, dtype=torch.uint8)
        rows = torch.onnx.ops.symbolic(
            "QuantizeLinear",
            [x, step, zeros],
            {"axis": -1, "block_size": x.shape[-1]},
            dtype=torch.uint8,
            shape=x.shape,
        )
        product = torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            [rows, self.weight.T, step, self.scale.flatten(), torch.tensor(128, dtype=torch.uint8)],
            dtype=torch.float32,
            shape=[*x.shape[:-1], self.weight.shape[0]],
            version=1,
        )
        return product + self.bias


class FusedAttend(Attend):
    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None) -> Tensor:
        inputs = [queries, keys, values]
        if mask is not None:
            inputs.append(mask.expand(*mask.shape[:-2], queries.shape[1], -1))
        heads: dict[str, Any] = {"q_num_heads": self.heads, "kv_num_heads": self.heads}
        return torch.onnx.ops.symbolic("Attention", inputs, heads, dtype=queries.dtype, shape=queries.shape)


class FusedGru(nn.Module):
    """Tracing would unroll a GRU for one length. This one stays float32."""

    def __init__(self, original: nn.GRU) -> None:
        super().__init__()
        self.weights = nn.ParameterList(original.parameters())

    def forward(self, x: Tensor, first: Tensor) -> tuple[Tensor, Tensor]:
        # torch orders the gates reset, update, new; ONNX orders them update, reset, new.
        gates = (weight.chunk(3) for weight in self.weights)
        reading, recurring, *biases = (torch.cat([z, r, n])[None] for r, z, n in gates)
        rows, length, size = *x.shape[:2], first.shape[2]
        states, last = torch.onnx.ops.symbolic_multi_out(
            "GRU",
            [x.transpose(0, 1), reading, recurring, torch.cat(biases, dim=1), None, first],
            {"hidden_size": size, "linear_before_reset": 1},
            dtypes=[x.dtype] * 2,
            shapes=[[length, 1, rows, size], first.shape],
        )
        return states.squeeze(1).transpose(0, 1), last


def swap_in(part: nn.Module, int8: bool) -> dict[int, Binding]:
    """Swap the stand-ins into `part`. Returns the stored weight behind each of its tensors, by `id`."""
    stored = {id(p): (name, tuple(p.shape)) for name, p in part.named_parameters()}
    sources = {key: Binding(name, shape, "float32") for key, (name, shape) in stored.items()}
    for parent in list(part.modules()):
        for name, child in list(parent.named_children()):
            if isinstance(child, Attend):
                setattr(parent, name, FusedAttend(child.heads))
            elif isinstance(child, nn.GRU):
                setattr(parent, name, FusedGru(child))
            elif int8 and isinstance(child, nn.Linear | nn.Embedding) and min(child.weight.shape) > NARROW:
                swapped = Int8Linear(child) if isinstance(child, nn.Linear) else Int8Embedding(child)
                sources[id(swapped.weight)] = Binding(*stored[id(child.weight)], "int8")
                sources[id(swapped.scale)] = Binding(*stored[id(child.weight)], "scale")
                setattr(parent, name, swapped)
    return sources
