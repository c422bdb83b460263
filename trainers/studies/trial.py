"""One run of a study: a network, its phases, and what is measured when they end."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import msgspec
import numpy as np

from balm_core import scoring
from balm_core.network.balm import Balm
from balm_core.runner import Runner
from balm_core.storage.manifest import Card, Training
from balm_core.text.files import write_bytes
from balm_core.text.pipeline import Pipeline
from trainers.budget import Stint
from trainers.data.material import Material, Sides
from trainers.data.stream import Side
from trainers.events import Validation
from trainers.job import Prepared
from trainers.journal import Journal
from trainers.loop.loop import Loop
from trainers.loop.plan import Recipe
from trainers.loop.student import Student
from trainers.preparing import enrol, taken_up
from trainers.recipes.networks import Draft, Seeded
from trainers.recipes.workshop import Workshop
from trainers.runs import Follower
from trainers.studies.records import SOURCE, TARGET, Point, Result, Score
from trainers.studies.thoughts import Archive, StudentEngine, Table

RESULT = "result.json"


class _Unmended(Pipeline):
    mends_names = False  # A study measures the network.


@dataclass
class Bench(Workshop):
    tables: dict[str, Table]  # of the languages whose encoders stay frozen
    runner_kind: type[Runner]

    is_filmed = False
    pipeline = _Unmended

    def runner(self) -> Runner:
        return self.runner_kind(self.config, self.pieces, StudentEngine(self.student, self.tables))

    def _thoughts(self, code: str, side: Side) -> np.ndarray:
        padded = side.padded(np.arange(len(side.lengths))).tolist()
        sentences = [ids[1 : length - 1] for ids, length in zip(padded, side.lengths, strict=True)]
        return self.runner().encode(sentences, code).astype(np.float16)


@dataclass(frozen=True)
class Trial:
    name: str  # of its folder
    material: Material
    stints: list[Stint]
    draft: Callable[[], Draft]
    recipe: Callable[[Bench], Recipe]
    optimizer: str = "adam"
    frozen: tuple[str, ...] = ()  # languages whose thoughts come from the archive
    reads: str = SOURCE  # when it is tested
    is_tested: bool = True
    general: Sides | None = None  # a second test, outside the corpus's domain
    kept_as: Training | None = None  # how its model's card says it was trained; None writes no model
    runner_kind: type[Runner] = Runner

    def prepare(self, archive: Archive, journal: Journal) -> Prepared:
        settings, (checkpoint, device) = journal.run.settings, taken_up(journal)
        journal.progress("Building the model")
        with Seeded(settings.seed):
            draft = self.draft()
        student = Student(draft.network, device, settings.precision)
        enrol(student, journal)
        tables = {code: archive.table(draft.network.language(code)) for code in self.frozen}
        bench = Bench(
            settings, self.material, self.stints, student, draft.tokenizers, journal, None, False,
            tables, self.runner_kind,
        )  # fmt: skip
        return Loop(bench, self.recipe(bench), checkpoint), partial(self._conclude, bench)

    def _conclude(self, bench: Bench) -> None:
        journal = bench.journal
        journal.progress("Testing")
        test, general = (
            self._score(bench, texts) if texts and self.is_tested else None
            for texts in (self.material.test, self.general)
        )
        events = [own for own in Follower(journal.run).read(1 << 30)[1] if isinstance(own, Validation)]
        curve = [Point(own.step, own.loss, own.bleu) for own in events]
        best = [point for point, own in zip(curve, events, strict=True) if own.best][-1]
        result = Result(self.name, journal.status.step, curve, best, test, general)
        write_bytes(journal.run.folder / RESULT, msgspec.json.encode(result))
        if self.kept_as:
            card = Card(
                self.name,
                description="A trial of a study.",
                training=self.kept_as,
                data=self.material.credits,
            )
            whole = Balm(bench.config)  # A model folder knows nothing of layers that two languages share.
            whole.load_state_dict(bench.network.state_dict())
            with journal.handing_over():
                whole.save(journal.run.model_folder, card, bench.tokenizers)

    def _score(self, bench: Bench, texts: Sides) -> Score:
        pipeline = bench.pipeline(bench.runner(), self.reads, TARGET)
        outputs = [result.text for result in pipeline(texts[self.reads], 1, 0)]
        bleu, chrf = (round(metric(outputs, texts[TARGET]), 2) for metric in (scoring.bleu, scoring.chrf))
        return Score(bleu, chrf, outputs)
