"""What makes a step fast on a CPU. None of it changes what is computed."""

import ctypes
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from balm_core.network.balm import Balm
from balm_core.network.layers import Attend, FeedForward, SelfAttention

CHUNK = 1 << 21  # logits at a time: few enough to stay in the processor's cache


def keep_freed_memory() -> None:
    """glibc would return each large tensor to the system, and have the next one's pages zeroed again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 1 << 25)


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


class Shortcuts:
    """Fits a network with `ProductAttend`, and makes its wide layers pass over padding."""

    def __init__(self, network: Balm) -> None:
        self._rows: Tensor | None = None
        self._shape = torch.Size()
        for name, module in list(network.named_modules()):
            if isinstance(attend := getattr(module, "attend", None), Attend):
                module.attend = ProductAttend(attend.heads)
            wide = module.qkv if isinstance(module, SelfAttention) else module
            if (wide is not module or isinstance(module, FeedForward)) and "coder.layers" in name:
                wide.register_forward_pre_hook(self._pack)
                wide.register_forward_hook(self._unpack)

    @contextmanager
    def only(self, real: Tensor) -> Iterator[None]:
        rows = real.flatten().nonzero()[:, 0]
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


class ChunkedCrossEntropy(torch.autograd.Function):
    """The output layer, its smoothed cross-entropy and their gradients, without ever holding all logits."""

    @staticmethod
    def forward(
        context: Any, hidden: Tensor, weight: Tensor, bias: Tensor, targets: Tensor, smoothing: float
    ) -> Tensor:
        """`hidden` is [pieces, width] and `targets` [pieces]; the result is their mean."""
        size, loss = len(weight), torch.zeros(())
        # In bfloat16, where that is in use. Sums and the softmax stay in float32.
        matrix, hidden_gradient = weight.to(hidden.dtype), torch.empty_like(hidden)
        weight_gradient = torch.zeros_like(weight) if context.needs_input_grad[1] else None
        bias_gradient = torch.zeros_like(bias)
        for rows in torch.arange(len(hidden)).tensor_split(-(-len(hidden) // max(256, CHUNK // size))):
            own, right = hidden[rows], (rows - rows[0], targets[rows])
            log_probs = torch.addmm(bias, own, matrix.T).log_softmax(dim=1, dtype=torch.float32)
            loss -= (1 - smoothing) * log_probs[right].sum()
            if smoothing:
                loss -= smoothing / size * log_probs.sum()
            errors = log_probs.exp_().sub_(smoothing / size)
            errors[right] -= 1 - smoothing
            bias_gradient += errors.sum(dim=0)
            errors = errors.to(hidden.dtype)
            hidden_gradient[rows] = errors @ matrix
            if weight_gradient is not None and errors.dtype == weight.dtype:
                weight_gradient.addmm_(errors.T, own)
            elif weight_gradient is not None:
                weight_gradient += errors.T @ own
        context.gradients = hidden_gradient, weight_gradient, bias_gradient
        return loss / len(hidden)

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        scale = outer[0] / len(context.gradients[0])
        return *(None if own is None else own.mul_(scale) for own in context.gradients), None, None


cross_entropy: Callable[[Tensor, Tensor, Tensor, Tensor, float], Tensor] = ChunkedCrossEntropy.apply
