"""What the window needs to know of training: a line for the status bar, and whether it may close."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from balm_gui.train import words
from balm_gui.train.runs import Runs
from balm_gui.train.watched import Watched
from balm_gui.widgets.dialogs import Question


class Watch(QObject):
    summarized = Signal(str)

    def __init__(self, runs: Runs, tab: QWidget) -> None:
        super().__init__(tab)
        self._runs, self._tab = runs, tab
        self._unseen = runs.waiting  # it ended while another tab was showing, or in an earlier window
        runs.ended.connect(self._ended)
        runs.changed.connect(self.refresh)
        runs.listed.connect(self.refresh)

    @property
    def subject(self) -> Watched | None:
        if self._unseen and (self._unseen.is_busy or self._unseen not in self._runs.all):
            self._unseen = None
        return self._unseen or next(iter(self._runs.training), None)

    def refresh(self) -> None:
        if self._tab.isVisible():
            self._unseen = None
        if (subject := self.subject) is None:
            self.summarized.emit("")
        elif subject.status.is_alive:
            others = len(self._runs.training) - 1
            left = "not moving" if subject.worry else words.time_left(subject.status)
            parts = (words.brief(subject), left, f"{others} more" * (others > 0))
            self.summarized.emit(" · ".join(filter(None, parts)))
        else:
            offer = " · It can be resumed" * subject.is_cut_short
            self.summarized.emit(f"Training {subject.status.state}{offer}")

    def may_close(self) -> bool:
        """Ask, stop this window's own runs, and wait until they have saved. Other runs go on."""
        runs = self._runs
        if runs.own or runs.starting:
            text = "Training is under way. Stop it and quit?\n\nIt is saved first, and can be resumed later."
            if not Question(self._tab, text, "Save and quit").ask():
                return False
        if not runs.is_busy:
            return True
        waiting = Question(self._tab, "Saving, then quitting…", "Quit without saving")
        stopped: set[Watched] = set()

        def advance() -> None:
            for watched in set(runs.own) - stopped:
                stopped.add(watched)
                runs.attempt(watched.ask, "stop")
            if not runs.is_busy:
                waiting.done(0)

        runs.settled.connect(advance)
        advance()
        is_forced = waiting.ask()
        runs.settled.disconnect(advance)
        for watched in stopped:
            if watched.status.state == "failed":
                runs.problem.emit(f"The run could not be saved. {watched.status.activity}")
                return False
        return is_forced or not runs.is_busy

    def _ended(self, watched: Watched) -> None:
        self._unseen = watched
        self.refresh()
        QApplication.alert(self._tab.window())
