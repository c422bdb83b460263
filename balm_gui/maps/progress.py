"""Beside a run's map: two of its curves and its pinned sentences, at the step that the map shows."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from balm_gui.theme import Theme
from balm_gui.train.history import BLEU, VALIDATION_LOSS, History
from balm_gui.train.pinned import PinnedTable
from balm_gui.train.plot import Plot, Shown, View, whole_span
from balm_gui.train.watched import Watched
from balm_gui.widgets.basics import column, row

SMOOTHING = 0.4


class Progress(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.history: History | None = None
        self._step = 0
        self.loss, self.bleu = self.plots = Plot(VALIDATION_LOSS, theme.colors), Plot(BLEU, theme.colors)
        self.pinned = PinnedTable(theme, has_references=False)
        for plot in self.plots:
            plot.box.setMouseEnabled(x=False)
        layout = column(spacing=6)
        layout.addLayout(row(*self.plots), 2)
        layout.addWidget(self.pinned, 3)
        self.setLayout(layout)
        # Once the plots have their size, which decides their ticks.
        self._drawing = QTimer(self, singleShot=True, interval=1)
        self._drawing.timeout.connect(self._draw)
        theme.changed.connect(self._drawing.start)

    def follow(self, watched: Watched | None) -> None:
        if self.history:
            self.history.close()
        self.history = History(watched, self) if watched else None
        if self.history:
            self.history.changed.connect(self._drawing.start)
        self._drawing.start()

    def show_step(self, step: int) -> None:
        if step != self._step:
            self._step = step
            self._drawing.start()

    def showEvent(self, _: QShowEvent) -> None:
        self._drawing.start()

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._drawing.start()

    def _draw(self) -> None:
        history, colors = self.history, self._theme.colors
        if not (history and self.isVisible()):
            return
        self.loss.set_title(next(iter(history.losses), VALIDATION_LOSS))
        view = View(*whole_span(max(1, history.last_step)), SMOOTHING, is_log=False)
        for plot in self.plots:
            plot.draw([Shown("This run", colors.accent, history)], view, colors)
            plot.point_at(self._step, colors)
        gaps = [abs(own.step - self._step) for own in history.validations]
        self.pinned.show_validation(history.validations, gaps.index(min(gaps)) if gaps else 0)
