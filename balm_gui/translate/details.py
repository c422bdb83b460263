"""The current sentence up close: its alternatives and its warnings."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from balm_core.results import Sentence
from balm_gui.theme import Theme
from balm_gui.widgets.basics import tooltip

MOST_ROWS = 50
LONGEST_ROW = 600  # characters


class _Rows(QTreeWidget):
    def __init__(self, theme: Theme, columns: int, name: str, hint: str) -> None:
        super().__init__(columnCount=columns)
        self._theme, self._hint = theme, hint
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setWordWrap(True)
        self.setAccessibleName(name)
        self.setMinimumHeight(40)
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.header().setMinimumSectionSize(22)
        self.header().sectionResized.connect(self.scheduleDelayedItemsLayout)  # Rows wrap anew.

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.topLevelItemCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(
                    self.viewport().rect().adjusted(4, 4, -4, 0), Qt.TextFlag.TextWordWrap, self._hint
                )

    def _add(self, icon: QIcon, text: str, *more: str) -> QTreeWidgetItem:
        item = QTreeWidgetItem(self, ["", text[:LONGEST_ROW] + "…" * (len(text) > LONGEST_ROW), *more])
        item.setIcon(0, icon)
        return item

    def texts(self) -> list[str]:
        return [item.text(1) for item in self.findItems("", Qt.MatchFlag.MatchContains)]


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
        self.clear()
        for index, candidate in enumerate(sentence.candidates if sentence else ()):
            icon = self._theme.icon("check", "accent") if sentence and index == sentence.choice else QIcon()
            item = self._add(icon, candidate.text, f"{math.exp(candidate.score):.0%}")
            item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setToolTip(1, tooltip("Click to use this translation.", *map(str, candidate.warnings[:5])))
            item.setToolTip(2, tooltip(f"Mean log-probability of a piece: {candidate.score:.3f}"))


class Warnings(_Rows):
    def __init__(self, theme: Theme) -> None:
        hint = (
            "A sentence that may have lost a name or a number gets a wavy line, and the reason appears here."
        )
        super().__init__(theme, 2, "Warnings", hint)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def show_sentence(self, sentence: Sentence | None) -> None:
        self.clear()
        if sentence and not sentence.warnings:
            self._add(self._theme.icon("check"), "No warnings for this sentence.")
        messages = [flag.message for flag in sentence.warnings] if sentence else []
        if len(messages) > MOST_ROWS:
            messages[MOST_ROWS:] = [f"{len(messages) - MOST_ROWS} more warnings."]
        icon = self._theme.icon("warning", "warning")
        for message in messages:
            self._add(icon, message)
