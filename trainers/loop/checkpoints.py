"""All that resuming needs, in one file: safetensors, with the loop's numbers as JSON in one tensor."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import safetensors.torch
import torch
from msgspec import Struct
from torch import Tensor

from balm_core.errors import BalmError, explained
from trainers.data.stream import Place
from trainers.sealed import read_sealed, write_sealed

KEPT = 2  # so that there is one to fall back on
_POSITION = "position"


class Position(Struct):
    """Where a run stands."""

    step: int = 0
    phase: int = 0
    taken: int = 0  # steps of this phase
    places: list[Place] = []  # of its streams
    best_bleu: float | None = None  # None until the phase has begun
    best_loss: float = 0.0  # the loss that went with it
    best_step: int = 0
    least_loss: float = 0.0
    stale: int = 0  # validations since BLEU or the loss last improved
    learning_epoch: int = 0  # the last in which a batch was short of the goal
    written: int = 0  # bytes of events


@dataclass(frozen=True)
class Checkpoint:
    position: Position
    groups: dict[str, dict[str, Tensor]]  # such as weights, best and exp_avg; each by parameter name

    def save(self, folder: Path) -> None:
        tensors = {
            f"{group}/{name}": tensor.detach().cpu()
            for group, own in self.groups.items()
            for name, tensor in own.items()
        }
        tensors[_POSITION] = torch.frombuffer(
            bytearray(msgspec.json.encode(self.position)), dtype=torch.uint8
        )
        path = folder / f"step-{self.position.step:09}.checkpoint"
        write_sealed(path, safetensors.torch.save(tensors))
        earlier = [own for own in _newest_first(folder) if own <= path]
        with explained(f"tidy {folder}"):
            for stale in set(_newest_first(folder)) - set(earlier[:KEPT]):
                stale.unlink()


def _newest_first(folder: Path) -> list[Path]:
    return sorted(folder.glob("step-*.checkpoint"), reverse=True)


def latest_checkpoint(folder: Path) -> tuple[Checkpoint, list[str]]:
    """The newest that is whole, and why newer ones were refused. A new run gets an empty one."""
    refusals = []
    for path in _newest_first(folder):
        try:
            tensors = safetensors.torch.load(read_sealed(path))
        except BalmError as error:
            refusals.append(str(error))
            continue
        position = msgspec.json.decode(tensors.pop(_POSITION).numpy().tobytes(), type=Position)
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = tensor
        return Checkpoint(position, groups), refusals
    if refusals:
        raise BalmError(f"{refusals[0]} No earlier checkpoint is whole; delete it to start the run again.")
    return Checkpoint(Position(), {}), []
