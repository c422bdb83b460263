"""What a run says as it goes. `metrics.jsonl` holds these events, and `status.json` the latest `Status`."""

from typing import Literal

from msgspec import Struct

State = Literal["new", "running", "paused", "stopped", "interrupted", "failed", "finished"]


class _Event(Struct, frozen=True, tag_field="event", tag=str.lower, gc=False):
    """Steps count from 1, through all phases."""


class Note(_Event, frozen=True):
    message: str


class Phase(_Event, frozen=True):
    """A phase begins after this step."""

    step: int
    name: str


class Step(_Event, frozen=True):
    step: int
    losses: dict[str, float]  # before weighting
    rate: float  # the learning rate


class Pinned(Struct, frozen=True, gc=False):
    source: str
    output: str
    reference: str = ""


class Validation(_Event, frozen=True):
    """Without a validation set, the scores are those of the training data."""

    step: int
    loss: float
    bleu: float
    best: bool  # so far, in this phase
    pinned: tuple[Pinned, ...]


class Ending(_Event, frozen=True):
    """The last event of each attempt."""

    state: Literal["finished", "stopped", "failed"]
    message: str


Event = Note | Phase | Step | Validation | Ending


class Status(Struct, frozen=True):
    state: State = "new"
    activity: str = ""  # what is going on, or how it ended and why
    done: int = 0  # of this activity: steps while training, or else sentences or bytes
    total: int = 0  # 0 if unknown
    step: int = 0
    steps: int = 0  # in the whole run, if no phase ends early
    pieces_per_second: float = 0
    seconds: float = 0  # spent so far, in all attempts, without pauses
    seconds_left: float | None = None
    updated: float = 0  # when this was written, in seconds since 1970
    bleu: float | None = None  # the best of the phase that validated last
    model: str = ""  # the folder of the trained model; empty before the end, and once it is discarded

    @property
    def is_alive(self) -> bool:
        return self.state in ("running", "paused")

    @property
    def can_resume(self) -> bool:
        return not self.is_alive and self.state != "finished"


def duration(seconds: float) -> str:
    """A length of time, no more exactly than anyone wants to know it."""
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 1.5 * length:
            return f"{seconds / length:,.{int(seconds < 10 * length and unit != 'min')}f} {unit}"
    return f"{seconds:.0f} s"
