"""BALM beside its peers, in one run: `python -m tests.benchmarks.speed [ROUNDS]`.

They take turns, so that whatever else the machine does falls on all. A peer gets the best of several settings
for each row. Its weights are random and its lengths forced (peer.py).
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

CORES = os.process_cpu_count()
FOR_ONE = [(1, threads, 1) for threads in sorted({1, 2, CORES})]
FOR_FILES = [(CORES, 1, batch) for batch in (16, 32, 64)] + [(1, CORES, 64)]
BALM = sys.executable, "-m", "balm_cli"
FILE, TURN = 10_000, 20  # sentences; a turn leaves each side's weights in the cache


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def run(*command):
    subprocess.run(list(map(str, command)), capture_output=True, check=True)


def best(kind, options, work):
    """The settings with which a peer of this kind does the work soonest."""

    def trial(settings):
        own = kind(*settings)
        return min(seconds(work, own) for _ in range(2))

    return min(options, key=trial) if options[1:] else options[0]


def report(name, beam, unit, ours, *theirs):
    peers = (f"{own:.1f} {unit} ({own / ours:.2f})" for own in theirs)
    print(f"| {name} | {beam} | {ours:.1f} {unit} | {' | '.join(peers)} |", flush=True)


def one_sentence(model, kinds, name, sentences, beam):
    def some(own):
        return [own.translate([sentence], beam) for sentence in sentences[:8]]

    sides = [model, *(kind(*best(kind, FOR_ONE, some)) for kind in kinds)]
    times = [[] for _ in sides]
    for start in range(0, len(sentences), TURN):
        for side, own in zip(sides, times, strict=True):
            translate = partial(side.translate, beam=beam)
            own.extend(seconds(translate, [sentence]) for sentence in sentences[start : start + TURN])
    report(f"One {name}", beam, "ms", *(1000 * median(own) for own in times))


def whole_file(folder, name, sentences, beam, rounds):
    sample = sentences[:: len(sentences) // 300]
    settings = best(partial(peer.Peer, folder), FOR_FILES, lambda own: own.translate(sample, beam))
    path = folder.with_name("input.txt")
    path.write_text("\n".join(sentences) + "\n", encoding="utf-8")
    commands = (
        [*BALM, "translate", "--device", "cpu", "--input", path, "--beam", beam],
        [sys.executable, peer.__file__, folder, path, beam, *settings],
    )
    times = zip(*([seconds(run, *own) for own in commands] for _ in range(rounds)), strict=True)
    report(f"File of {len(sentences):,} {name}", beam, "s", *map(median, times))


def beside_opus(model, folder, sentences, beam):
    """On few sentences and warm, because these peers are slow. They are alike in length, so batches fill."""
    from balm_core.engines.bfloat16 import has_bfloat16

    for_marian = [("float32", 32), *[("bfloat16", 32)] * has_bfloat16()]
    kinds = (partial(peer.Peer, folder), FOR_FILES), (peer.Marian, for_marian)
    sides = [model]
    for kind, options in kinds:
        sides.append(kind(*best(kind, options, lambda own: own.translate(sentences[:32], beam))))
    times = [seconds(partial(side.translate, beam=beam), sentences) for side in sides]
    report(f"{len(sentences)} captions, warm", beam, "s", *times)


def main(rounds=3):
    def german(*names):
        return list(dict.fromkeys(line for name in names for line in corpora.read(name)[0]))

    captions = german("Multi30k test2016", "Multi30k test2017")
    short, long = german("Tatoeba test"), german("NTREX")
    # The test sets hold 5,900 sentences. The others are captions that have no translation.
    mixed = list(dict.fromkeys([*captions, *short, *long, *corpora.monolingual("de")]))[:FILE]
    model = balm_core.load(device="cpu")
    with tempfile.TemporaryDirectory() as scratch:
        fast, opus = Path(scratch, "fast"), Path(scratch, "opus")
        peer.build(fast, peer.FAST)
        peer.build(opus, peer.OPUS)
        print("| Work | Beam | BALM | Fast peer (its time over BALM's) | opus-mt's shape in CTranslate2 |")
        kinds = [partial(peer.Peer, folder) for folder in (fast, opus)]
        for beam in (4, 1):
            for name, own in {"caption": captions, "short sentence": short, "long sentence": long}.items():
                one_sentence(model, kinds, name, own[:: len(own) // 60], beam)
            whole_file(fast, "of all kinds", mixed, beam, int(rounds))
            whole_file(fast, "short sentences", short, beam, int(rounds))
            whole_file(fast, "long sentences", long[::2], beam, int(rounds))
        print("| Work | Beam | BALM | opus-mt's shape in CTranslate2 | in transformers |")
        for beam in (4, 1):
            beside_opus(model, opus, sorted(captions, key=lambda own: len(own.split()))[900:1100], beam)
    for words in (["translate", "Hallo"], ["--help"]):
        print(f"balm {' '.join(words)}: {median(seconds(run, *BALM, *words) for _ in range(7)):.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
