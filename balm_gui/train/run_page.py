"""The page of one run: its controls, and below them its curves, its report or its notes."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QSplitter, QTabBar, QVBoxLayout, QWidget

from balm_core.errors import BalmError
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.train.command import Command
from balm_gui.train.controls import Controls
from balm_gui.train.curves import Curves
from balm_gui.train.history import History
from balm_gui.train.pinned import PinnedCard
from balm_gui.train.report import ReportView
from balm_gui.train.runs import Runs
from balm_gui.train.watched import Watched
from balm_gui.widgets.basics import row

CURVES, REPORT, NOTES = range(3)
MOST_NOTES = 500


class RunPage(QSplitter):
    def __init__(self, watched: Watched, runs: Runs, state: State, theme: Theme) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._runs, self._theme = runs, theme
        self.history: History | None = None
        self.report: ReportView | None = None  # made when it is first shown
        self._reported: Watched | None = None
        self.controls, self.command = Controls(watched, runs, state), Command(theme)
        self.curves, self.pinned = Curves(runs, state, theme), PinnedCard(theme)
        self.notes = QPlainTextEdit(readOnly=True)
        self.notes.setAccessibleName("Notes")
        self.tabs = QTabBar(drawBase=False, expanding=False)
        for title in ("Curves", "Report", "Notes"):
            self.tabs.addTab(title)
        card = QFrame()
        card.setProperty("role", "card")
        inside = self._inside = QVBoxLayout(card)
        inside.setContentsMargins(12, 2, 8, 8)
        inside.setSpacing(4)
        head = row(self.tabs, self.command)
        head.setStretch(1, 1)
        head.setSpacing(24)
        inside.addLayout(head)
        inside.addWidget(self.curves, 1)
        inside.addWidget(self.notes, 1)
        self.notes.hide()
        top = QWidget()
        layout = QVBoxLayout(top)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(10)
        layout.addWidget(self.controls)
        layout.addWidget(card, 1)
        self.addWidget(top)
        self.addWidget(self.pinned)
        self.setCollapsible(0, False)
        self.setHandleWidth(10)
        self.setObjectName("run")
        self.reset_layout()
        self.restoreState(state.stored("splitters/run"))
        self.tabs.currentChanged.connect(self._turn)
        runs.ended.connect(self._ended)

    @property
    def watched(self) -> Watched:
        return self.controls.watched

    def reset_layout(self) -> None:
        self.setSizes([7200, 2800])

    def show_run(self, watched: Watched) -> None:
        if self.history:
            if self.history.watched is watched:
                return
            self.history.close()
        self.controls.watched = watched
        self.controls.refresh()
        self.command.show_settings(watched.run.settings)
        self.history = History(watched, self)
        self.history.changed.connect(self._show_notes)
        self.curves.show_history(self.history)
        self.pinned.show_history(self.history)
        self._show_notes()
        if self.tabs.currentIndex() == NOTES and watched.status.is_alive:
            self.tabs.setCurrentIndex(CURVES)
        self._offer_report(watched.is_undecided)

    def _ended(self, watched: Watched) -> None:
        if watched is self.watched:
            self._offer_report(True)

    def _offer_report(self, at_once: bool) -> None:
        is_finished = self.watched.status.state == "finished"
        if is_finished and at_once:
            self.tabs.setTabEnabled(REPORT, True)
            self.tabs.setCurrentIndex(REPORT)
        elif not is_finished and self.tabs.currentIndex() == REPORT:
            self.tabs.setCurrentIndex(CURVES)
        self.tabs.setTabEnabled(REPORT, is_finished)
        self._turn()

    def _turn(self) -> None:
        tab = self.tabs.currentIndex()
        if tab == REPORT:
            QTimer.singleShot(1, self, self._show_report)
        else:
            self._show_only(self.curves if tab == CURVES else self.notes)

    def _show_only(self, page: QWidget) -> None:
        """In a stack, the hidden report's height and the pinned sentences' would add up."""
        shown = (page, self.pinned) if page is self.curves else (page,)
        for own in (self.curves, self.pinned, self.notes, self.report):
            if own and own not in shown:
                own.hide()
        for widget in shown:
            widget.show()

    def _show_report(self) -> None:
        if self.tabs.currentIndex() != REPORT:
            return
        if self.report is None:
            self.report = ReportView(self._theme)
            self.report.hide()
            self._inside.addWidget(self.report, 1)
        if self._reported is not self.watched:
            self._reported = self.watched
            try:
                self.report.show_report(self.watched.run.report())
            except BalmError as error:
                self.report.show_report(None)
                self._runs.problem.emit(str(error))
        self._show_only(self.report)

    def _show_notes(self) -> None:
        notes = self.history.notes if self.history else []
        self.tabs.setTabText(NOTES, "Notes" + f" ({len(notes):,})" * bool(notes))
        if (text := "\n\n".join(notes[-MOST_NOTES:])) != self.notes.toPlainText():
            self.notes.setPlainText(text)
