"""The Train tab as the window knows it. What is slow to import is loaded when it is needed, in slices."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal

from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.widgets.banner import Banner
from balm_gui.widgets.lazy import LazyTab
from balm_gui.widgets.slices import smooth_imports, smooth_plot_imports

if TYPE_CHECKING:
    from balm_gui.train.panel import TrainPanel
    from balm_gui.train.runs import Runs
    from balm_gui.train.watch import Watch

HEAD_START = 1000  # milliseconds for the window and the model, before the runs are looked at


class TrainTab(LazyTab["TrainPanel"]):
    summarized = Signal(str)  # for the status bar; empty when there is nothing to say
    map_requested = Signal(object)  # a Watched

    def __init__(self, state: State, theme: Theme, banner: Banner) -> None:
        super().__init__(state, theme, banner)
        self.runs: Runs | None = None
        self._watch: Watch | None = None
        self._timer.start(HEAD_START)

    def finetune(self, corpus: str, reverse: bool) -> None:
        """Start at once, from the open model."""
        self._order(lambda panel: panel.finetune(corpus, reverse))

    def new_run(self) -> None:
        self._order(lambda panel: panel.show_run(None))

    def propose(self, recipe: str, values: dict[str, Any]) -> None:
        """Open the form for the open model, with these values and otherwise the recipe's defaults."""
        self._order(lambda panel: panel.propose(recipe, values))

    def find_runs(self) -> None:
        """For a tab that needs `runs` before this one has got round to it."""
        self._prepare()

    def show_news(self) -> None:
        """Show the run that the status bar speaks of."""
        if news := self._watch and self._watch.subject:
            self._order(lambda panel: panel.show_run(news))

    def reset_layout(self) -> None:
        if self.panel and self.panel.page:
            self.panel.page.reset_layout()

    def may_close(self) -> bool:
        return self._watch is None or self._watch.may_close()

    def shut_down(self) -> None:
        super().shut_down()
        if self.runs:
            self.runs.close()
        if self.panel:
            self.panel.draft.close()

    def _load(self) -> None:
        super()._load()
        if self._watch and not self._is_loading:
            self._watch.refresh()

    def _prepare(self) -> None:
        with smooth_imports():
            from balm_gui.train.runs import Runs
            from balm_gui.train.watch import Watch
        if not (self.runs or self._is_closed):
            self.runs = Runs(self)
            self.runs.problem.connect(self._banner.say)
            self._watch = Watch(self.runs, self)
            self._watch.summarized.connect(self.summarized)

    def _build(self) -> Callable[[], TrainPanel]:
        with smooth_plot_imports():
            from balm_gui.train.panel import TrainPanel

        def make() -> TrainPanel:
            assert self.runs is not None
            panel = TrainPanel(self._state, self._theme, self.runs)
            panel.map_requested.connect(self.map_requested)
            return panel

        return make
