"""A run as a series of events with exactly one ending, and the process that carries it out."""

import signal
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress

from balm_core.errors import BalmError, first_line, unforeseen
from trainers.events import Ending, Event
from trainers.journal import Journal, StopRequested
from trainers.runs import Run
from trainers.team import Team


def work_on(run: Run, team: Team = Team()) -> Generator[Event, None, None]:  # noqa: B008
    """Start a run, or resume it. Closing the generator saves a checkpoint and stops."""
    journal = Journal(run, team)
    if team.from_leader(lambda: journal.status.state == "finished"):
        raise BalmError(f"The run {run.folder.name} has finished; to go on, fine-tune its model.")
    with journal.opened():
        try:
            yield from _train(journal)
            journal.update(model=str(run.model_folder))
            place = f" The model is in {run.model_folder}." * bool(run.settings.out)
            ending = Ending("finished", f"Finished after {journal.status.step:,} steps.{place}")
        except (StopRequested, GeneratorExit, KeyboardInterrupt) as reason:
            ending = Ending("stopped", f"Stopped at step {journal.status.step:,}.")
            if not isinstance(reason, StopRequested):
                journal.end(ending)
                raise
        except Exception as error:
            ending = Ending("failed", _cause(error))
        journal.end(ending)
    yield from journal.news()


def _train(journal: Journal) -> Iterator[Event]:
    journal.progress("Loading torch")
    from trainers.handover import hand_over
    from trainers.preparing import set_up

    (shop, loop), team = set_up(journal), journal.team
    while not loop.is_done:
        try:
            yield from journal.news()
        except GeneratorExit:
            loop.save()
            raise
        match team.from_leader(journal.run.request):
            case "finish":
                loop.finish()
            case "stop":
                loop.save()
                raise StopRequested
            case "pause":
                loop.save()
                journal.rest()
            case _:
                journal.update(state="running")
                loop.advance()
    journal.is_preparing = False
    journal.update(seconds_left=None, pieces_per_second=0)
    try:
        team.from_leader(lambda: hand_over(shop))
    except Exception:
        with suppress(BalmError):  # So that resuming has only this left to do.
            loop.save()
        raise


def _cause(error: Exception) -> str:
    text = first_line(error).lower()
    if isinstance(error, MemoryError) or "out of memory" in text or "allocate memory" in text:
        return "Training ran out of memory; start again with a smaller batch, or with frozen encoders."
    return str(error if isinstance(error, BalmError) else unforeseen(error))


@contextmanager
def stopping_on_signals(run: Run) -> Iterator[None]:
    """The first Ctrl+C, or a request to terminate, stops the run in good order. A second one does not wait."""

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
