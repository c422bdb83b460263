"""A t-SNE map of each encoder's sample of words, laid out in a process of its own."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, QTimer
from PySide6.QtGui import QColor, QKeySequence, QMouseEvent, QPainter, QResizeEvent, QShortcut
from PySide6.QtWidgets import QLineEdit

from balm_core.errors import BalmError
from balm_core.geometry.tables import map_csv
from balm_core.geometry.word_map import borders, word_map
from balm_gui.geometry.legend import Legend
from balm_gui.geometry.page import Chart, Page
from balm_gui.theme import LIGHT, Theme
from balm_gui.widgets.basics import Line, column, paragraph, row
from balm_gui.worker import Job, Worker

Points = NDArray[np.float32]

_MEANING = "Words drawn at random; those that an encoder finds alike lie together. "
_SHARED = "Encoders whose words mingle share a space. "
_APART = "Encoders of different widths cannot share a map, and lie side by side. "
_HANDLING = "Scroll to zoom, drag to pan, double-click to see all."
SETTLING = 250  # milliseconds, so that dragging the layer's slider asks for one map
ROOMY = 800  # pixels of width, from which the symbols are larger
REACH = 8  # pixels around the pointer
MOST_LABELS, LONGEST_LABEL = 90, 20
CELL = 20  # pixels of the grid that keeps labels apart


class _Labels(pg.GraphicsObject):  # type: ignore[misc]
    """As many words as have room, so that zooming in shows more; and a line between two maps."""

    def __init__(self) -> None:
        super().__init__()
        self.texts: Sequence[str] = ()
        self.points = np.zeros((0, 2))
        self.colors = LIGHT
        self.borders: list[float] = []  # between two maps

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_screen, metrics = painter.worldTransform(), painter.fontMetrics()
        room = to_screen.mapRect(self.boundingRect())
        places = self.points * (to_screen.m11(), to_screen.m22()) + (to_screen.dx() + 6, to_screen.dy() - 3)
        corners = (room.left(), room.top() + metrics.ascent()), (room.right(), room.bottom())
        painter.setWorldMatrixEnabled(False)
        painter.setPen(QColor(self.colors.border))
        for border in self.borders:
            x = to_screen.map(QPointF(border, 0)).x()
            painter.drawLine(QPointF(x, room.top()), QPointF(x, room.bottom()))
        painter.setPen(QColor(self.colors.text))
        behind = QColor(self.colors.card)
        behind.setAlphaF(0.7)
        taken: set[tuple[int, int]] = set()
        left = MOST_LABELS
        for number in np.flatnonzero(((places > corners[0]) & (places < corners[1])).all(axis=1)).tolist():
            (x, y), text = places[number].tolist(), self.texts[number]
            across, down = int(x // CELL), int(y // CELL)
            if (
                left
                and (across, down) not in taken
                and (end := x + metrics.horizontalAdvance(text)) < room.right()
            ):
                span = range(across, int(end // CELL) + 1)
                if taken.isdisjoint((own, down) for own in span):
                    taken.update((own, down + step) for own in (*span, across - 1) for step in (-1, 0, 1))
                    painter.fillRect(
                        QRectF(x - 1, y - metrics.ascent() + 2, end - x + 2, metrics.ascent()), behind
                    )
                    painter.drawText(QPointF(x, y), text)
                    left -= 1
        painter.setWorldMatrixEnabled(True)


class _Map(Chart):
    whole: QRectF | None = None

    def mouseDoubleClickEvent(self, _: QMouseEvent) -> None:
        self.show_all()

    def show_all(self) -> None:
        if self.whole:
            self.box.setRange(self.whole, padding=0.04)


class MapPage(Page):
    title = "Map"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.points: list[Points] = []  # for each series, once the map is laid out
        self.worker, self._labels = Worker(self, frees_memory=True), _Labels()
        self._job: Job | None = None
        self._asked: list[NDArray[np.float16]] = []
        self._settling = QTimer(self, singleShot=True, interval=SETTLING)
        self._settling.timeout.connect(self._ask)
        self.legend, self.chart = Legend(theme, has_lines=False), _Map("Map of words", self.describe)
        for side in ("left", "bottom"):
            self.chart.hideAxis(side)
        self.chart.box.setMouseEnabled(x=True, y=True)
        self.chart.box.setAspectLocked()
        self.chart.box.setLimits(minXRange=1e-3, maxXRange=100)
        self._labels.setZValue(1)
        self.chart.box.addItem(self._labels, ignoreBounds=True)
        self.search = QLineEdit(placeholderText="Find a word", clearButtonEnabled=True)
        self.search.setFixedWidth(130)
        self.search.setAccessibleName("Find a word")
        self.search.textChanged.connect(self._paint)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.search.setFocus)
        self.heading, self.meaning = Line(role="title"), paragraph(role="muted")
        inside, layout, foot = column(self.legend, self.heading, spacing=4), column(), row(self.meaning)
        inside.addWidget(self.chart, 1)
        self.picture.setLayout(inside)
        foot.setStretch(0, 1)
        foot.addWidget(self.search)
        layout.addWidget(self.picture, 1)
        layout.addLayout(foot)
        self.setLayout(layout)

    @property
    def is_ready(self) -> bool:
        return bool(self.points)

    def draw(self) -> None:
        samples = [own.found.vectors[own.layer] for own in self.series]
        if list(map(id, samples)) != list(map(id, self._asked)):
            self._asked, self.points = samples, []
            if self._job:
                self.worker.abandon(self._job)
            self.heading.setText("Laying out the map…")
            self._settling.start()
        remarks = (f"{own.layer_name()}, {own.found.vectors[own.layer].shape[1]} wide" for own in self.series)
        self.legend.set_entries([(own.style, own.title, next(remarks)) for own in self.series])
        widths = len({own.shape[1] for own in samples})
        self.meaning.setText(_MEANING + _SHARED * (widths < len(samples)) + _APART * (widths > 1) + _HANDLING)
        self._paint()

    def describe(self, point: QPointF) -> list[str]:
        nearest, lines = REACH * self.chart.box.viewPixelSize()[0], []
        for own, points in zip(self.series, self.points, strict=False):
            distances = np.hypot(*(points - (point.x(), point.y())).T)
            if distances.min() < nearest:
                nearest, (word, sentence) = distances.min(), own.found.sample[distances.argmin()]
                lines = [f"“{word}”, {own.title}", sentence]
        return lines

    def csv(self) -> str:
        return map_csv(self.chosen, self.points)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (event.oldSize().width() < ROOMY) != (self.width() < ROOMY):
            self._paint()

    def shut_down(self) -> None:
        self._settling.stop()
        self.worker.close()

    def _ask(self) -> None:
        if self._asked:
            self._job = self.worker.submit(word_map, self._asked, done=self._laid_out, failed=self._failed)

    def _laid_out(self, points: list[Points]) -> None:
        self.points, whole = points, np.concatenate(points)
        (left, bottom), (right, top) = (
            (whole.min(axis=0) - 0.01).tolist(),
            (whole.max(axis=0) + 0.01).tolist(),
        )
        self.chart.whole = QRectF(left, bottom, right - left, top - bottom)
        self._paint()
        self.chart.show_all()
        self.heading.setText(f"t-SNE of {len(whole):,} {self.series[0].found.unit}s")
        self.readied.emit()

    def _failed(self, error: BalmError) -> None:
        self._asked = []
        self.heading.setText(str(error))

    def _paint(self) -> None:
        self.chart.set_colors(self._theme.colors)
        wanted, labelled = self.search.text().strip().casefold(), []
        curves = self.chart.curves(len(self.points))
        for (_, marks), own, points in zip(curves, self.series, self.points, strict=False):
            words = [word for word, _ in own.found.sample]
            is_found = np.array([wanted in word.casefold() for word in words])
            sizes = np.where(is_found, 11, 3) if wanted else 5 if self.width() < ROOMY else 7
            color = QColor(own.style.color)
            color.setAlphaF(0.75)
            marks.setData(pos=points, symbol=own.style.symbol, size=sizes, brush=color)
            labelled.append([(words[n][:LONGEST_LABEL], points[n]) for n in np.flatnonzero(is_found)])
        by_turns = list(filter(None, chain.from_iterable(zip_longest(*labelled))))
        self._labels.texts = [text for text, _ in by_turns]
        self._labels.points = np.array([point for _, point in by_turns]).reshape(-1, 2)
        self._labels.colors = self._theme.colors
        self._labels.borders = borders(self._asked) if self.points else []
        self._labels.update()
