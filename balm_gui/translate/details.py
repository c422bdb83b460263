"""The current sentence up close: its alternatives and its warnings."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from balm_core.results import Sentence
from balm_gui.theme import Theme
from balm_gui.widgets.basics import tooltip

MOST_ROWS = 50
LONGEST_ROW = 600  # characters


class _Rows(QTableWidget):
    """An icon, a text that wraps, and perhaps more columns."""

    def __init__(self, theme: Theme, columns: int, name: str, hint: str) -> None:
        super().__init__(0, columns)
        self._theme, self._hint = theme, hint
        self.setAccessibleName(name)
        self.setMinimumHeight(40)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
            header.setMinimumSectionSize(25)
            header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().sectionResized.connect(self.resizeRowsToContents)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(
                    self.viewport().rect().adjusted(4, 4, -4, 0), Qt.TextFlag.TextWordWrap, self._hint
                )

    def _add(self, icon: QIcon, text: str, *more: str) -> list[QTableWidgetItem]:
        shown = text[:LONGEST_ROW] + "…" * (len(text) > LONGEST_ROW)
        items = [QTableWidgetItem(icon, ""), *map(QTableWidgetItem, (shown, *more))]
        row = self.rowCount()
        self.insertRow(row)
        for column, item in enumerate(items):
            self.setItem(row, column, item)
        return items


class Alternatives(_Rows):
    chosen = Signal(int)

    def __init__(self, theme: Theme) -> None:
        super().__init__(
            theme, 3, "Alternatives", "Other ways to say the current sentence. Click one to use it."
        )
        self.setProperty("role", "choices")
        self.clicked.connect(lambda index: self.chosen.emit(index.row()))
        self.activated.connect(lambda index: self.chosen.emit(index.row()))

    def show_sentence(self, sentence: Sentence | None) -> None:
        focus = self.currentRow()
        self.setRowCount(0)
        for index, candidate in enumerate(sentence.candidates if sentence else ()):
            icon = self._theme.icon("check", "accent") if sentence and index == sentence.choice else QIcon()
            _, text, score = self._add(icon, candidate.text, f"{math.exp(candidate.score):.0%}")
            score.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            text.setToolTip(tooltip("Click to use this translation.", *map(str, candidate.warnings[:5])))
            score.setToolTip(tooltip(f"Mean log-probability of a piece: {candidate.score:.3f}"))
        self.setCurrentCell(focus, 1)


class Warnings(_Rows):
    def __init__(self, theme: Theme) -> None:
        hint = (
            "A sentence that may have lost a name or a number gets a wavy line, and the reason appears here."
        )
        super().__init__(theme, 2, "Warnings", hint)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def show_sentence(self, sentence: Sentence | None) -> None:
        self.setRowCount(0)
        if sentence and not sentence.warnings:
            self._add(self._theme.icon("check"), "No warnings for this sentence.")
        messages = [flag.message for flag in sentence.warnings] if sentence else []
        if len(messages) > MOST_ROWS:
            messages[MOST_ROWS:] = [f"{len(messages) - MOST_ROWS} more warnings."]
        icon = self._theme.icon("warning", "warning")
        for message in messages:
            self._add(icon, message)
