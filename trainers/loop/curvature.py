"""Natural gradients, with Kronecker factors (K-FAC).

Of all changes to a linear layer that help equally, the natural gradient is the one that least changes what
the network says about other text. So it learns in fewer steps than Adam, and forgets less.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn

WIDEST = 4096  # A wider side, such as a vocabulary, gets the diagonal of its factor only.
DAMPING = 0.1  # times the factor's mean eigenvalue

Inverses = dict[str, tuple[Tensor, Tensor]]  # by a weight's name: of its outputs' factor and of its inputs'


@dataclass
class _Moments:
    """Sums of outer products: of one layer's inputs, and of the gradients at its outputs."""

    inputs: Tensor | int = 0
    outputs: Tensor | int = 0
    rows: int = 0

    def watch(self, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> None:
        output.requires_grad_().register_hook(partial(self._add, inputs[0].detach()))

    def _add(self, inputs: Tensor, gradients: Tensor) -> None:
        real = gradients.any(dim=-1)  # Padding has no gradient.
        self.inputs = self.inputs + _products(inputs[real].float())
        self.outputs = self.outputs + _products(gradients[real].float())
        self.rows += int(real.sum())

    def inverses(self, pieces: int) -> tuple[Tensor, Tensor]:
        outputs, inputs = (torch.as_tensor(own).cpu() for own in (self.outputs, self.inputs))
        return _inverse(outputs / pieces, self.rows), _inverse(inputs / self.rows, self.rows)


def measure(layers: dict[str, nn.Linear], drawn: Callable[[], Iterable[Tensor]]) -> Inverses:
    """`drawn` runs the frozen `layers`, and yields the log-probabilities of pieces drawn from the network."""
    moments, pieces = {name: _Moments() for name in layers}, 0
    hooks = [own.register_forward_hook(moments[name].watch, prepend=True) for name, own in layers.items()]
    try:
        for log_probs in drawn():
            log_probs.sum().backward()
            pieces += int(log_probs.count_nonzero())
    finally:
        for hook in hooks:
            hook.remove()
    return {name: moments.pop(name).inverses(max(1, pieces)) for name in layers}


@torch.no_grad()
def make_natural(weights: dict[str, nn.Parameter], inverses: Inverses) -> Tensor:
    """Turn the gradients into a natural one of length 1, and return the length that it had.

    A step of length `r` changes a piece's probabilities by a divergence of `r² / 2`, as the factors see it.
    """
    gradients = {name: own.grad for name, own in weights.items() if own.grad is not None}
    squares = []
    for name, gradient in gradients.items():
        outputs, inputs = inverses[name]
        natural = gradient.to(inputs.dtype)
        natural = natural @ inputs if inputs.ndim == 2 else natural * inputs
        natural = (outputs @ natural if outputs.ndim == 2 else outputs[:, None] * natural).float()
        squares.append(natural.flatten() @ gradient.flatten())
        gradient.copy_(natural)
    length = torch.stack(squares).sum().clamp(min=1e-20).sqrt()
    torch._foreach_div_(list(gradients.values()), length)
    return length


def _products(rows: Tensor) -> Tensor:
    return rows.T @ rows if rows.shape[1] <= WIDEST else rows.square().sum(dim=0)


def _inverse(factor: Tensor, rows: int) -> Tensor:
    """A factor that was measured on few rows is trusted less: it takes unseen directions to be free."""
    diagonal = factor.diagonal() if factor.ndim == 2 else factor
    diagonal += (DAMPING + min(1.0, len(factor) / rows) ** 2) * diagonal.mean() + 1e-12
    return torch.cholesky_inverse(torch.linalg.cholesky(factor)) if factor.ndim == 2 else 1 / factor
