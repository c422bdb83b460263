"""What makes a step fast on a CPU. None of it changes what is computed."""

import ctypes
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from balm_core.network.balm import Balm
from balm_core.network.layers import Attend, FeedForward, SelfAttention

# oneDNN compiles a kernel for each new shape of a bfloat16 product, which takes as long as the product.
# So the number of rows is rounded up to a multiple of this.
ROWS = 32


def keep_freed_memory() -> None:
    """glibc would return each large tensor to the system, and have the next one's pages zeroed again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 1 << 25)


def rounded(rows: int) -> int:
    return rows + -rows % ROWS


class ProductAttend(Attend):
    """Two plain products, because the fused kernel's backward pass is slow on short sentences."""

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None) -> Tensor:
        if not queries.requires_grad and not keys.requires_grad:
            return super().forward(queries, keys, values, mask)
        q, k, v = map(self.split_heads, (queries, keys, values))
        scores = q @ k.mT * q.shape[3] ** -0.5
        if mask is not None:
            scores = scores + torch.where(mask, 0.0, -torch.inf)
        return (scores.softmax(dim=3) @ v).transpose(1, 2).flatten(2)


class Recurrence(torch.autograd.Function):
    """A GRU's steps. torch's own casts the matrix, and adds to its gradient, anew at each of them."""

    @staticmethod
    def forward(context: Any, read: Tensor, state: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        """`read` is the inputs' share of the gates [length, n, 3 * width], in the precision of products."""
        matrix, bias, width = weight.to(read.dtype), bias.to(read.dtype), state.shape[1]
        states, steps = [state], []
        for own in read:
            recalled = torch.addmm(bias, states[-1].to(read.dtype), matrix.T).float()
            reset, update = (recalled[:, :-width] + own[:, :-width]).sigmoid_().chunk(2, dim=1)
            new = (reset * recalled[:, -width:]).add_(own[:, -width:]).tanh_()
            steps.append((reset, update, new, recalled[:, -width:]))
            states.append(new.lerp(states[-1], update))
        context.kept = matrix, torch.stack(states[:-1]), steps
        return torch.stack(states[1:])

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        matrix, before, steps = context.kept
        of_read, of_recalled = matrix.new_empty(2, *before.shape[:2], len(matrix))
        of_state = torch.zeros_like(before[0])
        for place, (reset, update, new, recalled) in reversed(list(enumerate(steps))):
            of_state = of_state + outer[0][place]
            renewed = of_state * (1 - update)
            of_new = renewed * (1 - new * new)
            of_gates = of_new * recalled * reset * (1 - reset), renewed * (before[place] - new) * update
            of_read[place] = torch.cat([*of_gates, of_new], dim=1)
            of_recalled[place] = torch.cat([*of_gates, of_new * reset], dim=1)
            of_state = of_state * update + of_recalled[place] @ matrix
        if not context.needs_input_grad[2]:
            return of_read, of_state, None, None
        of_weight = of_recalled.flatten(0, 1).T @ before.flatten(0, 1).to(matrix.dtype)
        return of_read, of_state, of_weight, of_recalled.sum(dim=(0, 1), dtype=torch.float32)


_recur: Callable[[Tensor, Tensor, Tensor, Tensor], Tensor] = Recurrence.apply


def _run_gru(gru: nn.GRU, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
    if not torch.is_grad_enabled():
        return nn.GRU.forward(gru, inputs, state)
    read_weight, weight, read_bias, bias = gru.parameters()
    read = nn.functional.linear(inputs.transpose(0, 1), read_weight, read_bias)
    states = _recur(read, state[0], weight, bias)
    return states.transpose(0, 1), states[-1:]


class Shortcuts:
    """Fits a network with `ProductAttend` and `Recurrence`, and makes its wide layers pass over padding."""

    def __init__(self, network: Balm) -> None:
        self._rows: Tensor | None = None
        self._shape = torch.Size()
        for name, module in list(network.named_modules()):
            if isinstance(attend := getattr(module, "attend", None), Attend):
                module.attend = ProductAttend(attend.heads)
            if isinstance(module, nn.GRU):
                module.forward = partial(_run_gru, module)  # type: ignore[method-assign, assignment]
            wide = module.qkv if isinstance(module, SelfAttention) else module
            if (wide is not module or isinstance(module, FeedForward)) and "coder.layers" in name:
                wide.register_forward_pre_hook(self._pack)
                wide.register_forward_hook(self._unpack)

    @contextmanager
    def only(self, real: Tensor) -> Iterator[None]:
        rows = real.flatten().argsort(descending=True, stable=True)[: rounded(int(real.sum()))]
        self._rows, self._shape = (rows if len(rows) < 0.95 * real.numel() else None), real.shape
        try:
            yield
        finally:
            self._rows = None

    def _pack(self, _: nn.Module, inputs: tuple[Tensor]) -> tuple[Tensor]:
        return inputs if self._rows is None else (inputs[0].flatten(0, 1).index_select(0, self._rows),)

    def _unpack(self, _: nn.Module, __: tuple[Tensor], output: Tensor) -> Tensor:
        if self._rows is None:
            return output
        whole = output.new_zeros(self._shape.numel(), output.shape[1])
        return whole.index_copy_(0, self._rows, output).unflatten(0, self._shape)
