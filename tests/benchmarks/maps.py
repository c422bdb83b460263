"""The Thought-spaces panel's speed: `python -m tests.benchmarks.maps [POINTS]`.

It needs a display. With the starter, it maps 1,000 sample pairs and then POINTS made-up short ones, and pans,
zooms and hovers over those in a window of 1600 by 1000. Stalls are measured as in `train_window`.
"""

import math
import os
import sys
import tempfile
import time
from itertools import islice, product
from pathlib import Path

import psutil
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from balm_core.samples import samples
from tests.benchmarks.train_window import FRAMES, Bench, spread

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def write(path, pairs):
    path.write_text("de\ten\n" + "".join(f"{de}\t{en}\n" for de, en in pairs), encoding="utf-8")
    return str(path)


def spliced(pairs, count):
    """The start of one pair and the end of another: short enough to encode in a minute or two."""
    starts = [[" ".join(text.split()[:2]) for text in pair] for pair in pairs[::4]]
    ends = [[text.split()[-1] for text in pair] for pair in pairs[1::7]]
    return [(f"{a[0]} {b[0]}", f"{a[1]} {b[1]}") for b, a in islice(product(ends, starts), count)]


class MapBench(Bench):
    @property
    def panel(self):
        return self.window.maps.panel

    def is_mapped(self):
        """Laid out, and on the screen."""
        if self.panel is None or self.panel.mapper.layout is None:
            assert not (self.panel and self.panel.mapper.error), self.panel.mapper.error
            return False
        self.app.processEvents()
        return True

    def is_idle(self):
        return not self.panel.mapper.caller.is_busy

    def map(self, name, corpus):
        self.phase(name, lambda: self.panel.files.open(corpus), self.is_mapped)
        self.phase("  then its clusters and neighbours", lambda: None, self.is_idle)

    def frames(self, move):
        """A frame lasts from the input until every map has been painted."""
        canvases, times = [own for own in self.panel.spaces.board.canvases if own.isVisible()], []
        for frame in range(FRAMES):
            self.rest(1 / 60)
            began = time.perf_counter()
            move(frame)
            for canvas in canvases:
                canvas.viewport().repaint()
            times.append(1000 * (time.perf_counter() - began))
        return spread("frames", times)

    def explore(self, view):
        canvas = self.panel.spaces.board.canvases[0]
        port, hovered = canvas.viewport(), set()
        centre = port.rect().center()

        def circle(frame, radius):
            angle = 2 * math.pi * frame / FRAMES
            return centre + QPoint(round(radius * math.cos(angle)), round(radius * math.sin(angle)))

        def zoom(frame):
            turn, place = QPoint(0, 120 if frame <= FRAMES / 2 else -120), QPointF(centre)
            phase = Qt.ScrollPhase.NoScrollPhase
            event = QWheelEvent(place, place, QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, phase, False)
            self.app.sendEvent(port, event)

        def drag():
            QTest.mousePress(port, LEFT, PLAIN, circle(0, 90))
            times = self.frames(lambda frame: QTest.mouseMove(port, circle(frame, 90)))
            QTest.mouseRelease(port, LEFT, PLAIN, circle(-1, 90))
            return times

        def hover(frame):
            move(port, circle(frame, 60))
            hovered.add(self.panel.focus.hovered)

        for name, action in (("Zoom", lambda: self.frames(zoom)), ("Pan", drag)):
            before = canvas.view
            self.phase(f"{name}, {view}", action)
            assert canvas.view != before
            canvas.fit()
        self.phase(f"Hover, {view}", lambda: self.frames(hover))
        assert len(hovered) > 1
        canvas.set_lassoing(True)
        self.phase(f"Lasso, {view}", drag)
        assert self.panel.focus.group is not None
        self.panel.focus.gather(None)


def move(widget, place):
    """Without a button, QTest would move the real pointer, and its event would come some time later."""
    none = Qt.MouseButton.NoButton
    event = QMouseEvent(
        QEvent.Type.MouseMove, QPointF(place), QPointF(widget.mapToGlobal(place)), none, none, PLAIN
    )
    QApplication.sendEvent(widget, event)


def main(points="100000"):
    pairs = list(zip(*(samples(code, "learn") for code in ("de", "en")), strict=True))
    with tempfile.TemporaryDirectory() as home:
        os.environ["BALM_HOME"] = home
        small = write(Path(home) / "small.tsv", pairs[:1000])
        large = write(Path(home) / "large.tsv", spliced(pairs, int(points)))
        bench = MapBench()
        window = bench.window
        window.resize(1600, 1000)
        bench.until(lambda: window.train.runs and not window.state.is_loading)
        print(f"{'':<42}{'took':>8}{'stall':>12}{'own work':>11}")
        bench.phase(
            "Opening the tab, to the samples' map", lambda: window.show_panel(window.maps), bench.is_mapped
        )
        bench.until(bench.is_idle)
        bench.map("A map of 1,000 pairs", small)
        bench.sum_up("Small maps")
        bench.map(f"A map of {int(points):,} pairs", large)
        spaces = bench.panel.spaces
        assert bench.panel.mapper.chart.size == int(points)
        bench.explore("side by side")
        bench.phase("Joint view", lambda: bench.panel.header.views.setCurrentIndex(1))
        bench.explore("joint")
        bench.phase("Selecting, with neighbours", lambda: bench.panel.focus.select(0), bench.is_idle)
        bench.phase("Placing a typed sentence", lambda: bench.panel.type(pairs[0][0], "de"), bench.is_idle)
        bench.phase("Searching", lambda: spaces.tools.search.setText("e"), bench.is_idle)
        bench.sum_up(f"{int(points):,} points")
        worker = psutil.Process(bench.panel.mapper.caller.worker.process.processId())
        print(f"The map's process holds {worker.memory_info().rss / 1e9:.1f} GB.")
        window.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
