"""`balm finetune` with its defaults: `python -m tests.benchmarks.finetuning [corrections] [domain] [large]`.

Corrections come from `val` and `dev` sets, and what they cost is scored on the test sets.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import psutil

import balm_core
from balm_core.scoring import bleu
from tests import corpora
from tests.benchmarks.messages import messages

GENERAL = "Tatoeba test", "Multi30k test2017"
SEED = 2027
COMMAND = [sys.executable, "-m", "balm_cli", "finetune"]


def outputs(model, pairs):
    return [result.text for result in model.translate([source for source, _ in pairs])]


def score(model, pairs):
    return bleu(outputs(model, pairs), [reference for _, reference in pairs])


def read(name):
    return list(zip(*corpora.read(name), strict=True))


def write(pairs, path):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{source}\t{reference}\n" for source, reference in pairs)
    return path


def tuned(pairs, folder):
    """The model, and the seconds that the whole command took."""
    folder.mkdir()
    command, start = (
        [*COMMAND, write(pairs, folder / "pairs.tsv"), "--out", folder / "model"],
        time.monotonic(),
    )
    subprocess.run(command, capture_output=True, check=True)
    seconds = time.monotonic() - start
    return balm_core.load(folder / "model", device="cpu"), seconds


def changes(base):
    """Gives a model's cells for the general sets."""
    sets = [read(name) for name in GENERAL]
    before = [score(base, own) for own in sets]
    return lambda model: " | ".join(
        f"{score(model, own) - old:+.2f}" for own, old in zip(sets, before, strict=True)
    )


def corrections(base, folder):
    sources = {name: read(name) for name in ("Tatoeba dev", "Multi30k val", "Europarl dev")}
    general = changes(base)
    print(f"| 30 corrections from | Exact | {' | '.join(GENERAL)} | Seconds |")
    for name, pairs in (sources | {"Software messages": messages()[2]}).items():
        for draw in range(2):
            drawn = random.Random(SEED + draw).sample(pairs, 100)
            wrong = {
                pair[0]: pair for pair, own in zip(drawn, outputs(base, drawn), strict=True) if own != pair[1]
            }
            chosen = list(wrong.values())[:30]
            model, seconds = tuned(chosen, folder / f"{name} {draw}")
            exact = sum(own == pair[1] for pair, own in zip(chosen, outputs(model, chosen), strict=True))
            print(f"| {name} | {exact} | {general(model)} | {seconds:.0f} |", flush=True)


def domain(base, folder):
    training, _, test = messages()
    model, seconds = tuned(training, folder / "messages")
    print(f"| Held-out messages | {' | '.join(GENERAL)} | Seconds |")
    print(f"| {score(base, test):.1f} to {score(model, test):.1f} | {changes(base)(model)} | {seconds:.0f} |")


def large(_, folder, count=2_000_000, steps=20):
    """Pairs of Europarl's length, each made distinct by a number."""
    rows = enumerate(islice(cycle(read("Europarl dev")), count))
    path = write(
        ((f"{n}: {source}", f"{n}: {reference}") for n, (source, reference) in rows), folder / "large.tsv"
    )
    command, start, peak = [*COMMAND, path, "--out", folder / "large", "--json"], time.monotonic(), 0
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        for event in map(json.loads, process.stdout):
            if event["event"] == "step" and event["step"] == 1:
                seconds = time.monotonic() - start
                print(f"{count:,} pairs, {path.stat().st_size / 1e6:.0f} MB: first step at {seconds:.0f} s")
            if event["event"] == "step" and event["step"] == steps:
                status = Path(f"/proc/{process.pid}/status").read_text()
                peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024
                process.kill()
    assert peak, "the run ended early"
    print(f"Peak memory up to step {steps}: {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BALM_HOME"] = scratch
        for part in sys.argv[1:] or ("corrections", "domain", "large"):
            globals()[part](balm_core.load(device="cpu"), Path(scratch))
