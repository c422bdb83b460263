"""`python -m trainers RUN`: the window's training process. It speaks through the run's folder."""

import sys
from pathlib import Path

import psutil

from balm_core.errors import BalmError
from trainers.events import Ending
from trainers.job import stopping_on_signals, work_on
from trainers.runs import Run


def main(folder: str) -> str | None:
    """The cause of a failure, for standard error: on a full disk the folder may not hold it."""
    process = psutil.Process()  # The window and its translations come first.
    process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", max(10, process.nice())))
    try:
        run = Run.open(Path(folder))
        with stopping_on_signals(run):
            endings = [event for event in work_on(run) if isinstance(event, Ending)]
    except BalmError as error:
        return str(error)
    return endings[0].message if endings[0].state == "failed" else None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
