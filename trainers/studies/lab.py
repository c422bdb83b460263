"""A study's folder. A trial that has finished there is not run again, and one that was stopped goes on."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from balm_core.errors import BalmError, explained
from balm_core.storage.folder import read_model
from balm_core.text.files import write_bytes
from trainers.budget import Stint
from trainers.data.material import Material, gather
from trainers.events import Ending, Event, Note
from trainers.job import stopping_on_signals, work_on
from trainers.journal import StopRequested
from trainers.loop.validation import merit
from trainers.options import parse_settings
from trainers.recipes.networks import Draft, Supplies
from trainers.runs import FORMAT_VERSION, Record, Run
from trainers.settings import Thesis
from trainers.studies.records import SOURCE, TARGET, Conditions, Result
from trainers.studies.thoughts import Archive
from trainers.studies.trial import RESULT, Trial

CONDITIONS = "conditions.json"


class Lab:
    """`machine` holds the settings that may change between attempts: device, precision and data folder."""

    def __init__(
        self,
        folder: Path,
        conditions: Conditions,
        machine: Mapping[str, Any],
        listener: Callable[[str, Event], None],
    ) -> None:
        self.folder, self.conditions, self._listener = folder.absolute(), conditions, listener
        named = {name: getattr(conditions, name) for name in ("corpus", "validation", "test", "seed")}
        settings = parse_settings("thesis", {**machine, **named})
        assert isinstance(settings, Thesis)
        self.settings = settings
        self.archive = Archive(self.folder)
        self._claim()

    @cached_property
    def material(self) -> Material:
        return self.gathered(self.settings)

    def gathered(self, settings: Thesis) -> Material:
        """With every other validation pair, to save time. In Multi30k those are the shorter captions."""
        material = gather(settings, (SOURCE, TARGET), self.progress)
        return replace(material, validation={code: own[::2] for code, own in material.validation.items()})

    def progress(self, activity: str, done: int = 0, total: int = 0) -> None:
        if not done:
            self._listener("", Note(f"{activity}."))

    def stint(self, name: str, steps: int, batch: int, rate: float, validations: int = 1) -> Stint:
        steps = math.ceil(steps * self.conditions.scale)
        return Stint(name, steps, batch, rate, work=1, validate_every=math.ceil(steps / validations))

    def model(self, trial: str) -> Draft:
        """The one that a finished trial kept."""
        return Supplies(self.material, read_model(self.folder / trial / "model"), self.progress).whole_base()

    def run(self, trial: Trial) -> Result:
        # It has no record on disk, because `balm resume` could not know what the trial does.
        record = Record(FORMAT_VERSION, time.time(), replace(self.settings, optimizer=trial.optimizer))
        run = Run(self.folder / trial.name, record)
        if run.status().state != "finished":
            with explained(f"write to {run.folder}"):
                run.folder.mkdir(parents=True, exist_ok=True)
            prepare = partial(trial.prepare, self.archive)
            with stopping_on_signals(run), closing(work_on(run, prepare=prepare)) as events:
                for event in events:
                    self._listener(trial.name, event)
            self.archive.save()
            assert isinstance(event, Ending)
            if event.state == "stopped":
                raise StopRequested
            if event.state == "failed":
                raise BalmError(f"The trial {trial.name} failed: {event.message}")
        return replace(_read(run.folder / RESULT, Result), seconds=round(run.status().seconds, 1))

    def best[Choice](self, choices: Iterable[Choice], trial: Callable[[Choice], Trial]) -> Choice:
        """By validation alone."""

        def score(choice: Choice) -> tuple[float, float]:
            best = self.run(trial(choice)).best
            return merit(best.bleu, best.loss)

        return max(choices, key=score)

    def _claim(self) -> None:
        path = self.folder / CONDITIONS
        with explained(f"write to {self.folder}"):
            self.folder.mkdir(parents=True, exist_ok=True)
            if not any(self.folder.iterdir()):
                write_bytes(path, msgspec.json.format(msgspec.json.encode(self.conditions)))
            if not path.exists():
                raise BalmError(f"{self.folder} already holds files, and a study needs a folder of its own.")
        for name, value in asdict(_read(path, Conditions)).items():
            if value != getattr(self.conditions, name):
                shown = " ".join(map(str, value)) if isinstance(value, tuple) else value
                raise BalmError(
                    f"The studies in {self.folder} began with --{name.replace('_', '-')} {shown}; "
                    "give the same, or another folder."
                )


def _read[Choice](path: Path, kind: type[Choice]) -> Choice:
    with explained(f"read {path}"):
        try:
            return msgspec.json.decode(path.read_bytes(), type=kind)
        except msgspec.DecodeError as error:
            raise BalmError(f"{path} is damaged ({error}).") from error
