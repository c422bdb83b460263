"""The user's own verdict on a trace, and a note."""

from PySide6.QtWidgets import QWidget

from balm_core.diagnosis.trace import VERDICTS
from balm_gui.debug.session import Session
from balm_gui.debug.words import verdict_look
from balm_gui.widgets.basics import Card, Choices, label, row, set_role
from balm_gui.widgets.field import Field

LONGEST_NOTE = 10_000  # characters


class Annotation(Card):
    def __init__(self, session: Session, save: QWidget) -> None:
        body, status = QWidget(), label()
        super().__init__("Your verdict", body, status, save)
        self._session, self.status = session, status
        self.verdict, self.note = Choices("Your verdict"), Field("Note", LONGEST_NOTE)
        self.verdict.setMinimumContentsLength(22)
        self.verdict.addItem("None given", None)
        for verdict in VERDICTS:
            self.verdict.addItem(verdict, verdict)
        self.note.setPlaceholderText("A note, which is saved and exported with the trace")
        layout = row(self.verdict, self.note)
        layout.setContentsMargins(4, 2, 4, 2)
        layout.setStretch(1, 1)
        body.setLayout(layout)
        self.verdict.activated.connect(self._annotate)
        self.note.edited.connect(self._annotate)

    def refresh(self) -> None:
        if page := self._session.notebook.page:
            for index, verdict in enumerate(VERDICTS, 1):
                self.verdict.setItemText(index, verdict_look(page.trace, verdict).text)
            self.verdict.setCurrentIndex(max(0, self.verdict.findData(page.trace.own_verdict)))
            self.note.set_text(page.trace.note)
            self._show_status()

    def _annotate(self) -> None:
        if page := self._session.notebook.page:
            page.annotate(self.verdict.currentData(), self.note.text())
            self._show_status()

    def _show_status(self) -> None:
        if page := self._session.notebook.page:
            self.status.setText("Not saved" if page.is_unsaved else "Saved" * any(page.annotation))
            set_role(self.status, "warning" if page.is_unsaved else "muted")
