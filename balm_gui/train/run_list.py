"""The list of runs, each with its true status."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from balm_gui.theme import Theme
from balm_gui.train import words
from balm_gui.train.runs import Runs
from balm_gui.train.watched import Watched
from balm_gui.widgets.basics import Card, action, button, paragraph, tooltip
from balm_gui.widgets.sentences import Index


class RunList(Card):
    chosen = Signal(object)  # a run, or None for a new one

    def __init__(self, runs: Runs, theme: Theme) -> None:
        body = QWidget()
        self.new_action = action(body, "New run", lambda: self.chosen.emit(None), short="New")
        theme.give_icon(self.new_action, "plus")
        super().__init__("Runs", body, button(self.new_action))
        self._runs = runs
        self.shown: list[Watched] = []
        self._current: Watched | None = None
        self.list = QListWidget()
        self.list.setUniformItemSizes(True)
        self.list.setAccessibleName("Runs")
        self.list.setItemDelegate(_Entry(self, theme))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemSelectionChanged.connect(self._picked)
        self.note = paragraph(role="muted")
        self.note.setIndent(4)
        layout = QVBoxLayout(body)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.note)
        layout.addWidget(self.list, 1)
        runs.listed.connect(self._fill)
        runs.changed.connect(self._repaint)
        self._fill()

    def select(self, watched: Watched | None) -> None:
        self._current = watched
        with QSignalBlocker(self.list):
            self.list.setCurrentRow(self.shown.index(watched) if watched in self.shown else -1)

    def _fill(self) -> None:
        self.shown, unreadable = self._runs.all, self._runs.unreadable
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems([words.title(own.run) for own in self.shown])
        self.select(self._current)
        if unreadable:
            self.note.setText(f"{len(unreadable)} cannot be read; point here to see why.")
        else:
            self.note.setText("None yet. Runs from the command line appear here too.")
        self.note.setToolTip(tooltip(*list(unreadable.values())[:10]) if unreadable else "")
        self.note.setVisible(bool(unreadable) or not self.shown)

    def _repaint(self) -> None:
        self.list.viewport().update()

    def _picked(self) -> None:
        for index in self.list.selectedIndexes():
            self.chosen.emit(self.shown[index.row()])


class _Entry(QStyledItemDelegate):
    """Three lines: the data, the recipe and the date, the status."""

    def __init__(self, owner: RunList, theme: Theme) -> None:
        super().__init__(owner)
        self._owner, self._theme = owner, theme

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, 3 * option.fontMetrics.height() + 14)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        watched, colors, metrics = self._owner.shown[index.row()], self._theme.colors, option.fontMetrics
        run, status = watched.run, watched.status
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors.hover))
            painter.drawRoundedRect(option.rect.adjusted(0, 1, 0, -1), 6, 6)
        tint = colors.accent if status.is_alive or watched.is_undecided else colors.muted
        score = "" if status.bleu is None or watched.is_undecided else f" · BLEU {status.bleu:.1f}"
        room = option.rect.adjusted(6, 7, -4, 0)
        for text, color in (
            (words.corpus_names(run), colors.text),
            (f"{words.recipe_name(run.settings.recipe)} · {words.begun(run)}", colors.muted),
            (
                words.brief(watched) + score,
                colors.warning if watched.has_gone_wrong else tint,
            ),
        ):
            painter.setPen(QColor(color))
            painter.drawText(
                room,
                Qt.TextFlag.TextSingleLine,
                metrics.elidedText(text, Qt.TextElideMode.ElideRight, room.width()),
            )
            room.setTop(room.top() + metrics.height())
        painter.restore()
