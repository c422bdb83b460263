"""What a recipe hands to the loop."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from torch import Tensor, nn

from trainers.data.stream import Stream
from trainers.loop.curvature import Inverses

Batch = dict[str, Tensor]  # each language's ids [n, length] under its code, and cached thoughts
Losses = dict[str, tuple[float, Tensor]]  # by name: the weight and the value


@dataclass(frozen=True)
class Task:
    stream: Stream
    losses: Callable[[Batch], Losses]


@dataclass(frozen=True)
class Course:
    """One phase of training. Each step takes a batch from every task."""

    tasks: list[Task]
    learners: dict[nn.Parameter, float]  # each with its share of the learning rate; all else is frozen
    direction: tuple[str, str]  # what validation reads and writes
    warm_up: float = 0.06  # the share of the steps over which the rate rises
    decays: bool = True  # linearly, to zero
    weight_decay: float = 0.0  # on matrices
    averaged: bool = False  # validate and keep a moving average of the weights
    betas: tuple[float, float] = (0.9, 0.98)
    inverses: Inverses | None = None  # for natural gradients
    goals: tuple[
        str, ...
    ] = ()  # losses: with all at zero no step is taken, and after an epoch the phase ends
    judge: Callable[[], float] | None = None  # the validation loss of a phase in which nothing writes yet
    is_replayed: bool = True  # as CUDA graphs, for which no pass may read a value


Recipe = dict[str, Callable[[], Course]]  # by the name of each phase; called when that phase begins


def learning(*modules: nn.Module | None, share: float = 1.0) -> dict[nn.Parameter, float]:
    return {parameter: share for module in modules if module is not None for parameter in module.parameters()}


def without(learners: dict[nn.Parameter, float], frozen: Iterable[nn.Parameter]) -> dict[nn.Parameter, float]:
    left_out = set(frozen)
    return {parameter: share for parameter, share in learners.items() if parameter not in left_out}
