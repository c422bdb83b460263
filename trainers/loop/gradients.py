"""From one batch of each task to gradients: plainly, in a team, or by replaying CUDA graphs."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from trainers.data.stream import Arrays
from trainers.loop.plan import Batch, Course
from trainers.loop.student import Pupil
from trainers.team import Team

Values = dict[str, Tensor]


class _Objective(nn.Module):
    """A module, because that is what DistributedDataParallel wraps."""

    def __init__(self, student: Pupil[Any], course: Course) -> None:
        super().__init__()
        self.learners = nn.ParameterList(course.learners)
        self._student, self._tasks = student, course.tasks

    def forward(self, task: int, batch: Batch) -> tuple[Tensor, Values]:
        with self._student.autocast():
            losses = self._tasks[task].losses(batch)
        total = torch.stack([weight * value for weight, value in losses.values()]).sum()
        return total, {name: value.detach() for name, (_, value) in losses.items()}


class _Graph:
    """A forward and backward pass for one shape of batch, launched with one call."""

    def __init__(self, work: Callable[[Batch], Values], batch: Batch, pool: tuple[int, int]) -> None:
        self._batch = {name: tensor.clone() for name, tensor in batch.items()}
        self._graph = torch.cuda.CUDAGraph()
        # Thread-local, because another thread may be translating on this GPU.
        with torch.cuda.graph(self._graph, pool, capture_error_mode="thread_local"):  # type: ignore[arg-type]
            self._values = work(self._batch)

    def __call__(self, batch: Batch) -> Values:
        for name, tensor in batch.items():
            self._batch[name].copy_(tensor)
        self._graph.replay()
        return {name: value.clone() for name, value in self._values.items()}  # The graphs share memory.


class Gradients:
    def __init__(self, student: Pupil[Any], course: Course, team: Team) -> None:
        self._device, self._team, self._learners = student.device, team, list(course.learners)
        self._objective: nn.Module = _Objective(student, course)
        self._graphs: dict[object, _Graph] | None = None
        if team.size > 1:  # A task need not reach every learner.
            self._objective = DistributedDataParallel(self._objective, find_unused_parameters=True)
        elif self._device.type == "cuda" and course.is_replayed:
            self._graphs, self._pool = {}, torch.cuda.graph_pool_handle()
            for learner in self._learners:  # A graph adds to these very tensors.
                learner.grad = torch.zeros_like(learner)

    def __call__(self, batches: list[Arrays]) -> Values:
        """Leaves the gradients in the learners, and returns the losses by name."""
        if self._graphs is None:
            self._objective.zero_grad()
        else:
            torch._foreach_zero_([learner.grad for learner in self._learners if learner.grad is not None])
        values: Values = {}
        # All at once, because a copy waits for whatever the GPU has been given to do.
        moved = [{name: self._moved(array) for name, array in own.items()} for own in batches]
        for task, batch in enumerate(moved):
            objective = self._objective
            waits = isinstance(objective, DistributedDataParallel) and task < len(batches) - 1
            with objective.no_sync() if waits else nullcontext():  # type: ignore[operator]
                values |= self._pass(task, batch) if self._graphs is None else self._replay(task, batch)
        if self._team.size > 1:
            means = torch.stack(list(values.values())) / self._team.size
            distributed.all_reduce(means)
            values = dict(zip(values, means, strict=True))
        return values

    def _moved(self, array: NDArray[Any]) -> Tensor:
        """This process's rows. With fewer rows than processes, some take the same."""
        return torch.from_numpy(array[self._team.rank % len(array) :: self._team.size]).to(self._device)

    def _pass(self, task: int, batch: Batch) -> Values:
        total, values = self._objective(task, batch)
        total.backward()
        return values

    def _replay(self, task: int, batch: Batch) -> Values:
        assert self._graphs is not None
        shape = task, *(tensor.shape for tensor in batch.values())
        if shape in self._graphs:
            return self._graphs[shape](batch)
        # The first batch of a shape runs plainly, which also loads its kernels. Capturing computes nothing.
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            values = self._pass(task, batch)
        torch.cuda.current_stream().wait_stream(stream)
        self._graphs[shape] = _Graph(partial(self._pass, task), batch, self._pool)
        return values
