"""Batches on a thread for each core. Work that is already on one of them starts no more."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from itertools import chain

_is_worker = ContextVar("is_worker", default=False)


def free(workers: int) -> int:
    """How many of them the calling thread may use."""
    return 1 if _is_worker.get() else workers


def side_by_side[Result](
    work: Callable[[list[int]], Iterable[Result]], batches: list[list[int]], workers: int
) -> list[Result]:
    """The batches hold each index once. `work` gives a result for each, and they come back by index."""
    if len(batches) > 1 and free(workers) > 1:
        with ThreadPoolExecutor(workers, initializer=_is_worker.set, initargs=(True,)) as pool:
            outputs = list(pool.map(work, batches))
    else:
        outputs = list(map(work, batches))
    placed = dict(zip(chain.from_iterable(batches), chain.from_iterable(outputs), strict=True))
    return [placed[index] for index in range(len(placed))]
