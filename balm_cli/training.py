"""`balm train`, `balm finetune`, `balm resume` and `balm runs`."""

import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import msgspec

from balm_cli.output import QUIET_INTERVAL, json_line, say, show_status, use_utf8
from balm_core.errors import BalmError
from trainers.events import Ending, Event, Note, Phase, Status, Validation, duration
from trainers.job import stopping_on_signals, work_on
from trainers.options import options, parse_settings, typed
from trainers.runs import Run, run_folders
from trainers.team import joined

STOPPED = 130


def train(arguments: Namespace) -> int:
    use_utf8()
    with joined() as team:
        run = team.from_leader(lambda: _run_of(arguments))
        ending, has_begun = Ending("failed", ""), arguments.command == "resume"
        with (
            stopping_on_signals(run),
            _progress_shown(run, team.leads),
            closing(work_on(run, team)) as events,
        ):
            for event in events:
                has_begun |= isinstance(event, Phase)
                if isinstance(event, Ending):
                    ending = event
                    continue
                if arguments.json:
                    _print_json(event)
                if line := described(event):
                    say(line)
    if team.leads:
        _print_result(run, ending, arguments.json)
    if ending.state == "failed":
        # It holds nothing, and would be in the way of the corrected command.
        if team.leads and not has_begun:
            with suppress(BalmError):
                run.delete()
        raise BalmError(ending.message)
    if team.leads and ending.state == "stopped":
        say(f"{ending.message} To go on: {typed('balm', 'resume', run.name)}")
        return STOPPED
    if team.leads:
        say(ending.message)
    return 0


def _run_of(arguments: Namespace) -> Run:
    if arguments.command == "resume":
        if arguments.model:
            raise BalmError("A run goes on with the model that it started from, so resume takes no --model.")
        return Run.open(arguments.run).on(arguments.device, arguments.precision)
    given = {option.name: getattr(arguments, option.name, None) for option in options(arguments.recipe)}
    if arguments.model and "model" not in given:
        raise BalmError(f"The {arguments.recipe} recipe builds a new model, so it takes no --model.")
    return Run.create(parse_settings(arguments.recipe, given), arguments.run)


def _print_result(run: Run, ending: Ending, as_json: bool) -> None:
    report = run.report() if ending.state == "finished" else None
    for own in report.comparisons if report else ():
        if as_json:
            _print_json({"event": "comparison", **msgspec.structs.asdict(own)})
        else:
            print(own, flush=True)
    if as_json:
        _print_json(ending)


def _print_json(value: object) -> None:
    print(json_line(value), flush=True)


def list_runs(arguments: Namespace) -> None:
    use_utf8()
    for folder in run_folders():
        try:
            status = Run.open(folder).status()
        except BalmError as error:
            status = Status("failed", str(error))
        if arguments.json:
            _print_json({"run": str(folder), **msgspec.structs.asdict(status)})
        else:
            activity = _progress(status) if status.is_alive else status.activity
            print(f"{folder.name:32} {status.state:12} {activity}")


def described(event: Event) -> str:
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


@contextmanager
def _progress_shown(run: Run, is_wanted: bool) -> Iterator[None]:
    """Read from the run's folder, as the window reads it, so that it moves between events too."""
    done, on_terminal = threading.Event(), sys.stderr.isatty()

    def show() -> None:
        while is_wanted and not done.wait(0.5 if on_terminal else QUIET_INTERVAL):
            try:
                line = _progress(run.status())
            except BalmError:  # The run will say so itself.
                continue
            if on_terminal:
                show_status(line)
            else:
                say(line)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        show_status("")
