"""How fast a phase is going, and how long the run will still take."""

from collections import deque
from typing import Any

from trainers.budget import Stint
from trainers.estimate import REPORT
from trainers.loop.checkpoints import Position

RECENT = 50  # steps


class Pace:
    def __init__(self, stints: list[Stint]) -> None:
        self._stints = stints
        self._steps: deque[tuple[float, int]] = deque(maxlen=RECENT)
        self._validation = 0.0

    def stepped(self, seconds: float, pieces: int) -> None:
        self._steps.append((seconds, pieces))

    def validated(self, seconds: float) -> None:
        self._validation = seconds

    def status(self, position: Position) -> dict[str, Any]:
        """Fields of `Status`. Later phases are timed by this one, in proportion to their work."""
        current, *later = self._stints[position.phase :]
        left = [(current, current.steps - position.taken), *((stint, stint.steps) for stint in later)]
        number = f" (phase {position.phase + 1} of {len(self._stints)})" * (len(self._stints) > 1)
        status: dict[str, Any] = {
            "activity": current.name + number,
            "done": position.taken,
            "total": current.steps,
            "step": position.step,
            "steps": position.step + sum(steps for _, steps in left),
        }
        if self._steps:
            seconds, pieces = map(sum, zip(*self._steps, strict=True))
            pace = seconds / len(self._steps) / current.work
            work = sum(steps * own.work for own, steps in left) + sum(own.preparation for own in later)
            validations = REPORT + sum(-(-steps // own.validate_every) for own, steps in left)
            status["pieces_per_second"] = pieces / seconds
            status["seconds_left"] = pace * work + validations * self._validation
        return status
