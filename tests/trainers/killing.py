"""SIGKILL at random moments of a toy run."""

import signal
import time
from itertools import count

from balm_core.maps.snapshots import read_film
from tests.trainers import child
from tests.trainers.bench import checkpoints, events, outcome
from trainers.events import Step
from trainers.runs import Run


def everything(run):
    return outcome(run), run.report(), read_film(run.folder)


def saved_step(run):
    return max((int(path.stem.removeprefix("step-")) for path in checkpoints(run)), default=0)


def killed_runs(settings, folder, random):
    """Without end, what a run was doing when it was killed. Each run must end as one that was left alone.

    A run is killed up to three times, so that resuming is interrupted too.
    """
    child.ended(child.forked(child.resume))  # The first waits for the imports.
    whole, start = Run.create(settings, folder / "whole"), time.monotonic()
    assert child.ended(child.forked(child.resume, whole.folder)) == 0
    seconds = time.monotonic() - start
    for number in count():
        run, moments = Run.create(settings, folder / str(number)), []
        while len(moments) < 3 and run.status().state != "finished":
            before = saved_step(run)
            status = child.ended(child.forked(child.resume, run.folder), random.uniform(0, seconds))
            assert status in (0, -signal.SIGKILL)
            if status and run.status().state != "finished":
                assert run.status().state in ("new", "interrupted")
                taken = len(events(run, Step))
                assert saved_step(run) >= max(before, taken - settings.save_every)
                moments.append(f"{taken} steps taken, {saved_step(run)} saved")
        if run.status().state != "finished":
            assert child.ended(child.forked(child.resume, run.folder)) == 0
        assert everything(run) == everything(whole), moments
        yield from moments
