"""The Train panel's smoothness: `python -m tests.benchmarks.train_window [STEPS]`.

It needs a display. It opens the tab, checks a corpus, fine-tunes the starter for STEPS steps while typing and
then while watching, and loads, pans, zooms, smooths and extends a run of a million steps. STEPS 0 skips
training. A stall is the longest time between two turns of the event loop.
"""

import math
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest

from balm_core.samples import samples
from balm_gui.app import create_application, open_window

POINTS = 1_000_000
FRAMES = 60
KEY_TIME = 0.15  # seconds
GROWTH = 20  # batches of 250 new steps
LIMIT = 50  # milliseconds


class Bench:
    def __init__(self):
        self.app = create_application()
        self.window = open_window()
        self.stalls = {}
        self._ticks = []
        self._heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._heart.timeout.connect(lambda: self._ticks.append((time.perf_counter(), time.thread_time())))
        self._heart.start()

    def until(self, condition):
        while not condition():
            self.app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def rest(self, seconds):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def phase(self, name, action, condition=lambda: True):
        """A stall's own work is the GUI thread's CPU time, which other programs do not inflate."""
        self._ticks[:] = [(began := time.perf_counter(), time.thread_time())]
        remark = action()
        self.until(condition)
        seconds = time.perf_counter() - began
        self.rest(0.1)
        stall, work = (1000 * max(b - a for a, b in pairwise(own)) for own in zip(*self._ticks, strict=True))
        self.stalls[name] = stall
        print(f"{name:<42}{seconds:>6.1f} s{stall:>9.0f} ms{work:>8.0f} ms  {remark or ''}", flush=True)

    def sum_up(self, subject):
        """The phases since the last summary."""
        worst = max(self.stalls, key=self.stalls.get)
        stall, self.stalls = self.stalls[worst], {}
        verdict = "under" if stall < LIMIT else "NOT under"
        print(f"=> {subject}: longest stall {stall:.0f} ms ({worst}), {verdict} {LIMIT} ms\n", flush=True)

    def type(self, sentences, enough):
        """The seconds from each sentence's last key to its translation, with the typing delay."""
        panel, waits = self.window.translate, []
        for sentence in sentences:
            panel.source.set_text("")
            for word in sentence.split():
                self.rest(KEY_TIME)
                panel.source.insertPlainText(word + " ")
            began = time.perf_counter()
            self.until(lambda: panel.is_settled)
            waits.append(1000 * (time.perf_counter() - began))
            if enough(waits):
                break
        return spread("answers", waits)


def spread(what, times):
    return f"{len(times)} {what}: median {median(times):.0f} ms, longest {max(times):.0f} ms"


def long_events(first, last):
    from trainers.events import Pinned, Step, Validation

    for step in range(first, last + 1):
        loss = (1 + 9 / step**0.2) * random.lognormvariate(0, 0.2)
        yield Step(step, {"translation": loss, "forgetting": loss / 9, "drift": loss / 99}, 1e-4)
        if step % 1000 == 0:
            yield Validation(step, loss, 60 / loss, False, (Pinned("Hund", f"dog {step}"),))


def append(run, first, last, state):
    import msgspec

    from trainers.events import Status
    from trainers.runs import METRICS

    with (run.folder / METRICS).open("ab") as file:
        file.write(msgspec.json.Encoder().encode_lines(long_events(first, last)))
    run.write_status(Status(state, step=last, steps=2 * POINTS, updated=time.time()))


def write_long_run():
    """In a process of its own, so that this one has imported nothing that the tab will need."""
    from trainers.options import parse_settings
    from trainers.runs import Run

    append(Run.create(parse_settings("finetune", {"corpus": ["long"]})), 1, POINTS, "stopped")


def form(bench, pairs):
    window = bench.window
    tab = window.train

    def is_ready():
        return tab.panel and tab.panel.is_settled and tab.panel.new_run.form.is_built

    bench.phase("Opening the tab", tab.new_run, is_ready)
    draft = tab.panel.draft
    bench.phase("Checking a corpus", lambda: draft.add([str(pairs)]), lambda: not draft.is_checking)
    bench.phase("Unfolding the advanced settings", tab.panel.new_run.form.unfold_action.trigger, is_ready)
    bench.sum_up("Before training")


