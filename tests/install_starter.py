"""Make a trained model the starter: `python -m tests.install_starter MODEL [SHARE]`.

With a `SHARE` below 1, the rest of each weight is the present starter's. Matrices are rounded to int8, the
debugger is calibrated in both directions, and the scores are measured. The rest of the card stays.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from msgspec.structs import replace

import balm_core
from balm_core import paths, scoring
from balm_core.diagnosis.calibrating import calibrate
from balm_core.storage.folder import read_model, write_model
from balm_core.storage.weights import SCALE, Weights
from tests import corpora

CALIBRATED_ON = {"multi30k:val": "Multi30k val", "tatoeba:dev": "Tatoeba dev"}


def blended(new, old, share):
    if share == 1:
        return new
    return Weights({n: share * new.float32(n) + (1 - share) * old.float32(n) for n in new.shapes()})


def rounded(weights, like):
    tensors = dict(weights.tensors)
    for name in weights.shapes():
        if name + SCALE in like.tensors:
            tensors[name], tensors[name + SCALE] = weights.int8(name)
    return Weights(tensors)


def calibration(model):
    pairs = [pair for name in CALIBRATED_ON.values() for pair in zip(*corpora.read(name), strict=True)]
    return {
        probe.source: calibrate(probe, own, list(CALIBRATED_ON)).stored()
        for probe, own in (
            (model.debugger().probe, pairs),
            (model.debugger(reverse=True).probe, [pair[::-1] for pair in pairs]),
        )
    }


def scores(model):
    def score(german, english):
        return round(scoring.bleu([result.text for result in model.translate(german)], english), 1)

    return {f"BLEU de-en, {name}": score(*corpora.read(name)) for name in corpora.REPORTED}


def main(folder, share=1):
    trained, old = read_model(Path(folder)), read_model(paths.starter())
    weights = rounded(blended(trained.weights, old.weights, float(share)), old.weights)
    contents = trained.manifest.config, weights, trained.tokenizers
    with tempfile.TemporaryDirectory() as scratch:
        draft, whole = Path(scratch, "draft"), Path(scratch, "whole")
        write_model(draft, old.manifest.card, *contents)
        model = balm_core.load(draft, device="cpu")
        card = replace(old.manifest.card, calibration=calibration(model), scores=scores(model))
        write_model(whole, card, *contents)
        shutil.copytree(whole, paths.starter(), dirs_exist_ok=True)
    print(card.scores)


if __name__ == "__main__":
    main(*sys.argv[1:])
