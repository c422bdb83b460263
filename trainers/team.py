"""The processes that train together under `torchrun`. Alone, a process is a team of one."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from balm_core.errors import BalmError

PATIENCE = timedelta(hours=12)  # The others wait while the leader back-translates.


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1
    local_rank: int = 0  # on this machine

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def from_leader[Shared](self, make: Callable[[], Shared]) -> Shared:
        """What the leader makes, or the error that it meets, for everyone."""
        if self.size == 1:
            return make()
        from torch import distributed

        box: list[Any] = [None]
        if self.leads:
            try:
                box[0] = make()
            except BalmError as error:
                box[0] = error
        distributed.broadcast_object_list(box)
        if isinstance(box[0], BalmError):
            raise box[0]
        return box[0]


@contextmanager
def joined() -> Iterator[Team]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Team()
        return
    # The group's threads abort the process if they outlive Python, so nothing may hold on to the group.
    # This module would, in its default arguments, if an optimizer imported it later.
    import torch.distributed.nn
    from torch import distributed

    has_nccl = torch.cuda.is_available() and distributed.is_nccl_available()
    distributed.init_process_group("cpu:gloo,cuda:nccl" if has_nccl else "gloo", timeout=PATIENCE)
    try:
        yield Team(distributed.get_rank(), distributed.get_world_size(), int(os.environ.get("LOCAL_RANK", 0)))
    finally:
        gc.collect()  # DistributedDataParallel holds it too.
        distributed.destroy_process_group()
