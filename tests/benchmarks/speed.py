"""BALM beside the fast peer, in one run: `python -m tests.benchmarks.speed`.

Both sides take turns, so that whatever else the machine does falls on both. The peer gets the best of
several thread and batch settings for each row. Its weights are random and its lengths forced (peer.py).
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import balm_core
from tests import corpora
from tests.benchmarks import peer

ROUNDS = 5
CORES = os.cpu_count()
FOR_ONE = [(1, threads, 1) for threads in sorted({1, 2, CORES})]
FOR_FILES = [(CORES, 1, batch) for batch in (16, 32, 64)] + [(1, CORES, 64)]


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_settings(folder, options, work):
    def trial(settings):
        own = peer.Peer(folder, *settings)
        return min(seconds(partial(work, own)) for _ in range(3))

    return min(options, key=trial)


def report(name, unit, ours, theirs, settings):
    print(
        f"| {name} | {ours:.1f} {unit} | {theirs:.1f} {unit} | {theirs / ours:.2f} | {settings} |", flush=True
    )


def one_sentence(model, folder, name, sentences, beam):
    settings = best_settings(folder, FOR_ONE, lambda own: [own.translate([s], beam) for s in sentences[:20]])
    sides = partial(model.translate, beam=beam), partial(peer.Peer(folder, *settings).translate, beam=beam)
    times = [], []
    for start in range(0, len(sentences), 20):  # A turn of 20 leaves each side's weights in the cache.
        for translate, own in zip(sides, times, strict=True):
            own.extend(seconds(partial(translate, [s])) for s in sentences[start : start + 20])
    report(f"One {name} sentence, beam {beam}", "ms", *(1000 * median(own) for own in times), settings)


def whole_file(folder, name, sentences, beam):
    settings = best_settings(folder, FOR_FILES, lambda own: own.translate(sentences[::4], beam))
    path = folder.with_name("input.txt")
    path.write_text("\n".join(sentences) + "\n", encoding="utf-8")
    commands = (
        ["-m", "balm_cli", "translate", "--device", "cpu", "--input", path, "--beam", beam],
        [peer.__file__, folder, path, beam, *settings],
    )
    runs = [
        partial(subprocess.run, [sys.executable, *map(str, c)], capture_output=True, check=True)
        for c in commands
    ]
    times = zip(*([seconds(run) for run in runs] for _ in range(ROUNDS)), strict=True)
    report(f"File of {len(sentences):,} {name} sentences, beam {beam}", "s", *map(median, times), settings)


def main():
    captions = corpora.read("Multi30k test2016")[0] + corpora.read("Multi30k test2017")[0]
    sets = {
        "caption": captions,
        "short": corpora.read("Tatoeba test")[0],
        "long": corpora.read("NTREX")[0][:500],
    }
    model = balm_core.load(device="cpu")
    print("| Work | BALM | Peer | Peer's time over BALM's | Peer's settings |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "peer"
        peer.build(folder)
        for beam in (4, 1):
            for name, sentences in sets.items():
                one_sentence(model, folder, name, sentences[:300], beam)
            for name, sentences in sets.items():
                whole_file(folder, name, list(dict.fromkeys(sentences)), beam)


if __name__ == "__main__":
    main()
