"""The main window: a header with the panels' tabs and the pickers, a banner, the panels, a status bar."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from balm_core import paths
from balm_core.corrections import Correction
from balm_core.diagnosis.trace import Missing, Trace
from balm_gui.debug.tab import DebugTab
from balm_gui.evaluate.tab import EvaluateTab
from balm_gui.geometry.tab import GeometryTab
from balm_gui.maps.tab import MapsTab
from balm_gui.menus import build_menus
from balm_gui.service import Choice
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.train.tab import TrainTab
from balm_gui.translate.panel import TranslatePanel
from balm_gui.widgets.about import about_model
from balm_gui.widgets.banner import Banner, Remedy
from balm_gui.widgets.basics import action, label, row
from balm_gui.widgets.dialogs import show_folder
from balm_gui.widgets.lazy import LazyTab
from balm_gui.widgets.pickers import DevicePicker, ModelPicker
from balm_gui.widgets.status import StatusBar

type Panel = TranslatePanel | LazyTab[Any]
ROOMY, NARROW_PICKER = 960, 116  # pixels


class MainWindow(QMainWindow):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.setWindowTitle("BALM")
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        self.state = state
        state.setParent(self)
        self.theme = Theme(app, state.text("window/theme", "system"), self)
        self.banner = Banner(self.theme)
        self.model_picker, self.device_picker = ModelPicker(state), DevicePicker(state)
        self.model_action = action(self, "About this &model", self._about_model)
        self.folder_action = action(self, "Show the model's &folder", self._show_folder)
        for own in (self.model_action, self.folder_action):
            own.setEnabled(False)
        self.panels: list[Panel] = []
        self.tabs, self._stack = QTabBar(drawBase=False), QStackedWidget()
        self._picker_names = label("Model", "muted"), label("Device", "muted")
        self._lay_out()

        self.translate = TranslatePanel(state, self.theme, self.banner)
        self.add_panel("Translate", self.translate)
        self.debug = DebugTab(state, self.theme, self.banner)
        self.add_panel("Debug", self.debug)
        self.evaluate = EvaluateTab(state, self.theme, self.banner)
        self.add_panel("Evaluate", self.evaluate)
        self.train = TrainTab(state, self.theme, self.banner)
        self.maps = MapsTab(state, self.theme, self.banner, self.translate, self.train)
        self.add_panel("Thought-spaces", self.maps)
        self.add_panel("Train", self.train)
        self.geometry_tab = GeometryTab(state, self.theme, self.banner)
        self.add_panel("Geometry", self.geometry_tab)
        self.status = StatusBar(state, self.translate.stop_action)
        self.setStatusBar(self.status)
        # These act on the Translate panel, so they are off while it cannot be seen.
        self.translating = QActionGroup(self)
        self.translating.setExclusive(False)
        for own in self.translate.findChildren(QAction):
            if not own.shortcut().isEmpty():
                self.translating.addAction(own)
        build_menus(self)

        self.tabs.currentChanged.connect(self._turn)
        self.translate.finetune_requested.connect(self.train.finetune)
        self.translate.debug_requested.connect(self.debug.explain)
        self.evaluate.debug_requested.connect(self.debug.show_trace)
        self.maps.debug_requested.connect(self.debug.explain)
        self.debug.fix_requested.connect(self._fix)
        self.debug.training_requested.connect(self._train_missing)
        self.train.map_requested.connect(self.maps.replay)
        self.train.summarized.connect(self.status.show_training)
        self.status.training.clicked.connect(self.train.show_news)
        for panel in self.panels:
            panel.announced.connect(self.status.announce)
        self.translate.document.progressed.connect(self._show_progress)
        state.model_changed.connect(self._show_model)
        state.problem.connect(self._show_problem)
        self._restore_layout()
        self.translate.setFocus()

    def add_panel(self, title: str, panel: Panel) -> None:
        self.panels.append(panel)
        self._stack.addWidget(panel)
        self.tabs.addTab(title)
        if isinstance(panel, LazyTab):
            panel.wanted.connect(partial(self.show_panel, panel))

    def show_panel(self, panel: QWidget) -> None:
        self.tabs.setCurrentIndex(self._stack.indexOf(panel))

    def reset_layout(self) -> None:
        for panel in self.panels:
            panel.reset_layout()

    def set_theme(self, mode: str) -> None:
        self.state.settings.setValue("window/theme", mode)
        self.theme.set_mode(mode)

    def resizeEvent(self, _: QResizeEvent) -> None:
        """In a narrow window the pickers give way, so that every tab stays in view."""
        is_narrow = self.width() < ROOMY
        for text in self._picker_names:
            text.setVisible(not is_narrow)
        for picker in (self.model_picker, self.device_picker):
            picker.setMaximumWidth(NARROW_PICKER if is_narrow else ROOMY)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not all(panel.may_close() for panel in self.panels):
            event.ignore()
            return
        settings = self.state.settings
        settings.setValue("window/geometry", self.saveGeometry())
        for splitter in self.findChildren(QSplitter):
            settings.setValue(f"splitters/{splitter.objectName()}", splitter.saveState())
        settings.sync()
        for panel in self.panels:
            panel.shut_down()
        self.state.worker.close()
        super().closeEvent(event)

    def _turn(self, index: int) -> None:
        self._stack.setCurrentIndex(index)
        self.translating.setEnabled(self._stack.currentWidget() is self.translate)

    def _fix(self, trace: Trace, correction: Correction) -> None:
        values = {"stages": trace.stages_to_tune, "reverse": trace.origin.reverse}
        self.translate.corrections.add(
            trace.origin.languages,
            correction,
            then=lambda file: self.train.propose("finetune", {"corpus": (file,), **values}),
        )

    def _train_missing(self, missing: Missing) -> None:
        self.train.propose(missing.recipe, {"language": missing.language} if missing.language else {})

    def _lay_out(self) -> None:
        header = row(
            self.tabs,
            None,
            self._picker_names[0],
            self.model_picker,
            self._picker_names[1],
            self.device_picker,
        )
        centre = QWidget()
        self.setCentralWidget(centre)
        layout = QVBoxLayout(centre)
        layout.setContentsMargins(14, 4, 14, 0)
        layout.setSpacing(10)
        layout.addLayout(header)
        layout.addWidget(self.banner)
        layout.addWidget(self._stack, 1)

    def _restore_layout(self) -> None:
        stored = self.state.stored
        if not self.restoreGeometry(stored("window/geometry")):
            self.resize(self.screen().availableSize().boundedTo(QSize(1080, 680)))
        for splitter in self.findChildren(QSplitter):
            splitter.restoreState(stored(f"splitters/{splitter.objectName()}"))

    def _show_model(self) -> None:
        for own in (self.model_action, self.folder_action):
            own.setEnabled(True)
        self.banner.hide()

    def _about_model(self) -> None:
        if self.state.model:
            about_model(self, self.state.model)

    def _show_folder(self) -> None:
        if self.state.model:
            show_folder(self.state.model.choice.folder or paths.starter())

    def _show_problem(self, message: str) -> None:
        if self.state.model is None and self.state.choice != Choice():
            self.banner.say(
                message, Remedy("Use the defaults", lambda: self.state.load(Choice(), remember=True))
            )
        else:
            self.banner.say(message)

    def _show_progress(self) -> None:
        document = self.translate.document
        self.status.set_progress(document.progress if document.is_busy else None)
