"""`balm train`, `balm finetune`, `balm resume` and `balm runs`."""

import shutil
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from balm_core.errors import BalmError
from trainers.events import Ending, Event, Note, Phase, Status, Validation, duration
from trainers.job import stopping_on_signals, work_on
from trainers.options import options, parse_settings
from trainers.runs import Run, run_folders
from trainers.team import joined

STOPPED = 130
QUIET_INTERVAL = 30  # seconds between lines of progress, where they cannot be written over
CLEAR = "\r\x1b[K"


def train(arguments: Namespace) -> int:
    def find() -> Run:
        if arguments.command == "resume":
            return Run.open(arguments.run)
        given = {option.name: getattr(arguments, option.name, None) for option in options(arguments.recipe)}
        if arguments.model and "model" not in given:
            raise BalmError(f"The {arguments.recipe} recipe builds a new model, so it takes no --model.")
        return Run.create(parse_settings(arguments.recipe, given), arguments.run)

    with joined() as team:
        run, ending = team.from_leader(find), None
        with stopping_on_signals(run), _progress_shown(run, team.leads):
            for event in work_on(run, team):
                if arguments.json and team.leads:
                    print(msgspec.json.encode(event).decode(), flush=True)
                if isinstance(event, Ending):
                    ending = event
                elif line := _described(event):
                    _say(line)
    assert ending is not None
    if ending.state == "failed":
        raise BalmError(ending.message)
    if not team.leads:
        return 0
    if ending.state == "stopped":
        _say(f"{ending.message} To go on: balm resume {run.name}")
        return STOPPED
    if report := run.report():
        for own in report.comparisons:
            print(msgspec.json.encode(own).decode() if arguments.json else own)
    _say(ending.message)
    return 0


def list_runs(arguments: Namespace) -> None:
    for folder in run_folders():
        try:
            status = Run.open(folder).status()
        except BalmError as error:
            status = Status("failed", str(error))
        if arguments.json:
            print(msgspec.json.encode({"run": str(folder), **msgspec.structs.asdict(status)}).decode())
        else:
            print(
                f"{folder.name:32} {status.state:12} {_progress(status) if status.is_alive else status.activity}"
            )


def _described(event: Event) -> str:
    match event:
        case Note():
            return event.message
        case Phase():
            return f"{event.name} begins."
        case Validation():
            return f"Step {event.step:,}: validation loss {event.loss:.3f}, BLEU {event.bleu:.1f}."
    return ""


def _progress(status: Status) -> str:
    parts = [status.activity, duration(status.seconds)]
    if status.total:
        parts.insert(1, f"{status.done:,} of {status.total:,}")
    if status.seconds_left is not None:
        parts += [f"{status.pieces_per_second:,.0f} pieces/s", f"{duration(status.seconds_left)} left"]
    return ", ".join(parts)


def _say(line: str) -> None:
    sys.stderr.write(f"{CLEAR * sys.stderr.isatty()}balm: {line}\n")


@contextmanager
def _progress_shown(run: Run, is_wanted: bool) -> Iterator[None]:
    """Read from the run's folder, as the window reads it, so that it moves between events too."""
    done, on_terminal = threading.Event(), sys.stderr.isatty()

    def show() -> None:
        while is_wanted and not done.wait(0.5 if on_terminal else QUIET_INTERVAL):
            line = _progress(run.status())
            if on_terminal:
                print(
                    CLEAR + line[: shutil.get_terminal_size().columns - 1],
                    end="",
                    file=sys.stderr,
                    flush=True,
                )
            else:
                _say(line)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        sys.stderr.write(CLEAR * on_terminal)
