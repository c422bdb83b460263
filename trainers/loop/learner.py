"""The weights that learn in one phase: their optimizer, their moving average and their best values."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import Any

import torch
from torch import Tensor, nn

from trainers.budget import Stint
from trainers.loop.curvature import make_natural
from trainers.loop.plan import Course
from trainers.loop.student import Pupil

Named = dict[str, Tensor]
AVERAGE_EVERY = 4  # steps
LONGEST_AVERAGE = 500
LARGEST_GRADIENT = 1.0
MOMENTUM = {"sgd": 0.9, "natural": 0.5}


class Learner:
    def __init__(self, student: Pupil[Any], course: Course, stint: Stint, optimizer: str) -> None:
        network, self._course, self._stint = student.network, course, stint
        self.weights = {name: own for name, own in network.named_parameters() if own in course.learners}
        network.zero_grad()
        for parameter in network.parameters():
            parameter.requires_grad_(parameter in course.learners)
        # SGD would add the decay to the gradient, where it outweighs that of a loss which is a mean.
        decay = 0.0 if optimizer in MOMENTUM else course.weight_decay
        groups = [
            {"params": own, "share": share, "weight_decay": decay * is_matrix}
            for share, is_matrix in product(sorted(set(course.learners.values())), (False, True))
            if (own := [p for p, s in course.learners.items() if (s, p.ndim > 1) == (share, is_matrix)])
        ]
        self._optimizer = (
            torch.optim.SGD(groups, momentum=MOMENTUM[optimizer], fused=True)
            if optimizer in MOMENTUM
            else torch.optim.AdamW(groups, betas=course.betas, fused=True)
        )
        cast = {"device": student.device, "dtype": getattr(torch, student.precision)}
        self._inverses = {n: (a.to(**cast), b.to(**cast)) for n, (a, b) in (course.inverses or {}).items()}
        self._average = _copy(self.weights) if course.averaged else {}
        self.best: Named = {}

    def step(self, taken: int) -> tuple[float, Tensor]:
        """Follow the gradients, after `taken` earlier steps. Returns the rate and the gradients' norm."""
        steps, rising = self._stint.steps, max(1, round(self._course.warm_up * self._stint.steps))
        falling = (steps - taken) / max(1, steps - rising) if self._course.decays else 1
        rate = self._stint.rate * min((taken + 1) / rising, falling, 1)
        for group in self._optimizer.param_groups:
            group["lr"] = rate * group["share"]
        if self._inverses:
            norm = make_natural(self.weights, self._inverses)
        else:
            norm = nn.utils.clip_grad_norm_(self.weights.values(), LARGEST_GRADIENT, foreach=True)
        self._optimizer.step()
        if self._average and ((taken + 1) % AVERAGE_EVERY == 0 or taken + 1 == steps):
            weight = min(1.0, AVERAGE_EVERY / min(LONGEST_AVERAGE, (taken + 1) / 15))
            with torch.no_grad():
                torch._foreach_lerp_(list(self._average.values()), list(self.weights.values()), weight)
        return rate, norm

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Inside, the network has the weights that would be kept."""
        current = _copy(self.weights) if self._average else {}
        assign(self.weights, self._average)
        try:
            yield
        finally:
            assign(self.weights, current)

    def keep_as_best(self) -> None:
        self.best = _copy(self.weights)

    def groups(self) -> dict[str, Named]:
        groups = {"best": self.best, "average": self._average}
        for name, parameter in self.weights.items():
            for group, tensor in self._optimizer.state.get(parameter, {}).items():
                groups.setdefault(group, {})[name] = tensor
        return groups

    def restore(self, groups: dict[str, Named]) -> None:
        for group, tensors in groups.items():
            for name, tensor in tensors.items():
                parameter = self.weights[name]
                if group in ("best", "average"):
                    (self.best if group == "best" else self._average)[name] = tensor.to(parameter.device)
                else:
                    self._optimizer.state[parameter][group] = tensor.to(parameter.device, copy=True)


def assign(parameters: dict[str, nn.Parameter], values: Named) -> None:
    """In place, since optimizers and CUDA graphs hold on to the tensors."""
    with torch.no_grad():
        for name, value in values.items():
            parameters[name].copy_(value)


def _copy(weights: dict[str, nn.Parameter]) -> Named:
    return {name: weight.detach().clone() for name, weight in weights.items()}
