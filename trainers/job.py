"""A run as a series of events with exactly one ending, and the process that carries it out."""

import signal
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from balm_core import hub
from balm_core.engines.devices import choose_device
from balm_core.errors import BalmError, first_line, unforeseen
from balm_core.phrases import counted
from trainers.events import Ending, Event
from trainers.journal import Journal, StopRequested
from trainers.options import check_corpora_exist, encoders_of
from trainers.runs import Run
from trainers.team import Team

if TYPE_CHECKING:
    from trainers.loop.loop import Loop

Prepared = tuple["Loop", Callable[[], None]]  # the loop, and what hands over the model when it is done
Preparer = Callable[[Journal], Prepared]
NO_MEMORY = ("out of memory", "allocate memory", "not enough memory", "bad_alloc")  # as torch words it


def work_on(
    run: Run,
    team: Team = Team(),  # noqa: B008
    prepare: Preparer | None = None,
) -> Generator[Event, None, None]:
    """Start a run, or resume it. Closing the generator saves a checkpoint and stops.

    `prepare` takes the place of the recipe that the run's settings name.
    """
    journal = Journal(run, team)
    if team.from_leader(lambda: journal.status.state == "finished"):
        raise BalmError(f"The run {run.folder.name} has finished; to go on, fine-tune its model.")
    with journal.opened(), closing(_attempt(journal, prepare or _by_recipe)) as attempt:
        try:
            for _ in attempt:
                yield from journal.news()
            journal.update(model=str(run.model_folder))
            place = f" The model is in {run.model_folder}." * bool(run.settings.out)
            ending = Ending("finished", f"Finished after {counted(journal.status.step, 'step')}.{place}")
        except StopRequested:
            ending = _stopped(journal)
        except (GeneratorExit, KeyboardInterrupt, SystemExit):
            ending = _stopped(journal)
            try:
                attempt.close()
            except Exception as error:
                ending = Ending("failed", _cause(error))
            journal.end(ending)
            raise
        except BaseException as error:  # A panic in a library written in Rust is no `Exception`.
            ending = Ending("failed", _cause(error))
        journal.end(ending)
    yield from journal.news()


def _attempt(journal: Journal, prepare: Preparer) -> Generator[None, None, None]:
    """It yields between steps, and saves if it is closed there."""
    team = journal.team
    if team.from_leader(lambda: journal.has_handed_over):
        return
    loop, hand_over = prepare(journal)
    while True:
        journal.update(step=loop.position.step)
        try:
            yield
        except GeneratorExit:
            loop.save()
            raise
        if loop.is_done:
            break
        match team.from_leader(journal.run.request):
            case "finish":
                loop.finish()
            case "stop":
                loop.save()
                raise StopRequested
            case "pause":
                activity = journal.status.activity
                loop.save()
                journal.update(activity=activity)
                journal.rest()
            case _:
                journal.update(state="running")
                loop.advance()
    journal.is_preparing = False
    journal.update(state="running", steps=loop.position.step, seconds_left=None, pieces_per_second=0)
    try:
        team.from_leader(hand_over)
    except BaseException:
        with suppress(BalmError):  # So that resuming has only this left to do.
            loop.save()
        raise


def _by_recipe(journal: Journal) -> Prepared:
    journal.team.from_leader(lambda: _check_before_long_work(journal))
    journal.progress("Loading torch")
    from trainers.preparing import set_up

    return set_up(journal)


def _check_before_long_work(journal: Journal) -> None:
    settings = journal.run.settings
    journal.run.check_model_folder()
    if not journal.has_kept("material"):
        check_corpora_exist(settings)
    choose_device(settings.device)
    for name in sorted(encoders_of(settings)):
        journal.progress(f"Looking for {name}")
        hub.check(name, journal.progress)


def _stopped(journal: Journal) -> Ending:
    return Ending("stopped", f"Stopped at step {journal.status.step:,}.")


def _cause(error: BaseException) -> str:
    if isinstance(error, MemoryError) or any(own in first_line(error).lower() for own in NO_MEMORY):
        return "Training ran out of memory; start again with a smaller batch, or with frozen encoders."
    return str(error if isinstance(error, BalmError) else unforeseen(error))


@contextmanager
def stopping_on_signals(run: Run) -> Iterator[None]:
    """Ctrl+C, or a request to terminate, stops the run in good order. A second Ctrl+C does not wait."""

    def ask(number: int, _: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        with suppress(BalmError):
            run.ask("stop")

    earlier = {number: signal.signal(number, ask) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
