"""The page for a new run: settings and data, and below them the estimate, the command and Start."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QScrollArea, QVBoxLayout, QWidget

from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.train.command import Command
from balm_gui.train.draft import Draft
from balm_gui.train.form import Form
from balm_gui.train.preview import DataCard
from balm_gui.train.runs import Runs
from balm_gui.widgets.basics import Card, paragraph, set_role
from balm_gui.widgets.corpus import FileDrop
from balm_gui.widgets.dialogs import Question

FORM_WIDTH = 58  # average characters


class NewRun(FileDrop):
    def __init__(self, draft: Draft, runs: Runs, state: State, theme: Theme) -> None:
        super().__init__()
        self._draft, self._runs = draft, runs
        self.form, self.data = Form(draft, state, theme), DataCard(draft, theme)
        content = QWidget()
        self._column, self._sides = QVBoxLayout(content), QHBoxLayout()
        self._column.addWidget(Card("New run", self.form))
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setWidget(content)
        self._sides.addWidget(self._scroll, 1)
        self._sides.addWidget(self.data, 1)
        self._is_wide = True

        self.verdict, self.command = paragraph(), Command(theme)
        self.verdict.setIndent(4)
        self.start = QPushButton("Start")
        self.start.setProperty("role", "primary")
        self.start.clicked.connect(self._start)
        footer = QFrame()
        footer.setProperty("role", "card")
        texts, sides = QVBoxLayout(), QHBoxLayout(footer)
        texts.setSpacing(0)
        texts.addWidget(self.verdict)
        texts.addWidget(self.command)
        sides.setContentsMargins(12, 8, 12, 8)
        sides.addLayout(texts, 1)
        sides.addWidget(self.start)

        layout = QVBoxLayout(self)
        for own in (layout, self._column, self._sides):
            own.setContentsMargins(0, 0, 0, 0)
            own.setSpacing(10)
        layout.addLayout(self._sides, 1)
        layout.addWidget(footer)
        for signal in (draft.changed, runs.settled, runs.listed):
            signal.connect(self._refresh)
        self._refresh()

    def resizeEvent(self, _: QResizeEvent) -> None:
        """The data stands beside the settings if there is room, and else scrolls below them."""
        width = FORM_WIDTH * self.fontMetrics().averageCharWidth()
        if (is_wide := self.width() > 1.8 * width) != self._is_wide:
            self._is_wide = is_wide
            (self._column if is_wide else self._sides).removeWidget(self.data)
            (self._sides if is_wide else self._column).addWidget(self.data, 1)
            self._refresh()
        self._scroll.setMaximumWidth(width if is_wide else self.maximumWidth())

    def showEvent(self, _: QShowEvent) -> None:
        self._draft.is_wanted = True
        self._draft.recheck()

    def hideEvent(self, _: QHideEvent) -> None:
        self._draft.is_wanted = False

    def take_files(self, *names: str) -> None:
        self._draft.add(list(names))

    def _refresh(self) -> None:
        draft, role = self._draft, ""
        if draft.fault:
            is_blank = not (draft.settings or draft.value(draft.option("corpus")))
            text = (
                "This cannot start; see why above." if draft.settings and self._is_wide else str(draft.fault)
            )
            role = "muted" if is_blank else "warning"
        elif draft.is_checking or draft.checked is None:
            text, role = "Checking the data and estimating…", "muted"
        else:
            text, role = draft.checked.estimate, "" if draft.checked.fits else "warning"
            if downloads := draft.checked.downloads + draft.checked.encoders:
                text = f"Start downloads {', '.join(downloads)}. {text}"
            if not self._is_wide and any(own.findings for own in draft.checked.previews):
                text += " The data check has remarks, below the settings."
            if self._runs.training:
                text += " Another run is training, which slows both."
        self.verdict.setText(text)
        set_role(self.verdict, role)
        self.command.show_settings(draft.settings)
        self.start.setEnabled(not (draft.fault or self._runs.starting))

    def _start(self) -> None:
        settings, checked = self._draft.settings, self._draft.checked
        if checked and not checked.fits:
            text = f"This run will probably run out of memory.\n\n{checked.estimate}"
            if not Question(self, text, "Start anyway").ask():
                return
        if settings:
            self._runs.start(settings)
