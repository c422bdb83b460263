"""Planted faults, and the stages blamed: `python -m tests.benchmarks.planted [MODEL [SET...]]`.

With `--recalibrated` first, each damaged model is calibrated afresh, as if training had left it so.
"""

import dataclasses
import os
import sys
import tempfile
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
from msgspec.structs import replace

import balm_core
from balm_core import paths, scoring
from balm_core.diagnosis.calibrating import calibrate
from balm_core.diagnosis.trace import VERDICTS
from balm_core.storage.folder import read_model
from tests import corpora, damage

STAGES = ("encoder", "bridge", "decoder")
LOSSES = {"light": 0.1, "medium": 0.25, "heavy": 0.5}  # of the mean chrF
BROKEN = 15  # chrF that a sentence must lose
TRIED, PROBED = 80, 24  # sentences for each fault, and for finding its strength


def chrf(model, pairs, beam=4):
    results = model.translate([source for source, _ in pairs], beam=beam)
    return np.array([scoring.chrf([r.text], [own]) for r, (_, own) in zip(results, pairs, strict=True)])


def strengths(stored, healthy, stage, way, pairs):
    """For each of LOSSES, by bisection on validation data. A loss that the way cannot cause gets 1."""
    whole, lost = chrf(healthy, pairs, 1).mean(), {}
    for name, wanted in LOSSES.items():
        low, high = 0.0, 1.0
        for _ in range(6):
            middle = (low + high) / 2
            if middle not in lost:
                lost[middle] = 1 - chrf(damage.damaged(stored, stage, way, middle), pairs, 1).mean() / whole
            low, high = (middle, high) if lost[middle] < wanted else (low, middle)
        yield name, high
        if high == 1:
            return


def share(counts, mode, **wanted):
    fields = ("mode", "stage", "way", "loss", "verdict")
    rows = [(dict(zip(fields, key, strict=True)), count) for key, count in counts.items()]
    rows = [(row, n) for row, n in rows if row["mode"] == mode and wanted.items() <= row.items()]
    total = sum(count for _, count in rows)
    return f"{sum(n for row, n in rows if row['verdict'] == row['stage']) / max(1, total):.1%} of {total}"


def report(counts):
    for mode in ("with a reference", "without"):
        print(f"\n{mode}: {share(counts, mode)}")
        print("; ".join(f"{loss} {share(counts, mode, loss=loss)}" for loss in LOSSES))
        print("; ".join(f"{way.__name__} {share(counts, mode, way=way)}" for way in damage.HELD_OUT))
        print(f"| Damaged | {' | '.join(VERDICTS)} | Right |")
        for stage in STAGES:
            named = Counter()
            for (own_mode, own_stage, *_, verdict), count in counts.items():
                named[verdict] += count * ((own_mode, own_stage) == (mode, stage))
            cells = " | ".join(str(named[verdict]) for verdict in VERDICTS)
            print(f"| {stage} | {cells} | {share(counts, mode, stage=stage)} |")


def recalibrated(stored, *fault):
    made = calibrate(damage.damaged(stored, *fault).debugger().probe, [], [])
    card = replace(stored.manifest.card, calibration={stored.manifest.config.source: made.stored()})
    return damage.damaged(dataclasses.replace(stored, manifest=replace(stored.manifest, card=card)), *fault)


def main(folder=None, *sets, afresh=False):
    stored = read_model(Path(folder) if folder else paths.starter())
    healthy = balm_core.load(folder, precision="int8")
    assert stored.manifest.card.calibration, "The damaged models must inherit a calibration."
    healthy.debugger().prepare()
    random, counts = np.random.default_rng(0), Counter()
    probes = list(zip(*corpora.read("Multi30k val"), strict=True))[:PROBED]
    sets = sets or ("Multi30k test2016", "Tatoeba test")
    pairs = [pair for name in sets for pair in zip(*corpora.read(name), strict=True)]
    for stage, way in product(STAGES, damage.HELD_OUT):
        for loss, strength in strengths(stored, healthy, stage, way, probes):
            if afresh and loss != "medium":
                continue
            model = (recalibrated if afresh else damage.damaged)(stored, stage, way, strength)
            tried = [pairs[index] for index in random.permutation(len(pairs))[:TRIED]]
            falls = chrf(healthy, tried) - chrf(model, tried)
            broken = [pair for pair, fall in zip(tried, falls, strict=True) if fall >= BROKEN]
            sources, references = ([pair[side] for pair in broken] for side in (0, 1))
            for mode, given in (("with a reference", references), ("without", None)):
                counts.update((mode, stage, way, loss, own.verdict) for own in model.diagnose(sources, given))
            right = (
                share(counts, mode, stage=stage, way=way, loss=loss)
                for mode in ("with a reference", "without")
            )
            print(stage, way.__name__, loss, f"{strength:.3f}", *right, sep=", ", flush=True)
    report(counts)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["BALM_HOME"] = home
        afresh = sys.argv[1:2] == ["--recalibrated"]
        main(*sys.argv[1 + afresh :], afresh=afresh)
