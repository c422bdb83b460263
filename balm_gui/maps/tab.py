"""The Thought-spaces tab as the window knows it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from balm_gui.maps import calls
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.train.tab import TrainTab
from balm_gui.translate.panel import TranslatePanel
from balm_gui.widgets.banner import Banner
from balm_gui.widgets.lazy import LazyTab
from balm_gui.widgets.slices import smooth_imports, smooth_plot_imports
from balm_gui.worker import Worker

if TYPE_CHECKING:
    from balm_gui.maps.panel import MapsPanel
    from balm_gui.train.watched import Watched


class MapsTab(LazyTab["MapsPanel"]):
    debug_requested = Signal(object, bool, int)  # a Case; whether it is in reverse; the beam

    def __init__(
        self, state: State, theme: Theme, banner: Banner, translate: TranslatePanel, train: TrainTab
    ) -> None:
        super().__init__(state, theme, banner)
        self._translate, self._train = translate, train
        self._worker = Worker(self)
        self._taken: tuple[str, str] | None = None  # the last sentence from Translate, and its language
        translate.marker.current_changed.connect(self._take_sentence)

    def replay(self, watched: Watched) -> None:
        self._order(lambda panel: panel.show_run(watched))

    def reset_layout(self) -> None:
        if self.panel:
            self.panel.spaces.reset_layout()

    def shut_down(self) -> None:
        super().shut_down()
        if self.panel:
            self.panel.mapper.close()
        self._worker.close()

    def _load(self) -> None:
        super()._load()
        self._take_sentence()

    def _build(self) -> Callable[[], MapsPanel]:
        if model := self._state.model:  # If this fails, the map fails too, and says why.
            self._worker.submit(calls.warm_up, model, done=lambda _: None, failed=lambda _: None)
        with smooth_plot_imports():
            from balm_gui.maps.panel import MapsPanel
        self._train.find_runs()

        def make() -> MapsPanel:
            assert self._train.runs is not None
            with smooth_imports() as breathe:
                panel = MapsPanel(
                    self._state, self._theme, self._banner, self._worker, self._train.runs, breathe
                )
            panel.announced.connect(self.announced)
            panel.debug_requested.connect(self.debug_requested)
            panel.finetune_requested.connect(self._finetune)
            return panel

        return make

    def _finetune(self, corpus: str, reverse: bool) -> None:
        self._train.propose("finetune", {"corpus": (corpus,), "reverse": reverse})

    def _take_sentence(self) -> None:
        """Only a new one replaces what was typed in the panel."""
        place, model = self._translate.marker.current, self._state.model
        if self.panel and self.isVisible() and place and model:
            language, _ = model.manifest.config.direction(self._translate.document.reverse)
            if (sentence := (place.sentence.source, language)) != self._taken:
                self._taken = sentence
                self.panel.type(*sentence)
