"""Time and peak memory of each feature but translation, at one size and at ten times that.

python -m tests.benchmarks.features [FEATURE...] [--scale N]

Each figure is from a new process on the CPU, with the starter and with caches on disk warm. The command's
time includes its start. Python's is that of the call alone, after the imports and with the model loaded.
The sizes are small, so that all of it takes minutes; `--scale 5` evaluates 100 and 1,000 pairs. A fine-tune
takes longest, and its command is little but the Python call, so `finetune-python` runs only if named.
"""

import argparse
import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import balm_core
from balm_core import paths
from tests import corpora

STEPS = 2  # of fine-tuning. Their number does not follow the corpus's size; what comes before and after does.


def starter():
    return balm_core.load(device="cpu")


def sides(path):
    return list(zip(*(line.split("\t") for line in path.read_text("utf-8").split("\n")[:-1]), strict=True))


# Each of these prepares, and returns the call that is timed.


def trace(path):
    model = starter()
    model.debugger().prepare()
    return partial(model.diagnose, *sides(path))


def evaluate(path, diagnose=True):
    from balm_core.evaluation.job import Job

    return Job(starter(), path, diagnose=diagnose).run


def scores(path):
    return evaluate(path, diagnose=False)


def maps(path):
    from balm_core.maps.charting import chart
    from balm_core.maps.records import Request

    model = starter()

    def steps():
        atlas = yield from chart(model, Request((str(path),)))
        yield atlas.layout(atlas.chart.view), atlas.neighbours(0)
        yield from atlas.colour("cluster", beam=1)

    return lambda: deque(steps(), maxlen=0)


def geometry(path):
    from balm_core.geometry.job import measure

    return partial(measure, "starter", sides(path)[1], device="cpu")


def corpus(path):
    from balm_core.corpora.preview import preview

    return partial(preview, [str(path)], ("de", "en"))


def finetune(path):
    import trainers.preparing

    def call():
        *_, ending = trainers.train("finetune", corpus=path, steps=STEPS, device="cpu")
        assert ending.state == "finished", ending.message

    return call


def switch(path):
    """Each model translates once, and is dropped when the next is there."""
    folders, load = (paths.starter(), shutil.copytree(paths.starter(), path.with_suffix(""))), balm_core.load

    def call():
        for number, source in enumerate(sides(path)[0]):
            model = load(folders[number % 2], device="cpu")
            model.translate([source])

    return call


class Feature(NamedTuple):
    title: str
    size: int
    unit: str
    prepare: Callable | None
    command: str = ""
    is_held_out: bool = False  # whether it needs text that the starter has not learnt


TUNING = f"Fine-tune, {STEPS} steps", 600, "pairs"
FEATURES = {
    "trace": Feature("Trace", 10, "pairs", trace, "diagnose --json --input {}", True),
    "evaluate": Feature("Evaluate", 20, "pairs", evaluate, "evaluate {}", True),
    "scores": Feature("Evaluate, scores only", 100, "pairs", scores, "evaluate {} --scores-only", True),
    "maps": Feature("Map, with clusters", 200, "pairs", maps),
    "geometry": Feature("Geometry", 200, "sentences", geometry, "geometry --language en --input {}"),
    "corpus": Feature("Read and check a corpus", 15_000, "pairs", corpus, "corpus {}"),
    "switch": Feature("Load or switch models", 1, "loads", switch),
    "finetune": Feature(*TUNING, None, f"finetune {{}} --steps {STEPS} --out {{}}.model"),
    "finetune-python": Feature(*TUNING, finetune),
}
USUAL = [name for name in FEATURES if name != "finetune-python"]


def write_pairs(path, count, is_held_out):
    """Captions and everyday sentences by turns; or Tatoeba, then Europarl."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        if is_held_out:
            kinds = ("Multi30k test2016", "Multi30k test2017"), ("Tatoeba test", "Tatoeba dev")
            pairs = [chain(*(zip(*corpora.read(name), strict=True) for name in own)) for own in kinds]
            lines = (f"{de}\t{en}\n" for both in zip(*pairs, strict=False) for de, en in both)
        else:
            lines = chain.from_iterable(map(training_lines, ("tatoeba", "europarl")))
        written = sum(bool(file.write(line)) for line in islice(lines, count))
    assert written == count, "there is too little text"
    return path


def training_lines(name):
    with gzip.open(
        corpora.ROOT / "data" / name / "train.de-en.tsv.gz", "rt", encoding="utf-8", newline="\n"
    ) as file:
        yield from file


def measured(*arguments):
    """Of a new Python process: its seconds, processor seconds and peak bytes, and what it printed."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen([sys.executable, "-m", *map(str, arguments)], stdout=out, stderr=errors)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        out.seek(0), errors.seek(0)
        assert process.returncode == 0, errors.read().decode()
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return seconds, usage.ru_utime + usage.ru_stime, peak, out.readline()


def by_command(name, path):
    words = (word.format(path) for word in FEATURES[name].command.split())
    return measured("balm_cli", "--device", "cpu", *words)[:3]


def by_python(name, path):
    *_, peak, printed = measured(__spec__.name, name, "--call", path)
    return *json.loads(printed), peak


def time_call(name, path):
    call = FEATURES[name].prepare(path)
    start, used = time.perf_counter(), time.process_time()
    call()
    print(json.dumps([time.perf_counter() - start, time.process_time() - used]))


def report(names, scale, folder):
    os.environ["BALM_HOME"] = str(folder / "home")
    measured("balm_cli", "diagnose", "--device", "cpu", "Hallo")  # It fills the debugger's cache.
    print("| Feature | Sizes | Through | Seconds | Processor seconds | Peak memory, MB |")
    print("|---|---|---|---|---|---|")
    for name in names:
        own = FEATURES[name]
        sizes = [max(1, round(own.size * scale)) * times for times in (1, 10)]
        files = [write_pairs(folder / f"{name}-{size}.tsv", size, own.is_held_out) for size in sizes]
        ways = [("Command", by_command)] * bool(own.command) + [("Python", by_python)] * bool(own.prepare)
        for through, run in ways:
            seconds, used, peaks = zip(*(run(name, path) for path in files), strict=True)
            cells = [own.title, "{:,} and {:,} ".format(*sizes) + own.unit, through]
            cells += ["{:.1f} and {:.1f}".format(*pair) for pair in (seconds, used)]
            cells.append(" and ".join(f"{peak / 1e6:,.0f}" for peak in peaks))
            print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", choices=FEATURES, metavar="FEATURE", help=", ".join(FEATURES))
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--call", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.call:
        time_call(*arguments.features, arguments.call)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            report(arguments.features or USUAL, arguments.scale, Path(scratch))


if __name__ == "__main__":
    main()
