"""What needs a process of its own. `python -m tests.trainers.child COMMANDS` is for torchrun."""

import io
import json
import multiprocessing
import os
import signal
import sys
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from pathlib import Path

import torch

import trainers
from balm_cli import training
from balm_cli.main import main
from tests.trainers.bench import PATIENCE, toy_supplies
from trainers import job
from trainers.events import Step
from trainers.team import joined

# What training imports, which takes longer than a toy run does.
PRELOADED = [__name__, "trainers.preparing", "trainers.recipes.hybrid", "torch._dynamo"]
PRELOADED += [f"transformers.models.{kind}.modeling_{kind}" for kind in ("auto", "bert", "marian")]


def forked(work, *arguments):
    """A new process that calls `work`. It shares nothing with this one, and only its imports with others."""
    context = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
    context.set_forkserver_preload(PRELOADED)
    process = context.Process(target=_at_home, args=(os.environ["BALM_HOME"], work, arguments))
    process.start()
    return process


def _at_home(home, work, arguments):
    os.environ["BALM_HOME"] = home
    torch.set_num_threads(1)
    with toy_supplies():
        work(*arguments)


def ended(process, seconds=PATIENCE):
    """Its status, after it has been killed if it takes longer than this."""
    process.join(seconds)
    process.kill()
    process.join()
    return process.exitcode


def resume(*folders):
    for folder in folders:
        *_, last = trainers.resume(folder)
        assert last.state == "finished", last.message


def kill_at(folder, moment):
    """SIGKILL, when a file or a folder is about to be renamed to one whose name matches `moment`."""

    def watch(event, arguments):
        if event == "os.rename" and Path(arguments[1]).match(moment):
            os.truncate(arguments[0], Path(arguments[0]).stat().st_size // 2)
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    resume(folder)


def limit_files_at(folder, step):
    """From this step on, the system refuses to write more than half a checkpoint to any file."""
    import resource

    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(printed):
        for event in trainers.resume(folder):
            if isinstance(event, Step) and event.step == step:
                size = max(path.stat().st_size for path in Path(folder).glob("work/*.checkpoint"))
                resource.setrlimit(resource.RLIMIT_FSIZE, (size // 2, size // 2))
    assert not printed.getvalue()


def commands(listed):
    """Several `balm` commands in one team, since starting a team takes longer than toy training.

    A run in a folder named "cut" is asked to stop after its third step.
    """

    def work_on(run, team):
        for event in job.work_on(run, team):
            if isinstance(event, Step) and event.step == 3 and run.folder.name == "cut":
                run.ask("stop")
            yield event

    with joined() as team, toy_supplies():
        training.joined, training.work_on = lambda: nullcontext(team), work_on
        statuses = [main(own) for own in json.loads(listed)]
    sys.stdout.write(json.dumps({"rank": team.rank, "statuses": statuses}) + "\n")


if __name__ == "__main__":
    commands(sys.argv[1])
