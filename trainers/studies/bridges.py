"""Which bridge, and which optimizer? Between two frozen languages of the thesis study."""

from dataclasses import replace
from functools import partial
from itertools import product

import msgspec
import numpy as np

from balm_core.network.bridge import build_bridge
from trainers.budget import MATCHING, POLISHING
from trainers.loop.plan import Recipe
from trainers.recipes import bridge
from trainers.recipes.networks import Draft, new_bridge
from trainers.settings import Bridge
from trainers.studies.findings import Chart, Findings, Line, Table
from trainers.studies.lab import Lab
from trainers.studies.records import SOURCE, TARGET, Result
from trainers.studies.thesis import ThesisStudy
from trainers.studies.trial import Bench, Trial

KINDS = "linear", "thesis", "deep", "residual"
OPTIMIZERS = {"adam": "Adam", "sgd": "SGD"}
# The distance is a mean over the thought's numbers, so its gradients are small and SGD's rates large.
MATCHING_RATES = {"adam": (3e-4, 1e-3, 3e-3), "sgd": (0.3, 1.0, 3.0)}
POLISHING_RATES = {"adam": (1e-4, 3e-4, 1e-3), "sgd": (0.01, 0.03, 0.1)}
PROBE_STEPS, MATCHING_STEPS, POLISHING_STEPS = 150, 750, 200


class BridgeStudy:
    def __init__(self, lab: Lab) -> None:
        """It first runs what it needs of the thesis study."""
        self._lab, self._languages = lab, ThesisStudy(lab).separate_languages()

    def findings(self) -> Findings:
        lab, rows, lines = self._lab, [], []
        rates = {
            (kind, optimizer): lab.best(MATCHING_RATES[optimizer], partial(self._probe, kind, optimizer))
            for kind, optimizer in product(KINDS, OPTIMIZERS)
        }
        later = {
            optimizer: lab.best(own, partial(self._polishing_probe, optimizer, rates["thesis", optimizer]))
            for optimizer, own in POLISHING_RATES.items()
        }
        for (kind, optimizer), rate in rates.items():
            result = lab.run(self._trial(kind, optimizer, rate, later[optimizer]))
            matched = result.curve[-2]  # The second phase begins with the best weights of the first.
            rows.append((*result.row(), matched.bleu, f"{rate:g}, {later[optimizer]:g}"))
            lines.append(
                Line(f"{kind}, {OPTIMIZERS[optimizer]}", result.points(), kind, is_dashed=optimizer == "sgd")
            )
        header = "Trial", *Result.COLUMNS, "Val BLEU after matching", "Rates"
        chart = Chart("Matching thoughts, then learning from the decoder", "Steps", "Validation BLEU", lines)
        return Findings([Table("Bridges", header, rows)], [chart])

    def _trial(self, kind: str, optimizer: str, rate: float, later_rate: float) -> Trial:
        lab = self._lab
        stints = [
            lab.stint(MATCHING, MATCHING_STEPS, 256, rate, 2),
            lab.stint(POLISHING, POLISHING_STEPS, 32, later_rate),
        ]
        return Trial(
            f"bridges/{kind}-{optimizer}", lab.material, stints, partial(self._draft, kind),
            partial(bridge.recipe, Bridge()), optimizer, frozen=(SOURCE, TARGET),
        )  # fmt: skip

    def _probe(self, kind: str, optimizer: str, rate: float) -> Trial:
        return replace(
            self._trial(kind, optimizer, rate, rate),
            name=f"bridges/probe-{kind}-{optimizer}-{rate:g}",
            stints=[self._lab.stint(MATCHING, PROBE_STEPS, 256, rate)],
            recipe=_judged_by_distance,
            is_tested=False,
        )

    def _polishing_probe(self, optimizer: str, rate: float, later_rate: float) -> Trial:
        stints = [
            self._lab.stint(MATCHING, PROBE_STEPS, 256, rate),
            self._lab.stint(POLISHING, POLISHING_STEPS // 4, 32, later_rate),
        ]
        return replace(
            self._probe("thesis", optimizer, rate),
            name=f"bridges/probe-thesis-{optimizer}-{rate:g}-{later_rate:g}",
            stints=stints,
        )

    def _draft(self, kind: str) -> Draft:
        """Only the bridge learns, so all trials can share the rest of one network."""
        network = self._languages.network
        source, target = (network.config.language(code) for code in (SOURCE, TARGET))
        config = new_bridge(kind, source, target)
        network.config = msgspec.structs.replace(network.config, bridges={SOURCE: config})
        network.bridges[SOURCE] = build_bridge(config, source.thought_size, target.thought_size)
        return self._languages


def _judged_by_distance(bench: Bench) -> Recipe:
    """The `bridge` recipe, whose first phase is validated without the decoder, in far less time."""

    def distance() -> float:
        runner, teach = bench.runner(), bench.lessons(SOURCE, TARGET)
        pairs = zip(*(bench.material.validation[code] for code in (SOURCE, TARGET)), strict=True)
        sources, targets = zip(*(own for pair in pairs for own in teach(*pair)), strict=True)
        bridged = runner.bridge(runner.encode(sources, SOURCE), SOURCE)
        return float(np.square(bridged - runner.encode(targets, TARGET)).mean())

    phases = bridge.recipe(Bridge(), bench)
    return phases | {MATCHING: lambda: replace(phases[MATCHING](), judge=distance)}
