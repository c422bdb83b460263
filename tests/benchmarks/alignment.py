"""The table of docs/alignment.md: `python -m tests.benchmarks.alignment FOLDER [train] [measure]`.

Models and figures are kept in FOLDER, and what is already there is not made again.
"""

import json
import sys
import time
from pathlib import Path
from unittest.mock import patch

import trainers
from balm_core.corpora.corpus import Reading
from balm_core.corpora.reader import read_pairs
from balm_core.evaluation.bootstrap import Scorer
from balm_core.evaluation.hugging_face import HuggingFaceSystem
from balm_core.geometry.job import measure as geometry
from balm_core.hybrid.engine import HybridEngine, HybridRunner
from balm_core.hybrid.folder import read_hybrid
from balm_core.scoring import bleu, chrf, signatures
from balm_core.text.tokenizer import Pieces
from tests import corpora, toys
from trainers.events import Ending, Phase, Step
from trainers.journal import Journal
from trainers.options import parse_settings
from trainers.preparing import set_up
from trainers.runs import Run
from trainers.team import Team

LANGUAGES, MT = ("en", "de"), "google-t5/t5-small"
DATA = str(corpora.ROOT / "data")
BATCH, ALIGNED, TUNED = 32, 180, 120  # sentences; steps
VALIDATED = 100  # lines of `val`, before the first step and after the last
UNALIGNED = {"unaligned-random": "random", "unaligned-fitted": "fitted"}
# M3 goes on from M1. M2 has the steps of both, and so the sentences and about the time.
# With a random projection it has no alignment at all, and M3's steps of fine-tuning.
RUNS = {
    "M1": ("align", {"steps": ALIGNED}),
    "M3": ("hybrid-tune", {"steps": TUNED, "model": "M1"}),
    "M2": ("hybrid-tune", {"steps": ALIGNED + TUNED}),
    "M2-random": ("hybrid-tune", {"steps": TUNED, "projection": "random"}),
}
COMPARED = ("M3", "M2"), ("M3", "M2-random")


def quietly(*_):
    """For progress."""


def pairs(name):
    [corpus] = read_pairs([name], LANGUAGES, Reading(data_folder=DATA), quietly)
    return [list(side) for side in corpus.sides]


def settings(folder, name):
    validation = list(zip(*pairs("multi30k:val"), strict=True))[:VALIDATED]
    return {
        "corpus": "multi30k",
        "data_folder": DATA,
        "validation": toys.corpus(folder / "validation.tsv", validation, LANGUAGES),
        "out": folder / name,
        "batch": BATCH,
        "validate_every": 10**6,
        "save_every": 10**6,
        "device": "cpu",
    }


def record(folder, name, **figures):
    path = folder / f"{name}.json"
    known = (json.loads(path.read_text()) if path.exists() else {}) | figures
    path.write_text(json.dumps(known))
    return known


@patch("trainers.alignment.workshop.reported", lambda *_: {})  # It takes minutes, and `measure` scores.
def train(folder):
    for name, (recipe, own) in RUNS.items():
        if (folder / name).exists():
            continue
        given = settings(folder, name) | own | ({"model": folder / own["model"]} if "model" in own else {})
        for event in trainers.train(recipe, run=folder / f"{name}-run", **given):
            if isinstance(event, Phase):
                start = time.process_time()
            elif isinstance(event, Step) and event.step == own["steps"] - 1:  # The last one also validates.
                seconds = (time.process_time() - start) * own["steps"] / event.step
            elif isinstance(event, Ending):
                assert event.state == "finished", event.message
        print(name, record(folder, name, seconds=seconds), flush=True)


def put_together(folder):
    """The hybrids that the runs start from."""
    for name, projection in UNALIGNED.items():
        if not (folder / name).exists():
            given = parse_settings("hybrid-tune", settings(folder, name) | {"projection": projection})
            journal = Journal(Run.create(given, folder / f"{name}-run"), Team())
            with journal.opened():
                set_up(journal)[0].shop.stored().write()


def translated(folder, name, texts):
    """Greedily, in float32, and bare: the MT model has no pipeline to mend its output, so no hybrid has."""
    if name == MT:
        return HuggingFaceSystem(MT, LANGUAGES, "cpu", 1, quietly).translate(texts)
    stored = read_hybrid(folder / name)
    config = stored.manifest.config.outline
    pieces = {code: Pieces(stored.tokenizers[code], own.vocabulary) for code, own in config.languages.items()}
    runner = HybridRunner(config, pieces, HybridEngine(stored.network, "cpu"))
    found = runner.translate(list(map(pieces["en"].split, texts)), *LANGUAGES, 1)
    return [pieces["de"].join(own[0].ids) for own in found]


def scorer(outputs, references):
    made = Scorer()
    made.add(outputs, references)
    made.finish()
    return made


def measure(folder):
    put_together(folder)
    texts, references = pairs("multi30k:test2016")
    for name in (MT, *UNALIGNED, *RUNS):
        place, key = MT if name == MT else folder / name, Path(name).name
        if "outputs" not in (known := record(folder, key)):
            layers = [own.avg_sim for own in geometry(place, texts, device="cpu").layers]
            known = record(folder, key, outputs=translated(folder, name, texts), layers=layers)
        outputs, layers = known["outputs"], known["layers"]
        print(
            f"{key}: BLEU {bleu(outputs, references):.1f}, chrF {chrf(outputs, references):.1f}, "
            f"AvgSim {layers[-1]:.3f} (one layer before: {layers[-2]:.3f}), "
            f"{known.get('seconds', 0):.0f} s of steps",
            flush=True,
        )
    for one, other in COMPARED:
        first, second = (scorer(record(folder, name)["outputs"], references) for name in (one, other))
        print(f"{one} minus {other}: {first.bleu.minus(second.bleu)}")
    print(*signatures(), sep="\n")


if __name__ == "__main__":
    home = Path(sys.argv[1]).absolute()
    home.mkdir(exist_ok=True)
    for stage in sys.argv[2:] or ("train", "measure"):
        {"train": train, "measure": measure}[stage](home)
