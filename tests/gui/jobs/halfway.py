"""A training process that waits at its third step until it is asked to stop."""

import sys
import time
from pathlib import Path

from trainers.events import Step
from trainers.job import work_on
from trainers.runs import Run

HALFWAY = 3

if __name__ == "__main__":
    run = Run.open(Path(sys.argv[1]))
    for event in work_on(run):
        while isinstance(event, Step) and event.step == HALFWAY and not run.request():
            time.sleep(0.01)