def training(bench, steps, sentences):
    window, panel = bench.window, bench.window.train.panel
    window.show_panel(window.translate)
    bench.phase("Typing, without training", lambda: bench.type(sentences, lambda waits: len(waits) == 8))
    bench.stalls.clear()
    window.show_panel(window.train)
    panel.draft.set(steps=steps, validate_every=max(1, steps // 4))
    bench.until(lambda: not panel.draft.is_checking)
    bench.phase("Starting", panel.new_run.start.click, lambda: panel.current and panel.is_settled)
    run = panel.current
    window.show_panel(window.translate)
    bench.phase(
        "Typing, while training",
        lambda: bench.type(sentences[8:], lambda _: run.status.step >= steps / 2 or not run.is_busy),
    )
    bench.phase("Watching it to the report", lambda: window.show_panel(window.train), lambda: not run.is_busy)
    assert run.status.state == "finished", run.status.activity
    bench.sum_up("While training")


def long_run(bench):
    from msgspec.structs import replace

    panel = bench.window.train.panel
    watched = next(own for own in panel.runs.all if own.status.step == POINTS)
    bench.phase(
        f"Loading {POINTS:,} steps of three losses",
        lambda: panel.show_run(watched),
        lambda: panel.is_settled and panel.page.curves.is_drawn,
    )
    curves = panel.page.curves
    canvas = curves.plots["Translation loss"].graph.viewport()
    centre, left, plain = canvas.rect().center(), Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier

    def frames(move):
        """A frame lasts from the input until every plot has been painted."""
        times = []
        for frame in range(FRAMES):
            bench.rest(1 / 60)
            began = time.perf_counter()
            move(frame)
            bench.until(lambda: curves.is_drawn)
            times.append(1000 * (time.perf_counter() - began))
        return spread("frames", times)

    def zoom(frame):
        turn = QPoint(0, 120 if frame <= FRAMES / 2 else -120)
        place = QPointF(centre), QPointF(canvas.mapToGlobal(centre))
        wheel = QWheelEvent(
            *place, QPoint(), turn, Qt.MouseButton.NoButton, plain, Qt.ScrollPhase.NoScrollPhase, False
        )
        bench.app.sendEvent(canvas, wheel)

    def pan():
        QTest.mousePress(canvas, left, plain, centre)
        times = frames(lambda n: QTest.mouseMove(canvas, centre + QPoint(round(60 * math.sin(n / 8)), 0)))
        QTest.mouseRelease(canvas, left, plain, centre)
        return times

    def grow():
        """From writing new steps until they are drawn, with the wait for the next look at the file."""
        times = []
        with watched.run.locked():
            watched.run.write_status(replace(watched.status, state="running"))
            bench.until(lambda: watched.is_busy)
            for last in range(POINTS + 250, POINTS + 250 * GROWTH + 1, 250):
                append(watched.run, last - 249, last, "running")
                began = time.perf_counter()
                bench.until(lambda last=last: curves.history.last_step == last and curves.is_drawn)
                times.append(1000 * (time.perf_counter() - began))
        return spread("batches", times)

    for name, action in (("Zooming it", lambda: frames(zoom)), ("Panning it", pan)):
        before = curves.span
        bench.phase(name, action, lambda: curves.is_drawn)
        assert curves.span != before
    curves.look_at(None)
    bench.phase("Smoothing it", lambda: frames(lambda n: curves.smoothing.setValue(n * 100 // FRAMES)))
    bench.phase("Adding points to it", grow)
    bench.phase("Log scale", curves.log.toggle, lambda: curves.is_drawn)
    bench.phase("Changing theme", lambda: bench.window.set_theme("dark"), lambda: curves.is_drawn)
    bench.sum_up("A million points")


def main(steps="40"):
    german, english = (samples(code, "learn") for code in ("de", "en"))
    with tempfile.TemporaryDirectory() as home:
        os.environ["BALM_HOME"] = home
        pairs = Path(home) / "pairs.tsv"
        rows = zip(german[:200], english, strict=False)
        pairs.write_text("".join(f"{de}\t{en}\n" for de, en in rows), encoding="utf-8")
        subprocess.run([sys.executable, "-m", __spec__.name, "--write"], check=True)
        bench = Bench()
        bench.until(bench.window.windowHandle().isExposed)
        bench.app.processEvents()
        print(f"{'':<42}{'took':>8}{'stall':>12}{'own work':>11}")
        bench.phase(
            "Starting up", lambda: None, lambda: bench.window.train.runs and not bench.window.state.is_loading
        )
        form(bench, pairs)
        if int(steps):
            training(bench, int(steps), german[200:])
        long_run(bench)
        bench.window.close()


if __name__ == "__main__":
    if sys.argv[1:] == ["--write"]:
        write_long_run()
    else:
        main(*sys.argv[1:])
