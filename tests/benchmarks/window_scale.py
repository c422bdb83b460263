"""Each panel at its usual size and at ten times that: `python -m tests.benchmarks.window_scale [JOB...]`.

It needs a display and Multi30k. A time runs from the user's action until the result is painted. CPU time and
peak memory are those of the window and all its processes. Stalls are measured as in `train_window`. Each job
has a new window, whose panel is opened first. The jobs share one BALM_HOME, which is empty at first.
"""

import os
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from PySide6.QtCore import QTimer

from balm_core.diagnosis.trace import Case
from balm_gui.app import open_window
from tests import corpora
from tests.benchmarks.train_window import Bench
from tests.gui.models import with_a_bad_bridge


class Scale(Bench):
    def __init__(self, folder):
        super().__init__()
        self.app.setQuitOnLastWindowClosed(False)
        self.folder, self._peak, self._spent = folder, 0, {}
        self.german, self.english = (corpora.captions("train", code) for code in ("de", "en"))
        self._sampling = QTimer(interval=100)
        self._sampling.timeout.connect(self._sample)
        self._sampling.start()

    def corpus(self, size):
        path = self.folder / f"{size}.tsv"
        rows = [pair for pair in zip(self.german, self.english, strict=True) if "\t" not in "".join(pair)]
        path.write_text("".join(f"{de}\t{en}\n" for de, en in rows[:size]), encoding="utf-8")
        return str(path)

    def open(self, tab):
        self.until(lambda: not self.window.state.is_loading)
        self.window.show_panel(tab)
        self.until(lambda: tab.panel)
        return tab.panel

    def reopen(self):
        self.window.train.shut_down()
        self.window.close()
        self.window.deleteLater()
        self.window = open_window()

    def measure(self, name, action, condition):
        def work():
            action()
            self.until(condition)
            self.app.processEvents()
            return f"{self._sample() - before:>6.1f} s{self._peak / 1e6:>8.0f} MB"

        self._peak, before = 0, self._sample()
        self.phase(name, work)

    def _sample(self):
        """The CPU seconds so far, without what a process spent between its last sample and its end."""
        memory, window = 0, psutil.Process()
        for process in (window, *window.children()):
            with suppress(psutil.Error):
                memory += process.memory_info().rss
                self._spent[process.pid] = sum(process.cpu_times()[:2])
        self._peak = max(self._peak, memory)
        return sum(self._spent.values())


def trace(bench):
    session = bench.open(bench.window.debug).session
    for name, texts, reverse in (
        ("The first trace, with preparing", bench.german[:1], False),
        ("The first in the other direction", bench.english[:1], True),
        ("A trace of 1 sentence", bench.german[1:2], False),
        ("A trace of 10 sentences", bench.german[2:12], False),
    ):
        case = Case(" ".join(texts))
        bench.measure(name, partial(session.explain, case, reverse, 4), lambda: session.is_settled)
        assert session.trace, session.error


def evaluate(bench):
    panel = bench.open(bench.window.evaluate)
    evaluator = panel.evaluator
    for size in (100, 1000):
        panel.form.choose_corpus(bench.corpus(size))
        bench.measure(
            f"Scoring {size:,} pairs", panel.start, lambda: evaluator.summary or not evaluator.is_running
        )
        bench.measure("  then diagnosing them", lambda: None, lambda: not evaluator.is_running)
        assert evaluator.is_complete, panel.banner.message.text()


def maps(bench):
    panel = bench.open(bench.window.maps)
    mapper = panel.mapper
    bench.until(lambda: not mapper.caller.is_busy)
    for size in (1000, 10_000):
        action = partial(panel.take_files, bench.corpus(size))
        bench.measure(f"A map of {size:,} pairs, coloured", action, lambda: not mapper.caller.is_busy)
        assert mapper.colouring, mapper.error


def geometry(bench):
    panel = bench.open(bench.window.geometry_tab)
    study = panel.study
    for size in (500, 5000):
        study.stop()
        action = partial(panel.take_files, bench.corpus(size))
        bench.measure(
            f"Two encoders' geometry, {size:,} pairs",
            action,
            lambda: not study.current and panel.views.is_drawn,
        )
        assert len(study.shown()) == 2


def corpus(bench):
    draft = bench.open(bench.window.train).draft
    bench.window.train.new_run()
    bench.until(lambda: draft.is_wanted)
    for name, size in (("The first check, with importing torch", 20), ("", 2000), ("", 20_000)):
        action = partial(draft.set, corpus=(bench.corpus(size),))
        bench.measure(name or f"Checking a corpus of {size:,} pairs", action, lambda: not draft.is_checking)
        assert draft.checked, draft.fault


def finetune(bench):
    panel = bench.open(bench.window.train)

    def is_learning():
        return panel.runs.own and panel.current.status.step > 0

    for size in (20, 200):
        bench.measure(
            f"Fine-tuning {size} pairs, to its first step",
            partial(panel.finetune, bench.corpus(size), False),
            is_learning,
        )
        panel.current.kill()
        bench.until(lambda: not panel.runs.is_busy)


def models(bench):
    state, translate = bench.window.state, bench.window.translate
    other = with_a_bad_bridge(bench.folder / "Other")
    translate.risks.is_on = False
    for size in (100, 1000):
        translate.source.set_text("")
        state.pick_model(other)
        bench.until(lambda: not state.is_loading and translate.is_settled)
        state.pick_model(None)
        translate.source.set_text("\n".join(bench.german[:size]))
        bench.measure(
            f"Switching models under {size:,} lines",
            lambda: None,
            lambda: not state.is_loading and translate.is_settled,
        )


JOBS = trace, evaluate, maps, geometry, corpus, finetune, models


def main(*names):
    with tempfile.TemporaryDirectory() as home:
        os.environ["BALM_HOME"] = home
        bench = Scale(Path(home))
        print(f"{'':<42}{'took':>8}{'stall':>12}{'own work':>11}{'CPU':>10}{'memory':>11}")
        for job in JOBS:
            if job.__name__ in names or not names:
                job(bench)
                bench.reopen()
        bench.window.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
