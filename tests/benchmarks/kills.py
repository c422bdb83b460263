"""Twenty kills at random moments of toy training: `python -m tests.benchmarks.kills [KILLS]`.

A kill may cost no more than the steps since the last checkpoint. Once resumed, the run's losses, scores,
weights, report and snapshots must be those of a run that was left alone.
"""

import os
import random
import sys
import tempfile
from itertools import islice
from pathlib import Path

RECIPES = "finetune", "bridge", "starter", "align-tune"


def main(kills, folder):
    os.environ |= {"BALM_HOME": str(folder), "OMP_NUM_THREADS": "1"}  # Threads decide the order of a sum.
    from tests.trainers.bench import Bench
    from tests.trainers.killing import killed_runs

    bench, moments = Bench(folder), random.Random(0)
    print("| Recipe | Killed with |\n|---|---|")
    for number, recipe in enumerate(RECIPES):
        settings = bench.settings(recipe, steps=30, save_every=2, validate_every=10)
        share = len(range(number, kills, len(RECIPES)))
        for moment in islice(killed_runs(settings, folder / recipe, moments), share):
            print(f"| {recipe} | {moment} |", flush=True)
    print(f"\nNothing was lost in {kills} kills.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 20, Path(scratch))
