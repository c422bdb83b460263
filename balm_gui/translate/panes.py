"""What the two text panes share, and the left one."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QEvent, QMimeData, QPoint, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QHelpEvent, QResizeEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QVBoxLayout, QWidget

from balm_core.errors import BalmError
from balm_core.limits import check_length
from balm_gui.widgets.basics import example_button, label, raw_text

Mark = tuple[int, int, QTextCharFormat]

SLICE = 20_000  # characters that are inserted in one turn of the event loop


class Pane(QPlainTextEdit):
    view_changed = Signal()  # another part of the text is visible
    hovered = Signal(int, QPoint)  # a tooltip is due at this position of the text, and of the screen

    def __init__(self) -> None:
        super().__init__()
        self.setTabChangesFocus(True)
        self.setMinimumSize(180, 80)
        self.verticalScrollBar().valueChanged.connect(self.view_changed)

    def text(self) -> str:
        return raw_text(self)

    def span(self, start: int, end: int) -> QTextCursor:
        last = self.document().characterCount() - 1
        cursor = QTextCursor(self.document())
        cursor.setPosition(min(start, last))
        cursor.setPosition(min(end, last), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def visible_span(self) -> tuple[int, int]:
        corners = QPoint(0, 0), self.viewport().rect().bottomRight()
        first, last = (self.cursorForPosition(corner).position() for corner in corners)
        return first, last

    def reveal(self, position: int) -> None:
        """Scroll a position into view, if it is not."""
        first, last = self.visible_span()
        if not first <= position <= last:
            with QSignalBlocker(self):
                self.setTextCursor(self.span(position, position))
                self.centerCursor()

    def scroll_to(self, position: int) -> None:
        """Put the line that has this position at the top."""
        block = self.span(position, position).block()
        self.blockBoundingRect(block)  # Lays it out. Until then, it counts as one line.
        line = block.layout().lineForTextPosition(position - block.position())
        self.verticalScrollBar().setValue(
            block.firstLineNumber() + (line.lineNumber() if line.isValid() else 0)
        )

    def set_marks(self, marks: Iterable[Mark]) -> None:
        selections = []
        for start, end, look in marks:
            selection = QTextEdit.ExtraSelection()
            selection.cursor, selection.format = self.span(start, end), look
            selections.append(selection)
        self.setExtraSelections(selections)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.view_changed.emit()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            self.hovered.emit(self.cursorForPosition(event.pos()).position(), event.globalPos())
            return True
        return super().viewportEvent(event)


class SourcePane(Pane):
    """Offers example sentences while it is empty, and takes in a long text without freezing."""

    edited = Signal()
    refused = Signal(str)
    file_dropped = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._slices: list[str] = []  # still to be inserted, last first
        self._inserter = QTextCursor()
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._insert_slice)
        self.examples = QWidget()
        QVBoxLayout(self.examples).setContentsMargins(0, 0, 0, 0)
        self.examples.setCursor(Qt.CursorShape.ArrowCursor)
        overlay = QVBoxLayout(self.viewport())
        overlay.setContentsMargins(4, 40, 8, 4)
        overlay.addWidget(self.examples)
        overlay.addStretch()
        self.textChanged.connect(self._changed)

    @property
    def is_filling(self) -> bool:
        return self.isReadOnly()

    def set_examples(self, sentences: list[str]) -> None:
        layout = self.examples.layout()
        assert layout is not None
        for old in self.examples.findChildren(QWidget):
            old.setParent(None)
        if sentences:
            layout.addWidget(label("Or try an example:", "muted"))
        for sentence in sentences:
            layout.addWidget(example_button(sentence, partial(self.set_text, sentence)))

    def set_text(self, text: str) -> None:
        """Replace everything, as one step that Undo takes back."""
        self._insert(self.span(0, self.document().characterCount()), text)
        self.setTextCursor(self.span(0, 0))
        self.setFocus()

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasUrls() or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if source.hasUrls() and source.urls()[0].isLocalFile():
            self.file_dropped.emit(source.urls()[0].toLocalFile())
        elif source.hasText():
            self._insert(self.textCursor(), source.text())
            self.ensureCursorVisible()

    def _insert(self, cursor: QTextCursor, text: str) -> None:
        kept = self.document().characterCount() - 1 - (cursor.selectionEnd() - cursor.selectionStart())
        try:
            check_length(kept + len(text), "The text")
        except BalmError as error:
            self.refused.emit(str(error))
            return
        text = text.replace("\r\n", "\n")
        self._slices = [text[start : start + SLICE] for start in range(0, len(text) or 1, SLICE)][::-1]
        self._inserter = cursor
        cursor.beginEditBlock()
        self._end_slice()

    def _insert_slice(self) -> None:
        if self._slices:
            self._inserter.joinPreviousEditBlock()
            self._end_slice()

    def _end_slice(self) -> None:
        self._inserter.insertText(self._slices.pop())
        self.setReadOnly(bool(self._slices))
        self._inserter.endEditBlock()
        if self._slices:
            self._timer.start()

    def _changed(self) -> None:
        self.examples.setVisible(self.document().isEmpty())
        if not self.is_filling:
            self.edited.emit()
