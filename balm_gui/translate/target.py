"""The right pane: the translation, in which a sentence can be corrected."""

import re

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QAction, QContextMenuEvent, QFocusEvent, QInputMethodEvent, QKeyEvent, QKeySequence

from balm_core.errors import BalmError
from balm_gui.translate.editor import LAYOUT, LONGEST_INSERTION, Editor
from balm_gui.translate.panes import Pane
from balm_gui.translate.places import TARGET

_KEYS = QKeySequence.StandardKey
_FLAGS = Qt.TextInteractionFlag
_SELECTABLE = _FLAGS.TextSelectableByMouse | _FLAGS.TextSelectableByKeyboard
_BREAK = re.compile(r"\s*[\x00-\x1f\x85\u2028\u2029\ufdd0\ufdd1]\s*")


class TargetPane(Pane):
    """Qt makes an edit, whichever key, menu or input method it comes from; then the editor judges it.

    Qt's own Undo is off, because it would also take back what the model wrote.
    """

    refused = Signal(str)
    tabbed_into = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._watching = True
        self._change = 0, 0, 0  # position, units removed, units added
        self._backwards = False  # the key being handled is Backspace
        self._obstacle = ""  # why the selection cannot be edited
        self.setUndoRedoEnabled(False)
        self.setAcceptDrops(False)
        self.setAccessibleDescription("Type in a sentence to correct it")
        self.document().contentsChange.connect(self._note)
        self.document().contentsChanged.connect(self._changed)
        self.selectionChanged.connect(self._lock)
        editor.document.replaced.connect(self.replace)
        editor.moved.connect(self.move_to)
        self._lock()

    def replace(self, start: int, end: int, text: str) -> None:
        """A change that is not the user's."""
        cursor, scroll = self.textCursor(), self.verticalScrollBar().value()
        anchor, position = cursor.anchor(), cursor.position()
        self._watching = False
        self.span(start, end).insertText(text)
        self._watching = True
        if start <= position <= end:  # Qt has pushed the cursor to the end of the new text.
            self.setTextCursor(self.span(anchor if start == end else position, position))
            self.verticalScrollBar().setValue(scroll)
        self._lock()

    def move_to(self, position: int) -> None:
        self.setTextCursor(self.span(position, position))

    def undo(self) -> None:
        self._editor.undo()

    def redo(self) -> None:
        self._editor.redo()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        erases = event.key() in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete) or event.matches(_KEYS.Cut)
        writes = (event.text() and event.text().isprintable()) or event.matches(_KEYS.Paste)
        if event.matches(_KEYS.Undo):
            self.undo()
        elif event.matches(_KEYS.Redo):
            self.redo()
        elif self._obstacle and (erases or writes) and not event.matches(_KEYS.Copy):
            self.refused.emit(self._obstacle)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.refused.emit(LAYOUT)
        else:
            self._backwards = event.key() == Qt.Key.Key_Backspace
            super().keyPressEvent(event)
            self._backwards = False

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        # Qt reports the whole line as changed, so the event has to say which part of it did.
        cursor, size = self.textCursor(), self.document().characterCount()
        start = max(0, cursor.selectionStart() + min(0, event.replacementStart()))
        end = cursor.selectionEnd() + max(0, event.replacementStart() + event.replacementLength())
        end = min(end, size - 1)
        self._watching = False
        super().inputMethodEvent(event)
        self._watching = True
        self._judge(start, end, end + self.document().characterCount() - size)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if len(source.text()) > LONGEST_INSERTION:
            self.refused.emit("That is too long for one sentence")
        elif text := " ".join(filter(None, _BREAK.split(source.text()))):
            self.insertPlainText(text)
            self.ensureCursorVisible()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = self.createStandardContextMenu()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name, slot, possible in (
            ("edit-undo", self.undo, self._editor.can_undo),
            ("edit-redo", self.redo, self._editor.can_redo),
        ):
            if entry := menu.findChild(QAction, name):
                entry.setEnabled(possible)
                entry.triggered.connect(slot)
        menu.popup(event.globalPos())

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.tabbed_into.emit()

    def _lock(self) -> None:
        """A selection that cannot be edited is read-only, so that no long text has to be put back."""
        cursor, self._obstacle = self.textCursor(), ""
        if cursor.hasSelection():
            try:
                self._editor.sentence_for(cursor.selectionStart(), cursor.selectionEnd())
            except BalmError as error:
                self._obstacle = str(error)
        elif self.document().isEmpty() and not self._editor.document.place_at(TARGET, 0):
            self._obstacle = "Type on the left; the translation can then be corrected here"
        self.setTextInteractionFlags(_SELECTABLE if self._obstacle else _SELECTABLE | _FLAGS.TextEditable)

    def _note(self, position: int, removed: int, added: int) -> None:
        self._change = position, removed, added

    def _changed(self) -> None:
        (start, removed, added), self._change = self._change, (0, 0, 0)
        if self._watching:
            # At times Qt counts the end of the document in.
            excess = max(0, start + added - (self.document().characterCount() - 1))
            self._judge(start, start + removed - excess, start + added - excess)

    def _judge(self, start: int, old_end: int, new_end: int) -> None:
        old = self._editor.document.between(start, old_end)
        typed = self.span(start, new_end).selectedText().replace("\u2029", "\n")
        if typed == old:
            return
        try:
            edit = self._editor.plan(start, old_end, one_line := _BREAK.sub(" ", typed))
        except BalmError as error:
            self.replace(start, new_end, old)
            # A held Backspace or Delete stops at the edge of a sentence, instead of eating the next.
            following = self._editor.document.place_at(TARGET, old_end) if self._backwards else None
            self.move_to(old_end if following and following.start == old_end else start)
            self.refused.emit(str(error))
            return
        as_typed = edit.span == (start, old_end) and one_line == typed
        if not as_typed:
            self.replace(start, new_end, old)
        self._editor.apply(edit, on_screen=as_typed)
        if not as_typed:
            self.move_to(edit.cursor)
        self._lock()
