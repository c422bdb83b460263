"""The fields above a trace: the source, the reference, and an experiment's text."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from balm_gui.debug.session import LONGEST, Session
from balm_gui.debug.words import changes
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.widgets.basics import Choices, action, button, label, row, tooltip
from balm_gui.widgets.field import Field

_DIRECTIONS = (False, False), (True, False), (False, True), (True, True)  # reverse; a round trip


class Inputs(QFrame):
    def __init__(self, session: Session, state: State, theme: Theme, *buttons: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._session, self._state = session, state
        self.direction, self.change = Choices("Direction"), Choices("Experiment")
        self.source, self.reference, self.experiment = self.fields = [
            Field(name, LONGEST) for name in ("Source", "Reference", "The experiment's text")
        ]
        self.keep_action = action(self, "Keep", session.keep_experiment)
        self.keep_action.setToolTip("Make the experiment the trace, to save it or take it further")
        self.end_action = action(self, "End the experiment", self._end_experiment, "Esc", "End")
        self.addAction(self.end_action)
        theme.give_icon(self.keep_action, "check")
        theme.give_icon(self.end_action, "close")
        self._reference_name, self._buttons = label("Reference", "muted"), buttons
        self._reference_name.setIndent(11)
        self._trying = [self.change, self.experiment, button(self.keep_action), button(self.end_action)]
        grid = QGridLayout(self)
        grid.setContentsMargins(10, 10, 10, 10)
        grid.setColumnStretch(1, 1)
        lines = [self.direction, self.source], [self._reference_name, self.reference, *buttons], self._trying
        for line, (lead, field, *rest) in enumerate(lines):
            grid.addWidget(lead, line, 0)
            layout = row(field, *rest)
            layout.setStretch(0, 1)
            grid.addLayout(layout, line, 1)
        for choices in (self.direction, self.change):
            choices.setMinimumContentsLength(15)
        self.direction.activated.connect(self._turn)
        self.change.activated.connect(self._pick_change)
        self.source.edited.connect(session.type_source)
        self.reference.edited.connect(session.type_reference)
        self.experiment.edited.connect(lambda text: session.try_out(self.change.currentData(), text, True))
        session.filled.connect(self._fill)
        session.changed.connect(self._refresh)
        self._fill()
        self._refresh()

    def _fill(self) -> None:
        session = self._session
        self.source.set_text(session.case.source)
        self.reference.set_text(session.case.reference)
        if session.experiment and session.trace:
            change, text = session.experiment
            self.change.clear()
            for index, (own, (name, about, _)) in enumerate(changes(session.trace).items()):
                self.change.addItem(name, own)
                self.change.setItemData(index, tooltip(about), Qt.ItemDataRole.ToolTipRole)
                if own == change:
                    self.change.setCurrentIndex(index)
                    self.experiment.setPlaceholderText(about)
                    self.experiment.setToolTip(tooltip(about))
            self.experiment.set_text(text)

    def _refresh(self) -> None:
        session = self._session
        for widget in (self._reference_name, self.reference, *self._buttons):
            widget.setVisible(not session.is_echoing)
        for widget in self._trying:
            widget.setVisible(session.experiment is not None)
        self.end_action.setEnabled(session.experiment is not None)
        self.keep_action.setEnabled(session.trial is not None and not session.trying.is_busy)
        self._name_languages()

    def _name_languages(self) -> None:
        session, model = self._session, self._state.model
        self.direction.clear()
        self.direction.setEnabled(model is not None)
        if model:
            config = model.manifest.config
            for index, (reverse, is_echoing) in enumerate(_DIRECTIONS):
                source, target = (config.language(code).writing.name for code in config.direction(reverse))
                self.direction.addItem(f"{target} round trip" if is_echoing else f"{source} → {target}")
                if (reverse, is_echoing) == (session.reverse, session.is_echoing):
                    self.direction.setCurrentIndex(index)
                    self.source.setPlaceholderText(f"Type or paste {target if is_echoing else source}")
                    self.reference.setPlaceholderText(f"Optional: a correct {target} translation")
        if session.is_record and session.trace and not session.main.is_busy:
            text = " → ".join(session.trace.origin.names)
            if self.direction.findText(text) < 0:
                self.direction.setPlaceholderText(text)
            self.direction.setCurrentIndex(self.direction.findText(text))

    def _turn(self, index: int) -> None:
        self._session.set_direction(*_DIRECTIONS[index])

    def _pick_change(self) -> None:
        if trace := self._session.trace:
            change = self.change.currentData()
            self._session.try_out(change, changes(trace)[change][2])

    def _end_experiment(self) -> None:
        self.source.setFocus()
        self._session.end_experiment()
