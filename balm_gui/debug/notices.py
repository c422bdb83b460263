"""Lines above a trace that say where it is from, and what has not been saved."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from balm_gui.debug.session import Session
from balm_gui.debug.words import forced
from balm_gui.widgets.basics import Line, action, button, column, row, tooltip


class Notice(QWidget):
    def __init__(self, *offers: tuple[str, Callable[[], object]]) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.line = Line(role="plain")
        self.offers = [action(self, text, slot) for text, slot in offers]
        layout = row(self.line, *(button(offer, role="link") for offer in self.offers))
        layout.setStretch(0, 1)
        layout.setContentsMargins(12, 2, 6, 2)
        self.setLayout(layout)

    def say(self, text: str) -> None:
        self.line.setText(" ".join(text.split()))
        self.line.setToolTip(tooltip(text))
        self.setVisible(bool(text))


class Notices(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.origin = Notice(("Trace afresh", session.retrace))
        self.origin.offers[0].setToolTip("Let the open model translate this source, with nothing forced")
        self.unsaved = Notice(("Show", self._show_shelved), ("Discard", self._discard))
        self.setLayout(column(self.origin, self.unsaved, spacing=4))
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session, shelf = self._session, self._session.notebook.shelf
        origin = unsaved = ""
        if trace := session.trace:
            whose = "" if session.is_own(trace) else ", which is not the open model"
            made = f"Shown as it was traced by “{trace.origin.model}”{whose}. " * session.is_record
            origin = made + forced(trace)
        if shelf:
            others = f", nor are {len(shelf) - 1} more" * (len(shelf) > 1)
            unsaved = f"Your annotation is not saved{others}: “{shelf[-1].trace.source}”"
        self.origin.say(origin)
        self.unsaved.say(unsaved)
        self.setVisible(bool(origin or unsaved))

    def _show_shelved(self) -> None:
        self._session.turn_to(self._session.notebook.shelf[-1])

    def _discard(self) -> None:
        self._session.notebook.shelf.pop()
        self._refresh()
