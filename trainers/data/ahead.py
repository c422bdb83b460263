"""Other processes prepare a stream's next blocks, since a GPU learns faster than one core tokenizes."""

import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from torch.utils.data import DataLoader, Dataset

CORES_A_WORKER, MOST_WORKERS = 4, 3  # for each stream


def workers_at_hand() -> int:
    """The workers are forked, which is safe on Linux alone."""
    return min(MOST_WORKERS, len(os.sched_getaffinity(0)) // CORES_A_WORKER) if sys.platform == "linux" else 0


@dataclass(frozen=True)
class _Numbered[Block](Dataset[Block]):
    prepare: Callable[[int], Block]

    def __getitem__(self, index: int) -> Block:
        return self.prepare(index)


def ahead[Block](workers: int, prepare: Callable[[int], Block], first: int) -> Iterator[Block]:
    """`prepare` of `first`, and of each number after it. The workers end when the iterator is dropped."""
    loader = DataLoader(
        _Numbered(prepare), batch_size=None, sampler=count(first), num_workers=workers, prefetch_factor=1,
        collate_fn=lambda block: block, multiprocessing_context="fork",
    )  # fmt: skip
    return iter(loader)
