"""The head of a run's page: what it is doing, how far it has come, and what can be done with it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QInputDialog, QMenu, QProgressBar, QPushButton, QSizePolicy, QVBoxLayout

from balm_gui.state import State
from balm_gui.train import words
from balm_gui.train.runs import Runs
from balm_gui.train.watched import Watched
from balm_gui.widgets.basics import Line, action, label, menu_button, paragraph, row, set_role, tooltip
from balm_gui.widgets.dialogs import Question, show_folder
from trainers.runs import Request

BAR = 1000


class Controls(QFrame):
    copied = Signal(Watched)  # its settings are wanted for a new run
    map_requested = Signal(object)  # a Watched

    def __init__(self, watched: Watched, runs: Runs, state: State) -> None:
        super().__init__()
        self.watched, self._runs, self._state = watched, runs, state
        self.setProperty("role", "card")
        self.title, self.badge = Line(role="title"), label(role="badge")
        self.activity, self.figures = paragraph(), Line()
        self.activity.setIndent(4)
        self.badge.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.bar = QProgressBar(textVisible=False)
        self.pause = _button(
            "Pause", "Save, and wait with the model still in memory", partial(self._ask, "pause")
        )
        self.resume = _button("Resume", "Go on from the last checkpoint", self._resume, "primary")
        self.stop = _button(
            "Stop", "Save, and free the memory; it can be resumed later", partial(self._ask, "stop")
        )
        self.finish = _button("Finish now", "End with the best weights so far", self._finish)
        self.kill = _button("End the process", "Lose what came after the last checkpoint", self._kill)
        self.keep = _button("Keep…", "Name the model, and translate with it", self._keep, "primary")
        self.discard = _button("Discard", "Delete the model; curves and report stay", self._discard)
        self.use = _button("Use this model", "Translate with it", self._use)
        self.copy_action = action(
            self, "&New run with these settings", lambda: self.copied.emit(self.watched)
        )
        self.retry = _button("Change settings…", "Begin a new run like this one", self.copy_action.trigger)
        self.delete_action = action(self, "&Delete run…", self._delete)
        menu = QMenu(self)
        self.map_action = action(self, "Watch it on the &map", lambda: self.map_requested.emit(self.watched))
        self.model_action = action(
            self, "Show the m&odel's folder", lambda: show_folder(Path(self.watched.status.model))
        )
        folder = action(self, "Show the run's &folder", lambda: show_folder(self.watched.folder))
        menu.addActions([self.map_action, self.copy_action, self.model_action, folder, self.delete_action])
        buttons = (
            self.retry,
            self.resume,
            self.pause,
            self.stop,
            self.finish,
            self.kill,
            self.keep,
            self.discard,
            self.use,
        )
        head = row(self.badge, self.title, *buttons, menu_button("More", menu))
        head.setStretch(1, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 10, 12, 8)
        layout.addLayout(head)
        for widget in (self.activity, self.bar, self.figures):
            layout.addWidget(widget)
        runs.changed.connect(lambda changed: self.refresh() if changed is self.watched else None)
        state.loading_changed.connect(self.refresh)
        self.refresh()  # With all its buttons showing, it would widen the window.

    def refresh(self) -> None:
        watched, status = self.watched, self.watched.status
        worry, is_bad = watched.worry, watched.has_gone_wrong
        self.title.setText(words.title(watched.run))
        self.title.setToolTip(tooltip(*watched.run.settings.corpus[:20], words.begun(watched.run)))
        self.badge.setText(words.state(watched))
        set_role(self.badge, "bad" if is_bad else "live" if status.state == "running" else "badge")
        is_open = bool(status.model) and self._state.choice.folder == Path(status.model)
        self.activity.setText(f"{words.activity(status)} {worry or _fate(watched, is_open)}".strip())
        set_role(self.activity, "warning" if is_bad or worry else "")
        share = words.share(status)
        self.bar.setMaximum(0 if share is None else BAR)
        self.bar.setValue(round(BAR * (share or 0)))
        self.bar.setVisible(status.is_alive)
        self.figures.setText(words.figures(status))
        self.figures.setToolTip(self.figures.text())
        self.figures.setVisible(bool(self.figures.text()) or status.is_alive)
        self.resume.setText("Start" if status.state == "new" else "Resume")
        is_ending = watched.request in ("stop", "finish")
        is_undecided, is_free = watched.is_undecided, not (watched.is_busy or watched.is_occupied)
        can_kill = bool(worry and watched.process)
        is_trained = 0 < status.steps <= status.step  # Only the report is left to write.
        for button, is_shown, is_enabled in (
            (self.pause, status.state == "running" and not can_kill, not (watched.request or is_trained)),
            (
                self.resume,
                status.state == "paused" or status.can_resume,
                not is_ending and (status.is_alive or is_free),
            ),
            (self.stop, status.is_alive, not is_ending),
            (
                self.finish,
                status.is_alive and not can_kill,
                not (is_ending or is_trained) and status.step > 0,
            ),
            (self.kill, can_kill, True),
            (self.retry, status.state == "failed", True),
            (self.keep, is_undecided, is_free),
            (self.discard, is_undecided, is_free),
            (self.use, bool(status.model) and not (is_undecided or is_open), is_free),
        ):
            button.setVisible(is_shown)
            button.setEnabled(is_enabled)
        self.model_action.setEnabled(bool(status.model))
        self.delete_action.setEnabled(is_free)

    def _ask(self, request: Request | None) -> None:
        self._runs.attempt(self.watched.ask, request)

    def _resume(self) -> None:
        if self.watched.status.state == "paused":
            self._ask(None)
        else:
            self._runs.attempt(self.watched.launch)

    def _finish(self) -> None:
        text = "Finish now, with the best weights so far?\n\nA finished run cannot be resumed."
        if Question(self, text, "Finish now").ask() and self.watched.status.is_alive:
            self._ask("finish")

    def _kill(self) -> None:
        text = "End the training process?\n\nWhat it learned since its last checkpoint is lost."
        if Question(self, text, "End the process").ask():
            self.watched.kill()

    def _keep(self) -> None:
        question = "The window will translate with this model. Its name in the list of models:"
        suggestion = words.model_name(self.watched.run)
        name, accepted = QInputDialog.getText(self, "Keep the model", question, text=suggestion)
        if accepted:
            self._runs.keep(self.watched, name, self._state.pick_model)

    def _discard(self) -> None:
        if Question(self, "Delete the trained model?\n\nIts curves and its report stay.", "Discard").ask():
            self._runs.discard(self.watched)

    def _use(self) -> None:
        self._state.pick_model(Path(self.watched.status.model))

    def _delete(self) -> None:
        if self.watched.is_undecided:
            lost = "Its curves, its report and its trained model, which has not been kept, are deleted."
        elif self.watched.status.model:
            lost = "Its curves and its report are deleted. Its model stays."
        else:
            lost = "Its curves and its checkpoints are deleted."
        if Question(self, f"Delete this run?\n\n{lost}", "Delete").ask():
            self._runs.delete(self.watched)


def _button(text: str, tip: str, slot: Callable[[], None], role: str = "") -> QPushButton:
    button = QPushButton(text)
    button.setToolTip(tip)
    button.setProperty("role", role)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A clicked Pause would hand its focus on to Stop.
    button.clicked.connect(lambda: slot())
    return button


def _fate(watched: Watched, is_open: bool) -> str:
    """What became of a finished run's model."""
    status = watched.status
    if status.state != "finished" or watched.is_undecided:
        return ""
    if not status.model:
        return "The model was discarded."
    return f"The model is “{Path(status.model).name}”" + (", which is open." if is_open else ".")
