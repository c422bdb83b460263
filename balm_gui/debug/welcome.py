"""What the panel shows while it has no trace."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QProgressBar, QPushButton, QWidget

from balm_core.diagnosis.trace import Case
from balm_gui import examples
from balm_gui.debug.evidence import Lack
from balm_gui.debug.session import LONGEST, Session
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.widgets.basics import column, example_button, label, paragraph, row, set_role
from balm_gui.widgets.prose import Prose, Run

_TRACING = (
    "Which stage broke this translation?",
    "This model turns a sentence into one thought, carries that thought into the other language, and puts it "
    "into words again. The debugger reads the sentence back after each stage, to find where the meaning was "
    "lost. Type a sentence above, or press Debug in the Translate panel. A reference, which is a translation "
    "that you know to be correct, makes the verdict surer.",
)
_ECHOING = (
    "Can the model say this sentence at all?",
    "The sentence becomes a thought in its own language, and that thought is put into words again. Nothing "
    "is translated. What does not survive this trip is unlikely to come out of a translation either.",
)
_STEPS = (
    ("Text", "is cut into pieces"),
    ("Encoder", "makes a thought of them"),
    ("Bridge", "carries the thought across"),
    ("Decoder", "puts it into words"),
    ("Search", "picks the best sentence"),
)


class Welcome(QFrame):
    def __init__(self, session: Session, state: State, theme: Theme) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._session, self._state = session, state
        self._shown: object = None
        self._title, self._about, self.examples = Prose(theme, larger=3), Prose(theme), QWidget()
        self._steps = QWidget()
        steps = row()
        steps.setContentsMargins(0, 4, 0, 4)
        for number, (name, job) in enumerate(_STEPS, 1):
            step, layout = QWidget(), column(Prose(theme, [Run(f"{name}\n", bold=True), Run(job, "muted")]))
            step.setProperty("role", "chip")
            step.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
            layout.setContentsMargins(10, 6, 6, 6)
            step.setLayout(layout)
            steps.addWidget(step, 1)
            if number < len(_STEPS):
                steps.addWidget(label("→", "muted"))
        self._steps.setLayout(steps)
        self._layout = column(self._title, self._about, self._steps, self.examples, None, spacing=8)
        self._layout.setContentsMargins(16, 14, 16, 14)
        self.setLayout(self._layout)

    def refresh(self) -> None:
        session, model, language = self._session, self._state.model, ""
        if model:
            language = model.manifest.config.direction(session.reverse)[session.is_echoing]
        if self._shown == (shown := (language, session.is_echoing)):
            return
        self._shown = shown
        title, about = _ECHOING if session.is_echoing else _TRACING
        self._title.set_runs([Run(title, bold=True)])
        self._about.set_runs([Run(about)])
        self._steps.setVisible(not session.is_echoing)
        old, self.examples = self.examples, QWidget()
        grid = QGridLayout(self.examples)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(12)
        grid.setColumnStretch(1, 1)
        for line, own in enumerate(examples.to_debug(language)):
            case = Case(own.source, own.reference)
            grid.addWidget(label("Try" if session.is_echoing else own.about, "muted"), line, 0)
            grid.addWidget(example_button(case.source, partial(self._take, case)), line, 1)
        self._layout.replaceWidget(old, self.examples)
        old.setParent(None)
        old.deleteLater()

    def _take(self, case: Case) -> None:
        self._session.explain(case, self._session.reverse, self._state.beam, self._session.is_echoing)


class Message(QFrame):
    """Work that takes a while, an error, or the parts without which the model cannot translate."""

    training_requested = Signal(object)

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._session, self._theme = session, theme
        self._share: float | None = None
        self.lacks: list[Lack] = []
        self.text, self.bar = paragraph(), QProgressBar(textVisible=False)
        self.retry = QPushButton("Try again")
        self.retry.clicked.connect(session.retry)
        self._layout = column(self.text, self.bar, spacing=10)
        self._layout.setContentsMargins(16, 14, 16, 14)
        self._layout.addLayout(row(self.retry, None))
        self._layout.addStretch()
        self.setLayout(self._layout)
        session.main.preparing.connect(self._show_share)

    def refresh(self) -> None:
        session, obstacles = self._session, self._session.obstacles
        if not session.main.is_busy:
            self._share = None
        if obstacles:
            text = "This model cannot translate in this direction yet, so there is nothing to trace."
        elif self._share is None:
            text = session.error or "Tracing…"
        else:
            text = "Learning what is usual for this model. This is done once, and you can go on translating."
        self.text.setText(text)
        set_role(self.text, "warning" if session.error else "")
        self.retry.setVisible(bool(session.error) and len(session.case.source) <= LONGEST)
        self.bar.setVisible(self._share is not None)
        self.bar.setMaximum(100 if self._share else 0)  # Without a maximum, it only shows that work goes on.
        self.bar.setValue(round(100 * (self._share or 0)))
        for old in self.lacks:
            old.setParent(None)
            old.deleteLater()
        self.lacks = [Lack(self._theme, missing, can_train=True) for missing in obstacles]
        for index, lack in enumerate(self.lacks, 1):
            lack.accepted.connect(self.training_requested)
            self._layout.insertWidget(index, lack)

    def _show_share(self, share: float) -> None:
        self._share = share
        self.refresh()
