"""Does knowing both languages save parallel data?"""

import math
from dataclasses import dataclass, replace
from functools import partial

from trainers.budget import PAIRS
from trainers.loop.plan import Recipe
from trainers.studies.findings import Chart, Findings, Line, Table
from trainers.studies.lab import Lab
from trainers.studies.priors import Priors, Round
from trainers.studies.records import TARGET, Result
from trainers.studies.small import Shape, small_balm, small_transformer, some_pairs
from trainers.studies.teaching import Teaching
from trainers.studies.transformer import AttendingRunner
from trainers.studies.trial import Bench, Trial


@dataclass(frozen=True)
class Regimen:
    """For a network that learns from pairs alone."""

    steps: int
    pieces: int
    rate: float
    dropout: float
    masking: float
    width: int = 256
    layers: int = 2
    batch: int = 64

    def __str__(self) -> str:
        return "-".join(f"{value:g}" for value in vars(self).values())


# Of the rate. At the whole of it, pooling and bridge make all thoughts alike before the decoder reads them.
THOUGHT_SHARE = 0.03
SYSTEMS = {"priors": "BALM with priors", "balm": "BALM without priors", "transformer": "Transformer"}
# What is tried, by the number of pairs. Another number takes the nearest one's.
REGIMENS: dict[str, dict[int, tuple[Regimen, ...]]] = {
    "transformer": {
        500: (Regimen(400, 700, 7e-3, 0.5, 0.2, 128),),
        2000: (
            Regimen(800, 2000, 7e-3, 0.5, 0.15, 128),
            Regimen(1200, 2000, 3e-3, 0.3, 0.25, 128),
            Regimen(800, 700, 3e-3, 0.3, 0.15, 128),
            Regimen(500, 2000, 2e-3, 0.4, 0.2),
            Regimen(700, 1200, 5e-3, 0.5, 0.2),
        ),
        8000: (Regimen(900, 3000, 2.5e-3, 0.2, 0.1),),
        29_000: (Regimen(1600, 4096, 2.5e-3, 0, 0.03),),
    },
    "balm": {
        500: (Regimen(250, 700, 3e-3, 0.3, 0.15, 128),),
        2000: (Regimen(360, 2000, 1.5e-3, 0.3, 0.1),),
        8000: (Regimen(500, 3000, 1.5e-3, 0, 0.1),),
        29_000: (Regimen(800, 4096, 1.5e-3, 0, 0.03),),
    },
}
DIETS: dict[int, dict[str, tuple[Round, ...]]] = {
    500: {"one-round": (Round(60, 1e-3, (32, 32)), Round(400, 1e-3, (24, 0), (48, 0)))},
    2000: {
        "two-rounds": (
            Round(150, 1e-3, (32, 32)),
            Round(300, 1.5e-3, (16, 16), (32, 32)),
            Round(500, 1e-3, (24, 0), (48, 0)),
        ),
    },
    8000: {"one-round": (Round(200, 1.5e-3, (24, 16)), Round(280, 1e-3, (24, 0), (32, 0)))},
    29_000: {"pairs-only": (Round(700, 1.5e-3, (22, 0), masking=0.03),)},
}


class DataStudy:
    def __init__(self, lab: Lab) -> None:
        self._lab, self._priors = lab, Priors(lab)

    def findings(self) -> Findings:
        lab, sizes = self._lab, sorted(self._lab.conditions.sizes)
        alone = lab.run(self._priors.alone())
        tried = {(system, size): self.trials(system, size) for size in sizes for system in SYSTEMS}
        chosen = {key: lab.run(lab.best(trials, lambda own: own)) for key, trials in tried.items()}
        bleu = {key: own.test.bleu for key, own in chosen.items() if own.test}
        rows = [(size, *(bleu[system, size] for system in SYSTEMS)) for size in sizes]
        results = [alone, *(lab.run(own) for trials in tried.values() for own in trials)]
        tables = [
            Table("Test BLEU of the trials that validated best", ("Pairs", *SYSTEMS.values()), rows),
            Table("All trials", ("Trial", *Result.COLUMNS), [own.row() for own in results]),
        ]
        lines = [
            Line(name, [(size, bleu[own, size]) for size in sizes], own) for own, name in SYSTEMS.items()
        ]
        charts = [Chart("By the number of pairs", "Pairs", "Test BLEU", lines, ticks=sizes)]
        for size in sizes[1::2]:
            lines = [Line(name, chosen[own, size].points(), own) for own, name in SYSTEMS.items()]
            charts.append(Chart(f"With {size:,} pairs", "Steps with pairs", "Validation BLEU", lines))
        return Findings(tables, charts)

    def trials(self, system: str, size: int) -> list[Trial]:
        nearest = min(DIETS, key=lambda own: abs(math.log(own / size)))
        if system == "priors":
            return [self._priors.with_pairs(size, *own) for own in DIETS[nearest].items()]
        return [self.from_scratch(system, size, own) for own in REGIMENS[system][nearest]]

    def from_scratch(self, system: str, size: int, regimen: Regimen) -> Trial:
        material, is_balm = some_pairs(self._lab.material, size, self._lab.conditions.seed), system == "balm"
        shape = Shape(regimen.pieces, regimen.width, regimen.layers)

        def recipe(bench: Bench) -> Recipe:
            if regimen.dropout:
                bench.student.add_dropout(regimen.dropout)
            teaching = Teaching(bench, regimen.masking, thought_share=THOUGHT_SHARE)
            return {PAIRS: lambda: teaching.course([teaching.pairs(TARGET, regimen.batch)])}

        stint = self._lab.stint(PAIRS, regimen.steps, regimen.batch, regimen.rate, 4)
        draft = partial(small_balm if is_balm else small_transformer, material, shape)
        trial = Trial(f"data/{system}-{size}-{regimen}", material, [stint], draft, recipe)
        return trial if is_balm else replace(trial, runner_kind=AttendingRunner)
