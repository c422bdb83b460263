"""Toy runs, and child processes that train."""

import os
import subprocess
import sys
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import pytest

import balm_core
from balm_core.hybrid import is_hybrid, read_hybrid_manifest
from balm_core.samples import samples
from balm_core.storage.folder import read_model
from balm_core.storage.manifest import read_manifest
from tests import toys
from trainers.data import names, replay
from trainers.events import Ending, Note, Step, Validation
from trainers.job import work_on
from trainers.options import parse_settings
from trainers.runs import WORK, Follower, Run

ROOT = Path(__file__).parents[2]
PATIENCE = 300  # seconds
HYBRIDS = "align", "hybrid-tune", "align-tune"
KNOWN = [("Pes ceka.", "The dog waits."), ("Kocka je tady.", "A cat is here."), ("Dite pije.", "He drinks.")]


@contextmanager
def toy_supplies():
    """Fewer sample sentences to rehearse and names to copy, which would take far longer than toy training."""

    def shortest(column, part):
        rows = sorted(
            zip(samples("en", part), samples(column, part), strict=False), key=lambda row: len(row[0])
        )
        return [text for _, text in rows[:100]]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(replay, "samples", shortest)
        patch.setattr(names, "AVAILABLE_LOCALES", ["cs_CZ", "en_GB"])
        patch.setattr(names, "real_names", cache(names.real_names.__wrapped__))
        yield


class Bench:
    """What toy runs start from."""

    def __init__(self, folder):
        self.base = toys.save(toys.taught(toys.starter_like(), KNOWN), folder / "base")
        self.encoder = toys.pretrained(folder / "encoder")
        self.marian = toys.marian(folder / "marian")
        self.pairs = toys.corpus(folder / "pairs.tsv")
        self.slovak = toys.corpus(folder / "slovak.tsv", header=("sk", "en"))
        self.czech, self.english = folder / "czech.txt", folder / "english.txt"
        for path, texts in zip((self.czech, self.english), zip(*KNOWN, strict=True), strict=True):
            path.write_text("\n".join(texts))

    def settings(self, recipe, **changes):
        hybrid = {"source": "cs", "target": "en", "encoder": self.encoder, "translator": self.marian}
        own = {
            **dict.fromkeys(HYBRIDS, hybrid),
            "thesis": {"source": "cs", "source_encoder": self.encoder, "target_encoder": self.encoder},
            "starter": {"model": self.base, "source": "cs", "target_text": self.english},
            "language": {
                "model": self.base,
                "language": "sk",
                "encoder": self.encoder,
                "corpus": self.slovak,
            },
        }.get(recipe, {"model": self.base})
        shared = {"corpus": self.pairs, "steps": 8, "batch": 4, "validate_every": 100}
        return parse_settings(recipe, shared | {"device": "cpu", "precision": "float32"} | own | changes)

    def create(self, recipe, **changes):
        return Run.create(self.settings(recipe, **changes))

    def finished(self, recipe, **changes):
        return finish(self.create(recipe, **changes))


def ending(run):
    *others, last = work_on(run)
    assert isinstance(last, Ending)
    assert not any(isinstance(event, Ending) for event in others)
    return last


def finish(run):
    last = ending(run)
    assert last.state == "finished", last.message
    return run


def stop_at(run, step):
    with closing(work_on(run)) as news:
        assert any(isinstance(event, Step) and event.step == step for event in news), run.status().activity
    return run


def ask_at(run, step, request):
    """The run's ending."""
    for event in work_on(run):
        if isinstance(event, Step) and event.step == step:
            run.ask(request)
    return event


def events(run, kind=object):
    return [event for event in Follower(run).read(1 << 30)[1] if isinstance(event, kind)]


def notes(run):
    return "\n".join(note.message for note in events(run, Note))


def outcome(run):
    """Every loss and score on the way, and hashes of the weights at the end."""
    read = read_hybrid_manifest if is_hybrid(run.model_folder) else read_manifest
    return events(run, Step | Validation), read(run.model_folder).files


def checkpoints(run):
    return sorted((run.folder / WORK).glob("*.checkpoint"))


def model(run):
    return balm_core.load(run.model_folder, device="cpu", precision="float32")


def changed(before, after):
    """The parts whose weights differ between two model folders, such as `cs.encoder` and `bridge cs`."""
    old, new = (read_model(folder).weights for folder in (before, after))
    names = (
        name.split(".")
        for name, shape in new.shapes().items()
        if old.shapes().get(name) != shape or (old.float32(name) != new.float32(name)).any()
    )
    return {f"bridge {code}" if kind == "bridges" else f"{code}.{part}" for kind, code, part, *_ in names}


def start(*arguments):
    """A new Python process."""
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        cwd=ROOT,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def wait(process):
    """Its status, output and errors."""
    with process:
        try:
            out, errors = process.communicate(timeout=PATIENCE)
        finally:
            process.terminate()
    return process.returncode, out, errors
