"""A field for a sentence or two. It wraps, and grows with its text up to a few lines."""

from PySide6.QtCore import QMimeData, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy

from balm_gui.widgets.basics import raw_text

MOST_LINES = 3


class Field(QPlainTextEdit):
    edited = Signal(str)  # by the user
    entered = Signal()
    refused = Signal(str)

    def __init__(self, name: str, longest: int) -> None:
        """`longest` is in characters, and bounds what can be pasted."""
        super().__init__(tabChangesFocus=True)
        self._longest = longest
        self.setAccessibleName(name)
        self.setProperty("role", "field")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.document().setDocumentMargin(2)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.textChanged.connect(lambda: self.edited.emit(self.text()))
        self._fit()

    def text(self) -> str:
        return raw_text(self)

    def set_text(self, text: str) -> None:
        if text != self.text():
            with QSignalBlocker(self):
                self.setPlainText(text)
            self.moveCursor(QTextCursor.MoveOperation.End)
            self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        else:
            super().keyPressEvent(event)

    def insertFromMimeData(self, source: QMimeData) -> None:
        kept = len(self.text()) - len(self.textCursor().selectedText())
        if kept + len(source.text()) > self._longest:
            self.refused.emit(f"This field takes up to {self._longest:,} characters")
        else:
            self.insertPlainText(" ".join(source.text().splitlines()))

    def _fit(self) -> None:
        lines = min(max(1, round(self.document().size().height())), MOST_LINES)  # It counts in lines.
        self.setFixedHeight(lines * (self.fontMetrics().lineSpacing() + 1) + 15)
