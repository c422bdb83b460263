"""Make a trained model the starter: `python -m tests.install_starter MODEL`.

Its matrices are rounded to int8, its debugger is calibrated in both directions, and its scores are measured.
The rest of the card stays the present starter's.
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


def main(folder):
    trained, old = read_model(Path(folder)), read_model(paths.starter())
    contents = trained.manifest.config, rounded(trained.weights, old.weights), trained.tokenizers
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
