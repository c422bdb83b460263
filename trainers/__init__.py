"""Training: settings, run folders, the one loop and its recipes. Start with `trainers.train()`."""

import os
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trainers.events import Event

__all__ = ["resume", "train"]


def train(
    recipe: str, *, run: str | os.PathLike[str] | None = None, **settings: Any
) -> "Generator[Event, None, None]":
    """A new run's events. It trains as they are read, and the last one is an `Ending`.

    `settings` are the command's options, with underscores. `run` is a folder for the run itself.
    """
    from trainers.job import work_on
    from trainers.options import parse_settings
    from trainers.runs import Run

    return work_on(Run.create(parse_settings(recipe, settings), Path(run) if run else None))


def resume(run: str | os.PathLike[str]) -> "Generator[Event, None, None]":
    """The further events of a run that was stopped, was killed or failed."""
    from trainers.job import work_on
    from trainers.runs import Run

    return work_on(Run.open(Path(run)))
