"""The window's start, memory and smoothness: `python -m tests.benchmarks.window [PRECISION]`.

It needs a display. Each start is a new process, timed from before it is spawned; the first has an empty
BALM_HOME. The last one goes on to type, open a long file, edit it, change theme, swap and clear.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

STARTS = 5
LINES = 10_000


def drive(spawned, precision, long_file):
    """Runs in the new process, and prints its figures."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    from balm_gui.app import create_application, open_window

    app = create_application()
    window = open_window(precision=precision)
    panel, figures, ticks = window.translate, {}, []
    heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: ticks.append(time.perf_counter()))

    def until(condition):
        while not condition():
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def settled():
        return not window.state.is_loading and panel.is_settled

    def phase(name, action, condition=settled):
        ticks[:] = [time.perf_counter()]
        action()
        until(condition)
        ended = time.perf_counter()
        until(lambda: ticks[-1] > ended + 0.05)
        figures[f"longest stall, ms: {name}"] = 1000 * max(b - a for a, b in pairwise(ticks))
        return ended - ticks[0]

    heart.start()
    until(lambda: window.windowHandle().isExposed())
    app.processEvents()
    figures["on screen, s"] = time.time() - spawned
    phase("loading the model", lambda: panel.source.set_text("Der Hund schläft."))
    figures["translating, s"] = time.time() - spawned
    if long_file:

        def type_a_word():
            panel.source.insertPlainText("Nein, ")

        figures["from key to translation, with the typing delay, ms"] = 1000 * phase("typing", type_a_word)
        figures[f"a file of {LINES:,} lines, s"] = phase(
            "a long file",
            lambda: panel.files.open(Path(long_file)),
            lambda: panel.target.blockCount() > 500 and settled(),
        )
        phase("typing in it", type_a_word)
        phase("scrolling it", lambda: panel.target.verticalScrollBar().setValue(LINES // 2))
        phase("copying it", panel.copy_action.trigger)
        phase("changing theme", lambda: window.set_theme("dark"))
        phase(
            "swapping it",
            panel.swap_action.trigger,
            lambda: panel.target.blockCount() > 500 and panel.document.is_busy,
        )
        phase("clearing it", panel.clear_action.trigger)
    window.close()
    print(json.dumps(figures))


def start(home, precision, long_file=""):
    import psutil

    command = [sys.executable, "-m", __spec__.name, "--drive", str(time.time()), precision, str(long_file)]
    process = psutil.Popen(command, env=os.environ | {"BALM_HOME": home}, stdout=subprocess.PIPE)
    peak = 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children())))
        time.sleep(0.1)
    return json.loads(process.stdout.read()) | {"peak memory of both processes, MB": peak / 1e6}


def main(precision="auto"):
    from statistics import median

    from tests import corpora

    lines = [
        line
        for name in corpora.SETS
        if "Multi30k" in name or "Tatoeba" in name
        for line in corpora.read(name)[0]
    ]
    with tempfile.TemporaryDirectory() as home:
        long_file = Path(home) / "long.txt"
        long_file.write_text("\n".join((lines * 2)[:LINES]) + "\n", encoding="utf-8")
        first, *later = (start(home, precision) for _ in range(STARTS + 1))
        usual = {key: median(run[key] for run in later) for key in first}
        for title, figures in (
            ("First start", first),
            ("Later starts", usual),
            ("In use", start(home, precision, long_file)),
        ):
            print(title, *(f"  {name}: {value:.2f}" for name, value in figures.items()), sep="\n")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--drive"]:
        drive(float(sys.argv[2]), *sys.argv[3:])
    else:
        main(*sys.argv[1:])
