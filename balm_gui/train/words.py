"""A run and its status, in words."""

import time
from pathlib import Path

from balm_core import paths
from balm_gui.train.watched import Watched
from trainers.events import Status, duration
from trainers.runs import Run
from trainers.settings import Language

_RECIPES = {
    "finetune": "Fine-tune",
    "language": "New language",
    "align": "Hybrid, aligned (M1)",
    "hybrid-tune": "Hybrid, fine-tuned (M2)",
    "align-tune": "Hybrid, aligned and fine-tuned (M3)",
}
_STATES = {"new": "Not started", "running": "Training"}
_REQUESTS = {"pause": "Pausing", "stop": "Stopping", "finish": "Finishing"}


def recipe_name(recipe: str) -> str:
    return _RECIPES.get(recipe, recipe.capitalize())


def corpus_name(name: str) -> str:
    path = Path(name)
    if path.parent == paths.corrections().absolute():
        return f"Corrections {path.stem}"
    return path.name or name


def corpus_names(run: Run) -> str:
    return ", ".join(map(corpus_name, run.settings.corpus)) or "Sample pairs"


def title(run: Run) -> str:
    return f"{recipe_name(run.settings.recipe)}: {corpus_names(run)}"


def dated(run: Run) -> str:
    """Among other runs, in a menu or a legend."""
    return f"{title(run)[:50]}, {begun(run)}"


def model_name(run: Run) -> str:
    """A suggestion: its new language or what it learnt from, and on which day."""
    name = next(map(corpus_name, run.settings.corpus), "").partition(".")[0].replace(":", " ")
    if isinstance(run.settings, Language):
        from balm_core.corpora.labels import language_name  # Babel is slow to import.

        name = language_name(run.settings.language)
    return f"{name or recipe_name(run.settings.recipe)} ({begun(run).rpartition(' ')[0]})"


def begun(run: Run) -> str:
    created = time.localtime(run.record.created)
    return f"{created.tm_mday} {time.strftime('%b %H:%M', created)}"


def state(watched: Watched) -> str:
    if watched.request:
        return _REQUESTS[watched.request]
    return _STATES.get(watched.status.state, watched.status.state.capitalize())


def share(status: Status) -> float | None:
    """How far a progress bar is filled; None if that is unknown."""
    if status.state == "finished":
        return 1
    if status.state != "running" or 0 < status.step < status.steps:
        return min(1, status.step / max(1, status.steps))
    return min(1, status.done / status.total) if status.total else None


def brief(watched: Watched) -> str:
    """For a list or the status bar."""
    status = watched.status
    if status.state == "finished":
        if watched.is_undecided:
            return "Keep or discard?"
        return "Finished" if status.model else "Discarded"
    return state(watched) + (f" {status.step / status.steps:.0%}" if status.steps and status.step else "")


def activity(status: Status) -> str:
    if status.state == "new":
        return "This run has not started."
    if status.state == "paused":
        return f"Paused at step {status.step:,}, and saved."
    if status.state != "running":
        return status.activity
    text = status.activity.rstrip(".…") + "…"
    if not 0 < status.done < status.total or (status.done, status.total) == (status.step, status.steps):
        return text
    if 0 < status.step < status.steps:  # The whole run has the percentage.
        return f"{text} {status.done:,} of {status.total:,}"
    return f"{text} {status.done / status.total:.0%}"


def time_left(status: Status) -> str:
    is_known = status.state == "running" and status.seconds_left is not None
    return f"about {duration(status.seconds_left or 0)} left" * is_known


def figures(status: Status) -> str:
    minutes, seconds = divmod(int(status.seconds), 60)
    clock = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
    parts = (
        f"Step {status.step:,} of {status.steps:,}" * bool(status.steps),
        f"{status.pieces_per_second:,.0f} pieces/s"
        * (status.state == "running" and status.pieces_per_second > 0),
        f"{clock} spent" * (status.seconds > 0),
        time_left(status),
        "" if status.bleu is None else f"best BLEU {status.bleu:.1f}",
    )
    return " · ".join(filter(None, parts))
