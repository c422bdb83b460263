"""The Train panel: the runs on the left, and on the right a new run's form or one run's page."""

from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QWidget

from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.train.draft import Draft
from balm_gui.train.new_run import NewRun
from balm_gui.train.run_list import RunList
from balm_gui.train.run_page import RunPage
from balm_gui.train.runs import Runs
from balm_gui.train.watched import Watched
from trainers.options import parse_settings

LIST_WIDTH = 29  # average characters


class TrainPanel(QWidget):
    map_requested = Signal(object)  # a Watched

    def __init__(self, state: State, theme: Theme, runs: Runs) -> None:
        super().__init__()
        self._state, self._theme, self.runs = state, theme, runs
        self.draft = Draft(state, self)
        self.list, self._pages = RunList(runs, theme), QStackedWidget()
        self.list.setFixedWidth(LIST_WIDTH * self.fontMetrics().averageCharWidth())
        self.current: Watched | None = None
        self.new_run: NewRun | None = None
        self.page: RunPage | None = None
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(10)
        layout.addWidget(self.list)
        layout.addWidget(self._pages, 1)
        # A page is made in one turn of the event loop and shown in the next; both together would be a stall.
        self._turning = QTimer(self, singleShot=True, interval=1)
        self._turning.timeout.connect(self._turn)
        self.list.chosen.connect(self.show_run)
        runs.started.connect(self.show_run)
        runs.started.connect(self.draft.rest)
        runs.listed.connect(self._leave_deleted)
        self.show_run(next(iter(runs.training), runs.waiting))

    @property
    def is_settled(self) -> bool:
        return not self._turning.isActive()

    def show_run(self, watched: Watched | None) -> None:
        """None is the form for a new run."""
        self.current = watched
        self.list.select(watched)
        self._turning.start()

    def finetune(self, corpus: str, reverse: bool) -> None:
        model = str(self._state.choice.folder or "")
        self.runs.start(parse_settings("finetune", {"corpus": [corpus], "model": model, "reverse": reverse}))

    def propose(self, recipe: str, values: dict[str, Any]) -> None:
        self.draft.set_recipe(recipe)
        self.draft.reset(self.draft.options)
        self.draft.set(**values)
        self.show_run(None)

    def _turn(self) -> None:
        if self.current and self.page:
            self.page.show_run(self.current)
            if self._pages.currentWidget() is not self.page and self.isVisible():
                self.list.list.setFocus()  # Or else the key that pressed Start would press Pause next.
            self._pages.setCurrentWidget(self.page)
        elif self.current:
            self.page = RunPage(self.current, self.runs, self._state, self._theme)
            self.page.controls.copied.connect(self._copy)
            self.page.controls.map_requested.connect(self.map_requested)
            self._add(self.page)
        elif self.new_run:
            self._pages.setCurrentWidget(self.new_run)
        else:
            self.new_run = NewRun(self.draft, self.runs, self._state, self._theme)
            self._add(self.new_run)

    def _add(self, page: QWidget) -> None:
        if not self._pages.count():
            self._pages.addWidget(QWidget())  # A stack shows its first page at once.
        self._pages.addWidget(page)
        self._turning.start()

    def _copy(self, watched: Watched) -> None:
        self.draft.copy(watched.run.settings)
        self.show_run(None)

    def _leave_deleted(self) -> None:
        if self.current and self.current not in self.runs.all:
            self.show_run(next(iter(self.runs.all), None))
