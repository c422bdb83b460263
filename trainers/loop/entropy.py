"""The output layer and its smoothed cross-entropy as one operation, with few passes over the logits."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from trainers.loop.cpu import rounded

CHUNK = 1 << 21  # logits at a time on a CPU: few enough to stay in its cache
GPU_CHUNK = 1 << 28


class _CrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, hidden: Tensor, weight: Tensor, bias: Tensor, targets: Tensor, real: Tensor,
        smoothing: float,
    ) -> Tensor:  # fmt: skip
        """`hidden` is [places, width], in the precision of products. Only `real` places count."""
        size, places, on_cpu = len(weight), len(hidden), hidden.device.type == "cpu"
        filling = 0, rounded(places) - places
        hidden, targets = functional.pad(hidden, (0, 0, *filling)), functional.pad(targets, filling)
        counts = functional.pad(real, filling).to(hidden.dtype)[:, None]
        matrix, offsets = weight.to(hidden.dtype), bias.to(hidden.dtype)
        loss, of_hidden, of_bias = bias.new_zeros(()), torch.empty_like(hidden), torch.zeros_like(bias)
        of_weight = torch.zeros_like(weight) if context.needs_input_grad[1] else None
        chunks = -(-places // max(256, (CHUNK if on_cpu else GPU_CHUNK) // size))
        step = rounded(-(-places // chunks))
        for rows in (slice(start, start + step) for start in range(0, places, step)):
            own, right, counted = hidden[rows], targets[rows, None], counts[rows]
            log_probs = torch.addmm(offsets, own, matrix.T).log_softmax(
                dim=1, dtype=torch.float32 if on_cpu else hidden.dtype
            )
            of_right = log_probs.gather(1, right).float()
            losses = (smoothing - 1) * of_right
            if smoothing:
                losses -= smoothing * log_probs.mean(dim=1, keepdim=True, dtype=torch.float32)
            loss += (losses * counted).sum()
            errors = log_probs.exp_().sub_(smoothing / size).to(hidden.dtype)
            errors.scatter_(1, right, (of_right.exp() - (1 - smoothing + smoothing / size)).to(errors.dtype))
            of_bias += (counted.T @ errors)[0]
            of_hidden[rows] = errors @ matrix * counted
            if of_weight is not None and errors.dtype == weight.dtype:
                of_weight.addmm_(errors.T, own * counted)
            elif of_weight is not None:
                of_weight += errors.T @ (own * counted)
        context.gradients, context.count = (of_hidden[:places], of_weight, of_bias), real.sum()
        return loss / context.count

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        scale = outer[0] / context.count
        return *(None if own is None else own.mul_(scale) for own in context.gradients), None, None, None


cross_entropy: Callable[[Tensor, Tensor, Tensor, Tensor, Tensor, float], Tensor] = _CrossEntropy.apply
