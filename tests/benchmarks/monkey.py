"""Thousands of random actions on the window: `python -m tests.benchmarks.monkey [ACTIONS [SEED]]`.

It runs off screen and offline, in an empty BALM_HOME, and ends with an error at a crash, a warning from Qt, a
stale result, a leaked thread or process, or memory that goes on growing.
"""

import gc
import os
import sys
import tempfile
from pathlib import Path
from statistics import median

import psutil
from PySide6.QtWidgets import QApplication

from balm_gui.app import create_application
from tests.gui.models import one_way, with_a_bad_bridge
from tests.gui.monkey import Monkey

ROUNDS = 20
GROWTH = 50  # megabytes that the last quarter may have over the second; the first opens the panels


def main(actions="3000", seed="1"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["HF_HUB_OFFLINE"] = "1"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder, sizes = Path(name), []
        os.environ["BALM_HOME"] = str(folder / "home")
        app = create_application()
        app.setQuitOnLastWindowClosed(False)
        models = [None, with_a_bad_bridge(folder / "Broken"), one_way(folder / "One way"), folder / "Missing"]
        print("actions  widgets  window, MB  its processes, MB")
        with Monkey(int(seed), folder, models, is_heavy=True) as monkey:
            for _ in range(ROUNDS):
                monkey.act(int(actions) // ROUNDS)
                gc.collect()
                own, *others = (_megabytes(own) for own in (psutil.Process(), *monkey.processes))
                sizes.append(own)
                widgets = len(QApplication.allWidgets())
                print(f"{len(monkey.log):>7}{widgets:>9}{sizes[-1]:>12.0f}{sum(others):>19.0f}", flush=True)
    growth = median(sizes[-ROUNDS // 4 :]) - median(sizes[ROUNDS // 4 : ROUNDS // 2])
    print(f"{monkey.compared:,} sentences compared; the window grew by {growth:.0f} MB")
    return growth > GROWTH


def _megabytes(process):
    try:
        return process.memory_info().rss / 1e6
    except psutil.Error:  # It has just ended.
        return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
