"""The Thought-spaces panel: which view is on show, and what its parts ask of the window."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from balm_core.errors import BalmError
from balm_gui.maps.files import Files
from balm_gui.maps.focus import Focus
from balm_gui.maps.header import JOINT, SPACES, TRAINING, Header
from balm_gui.maps.mapper import Mapper
from balm_gui.maps.notice import Notice
from balm_gui.maps.replay import Replay
from balm_gui.maps.spaces import Spaces
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.train.runs import Runs
from balm_gui.train.watched import Watched
from balm_gui.widgets.banner import Banner
from balm_gui.widgets.basics import action, column
from balm_gui.widgets.corpus import FileDrop
from balm_gui.worker import Worker
from trainers.options import parse_settings

VALIDATE_EVERY = 20  # steps; at the recipe's own pace, the pinned sentences would jump from nonsense to sense


class MapsPanel(FileDrop):
    announced = Signal(str)
    debug_requested = Signal(object, bool, int)  # a Case; whether it is in reverse; the beam
    finetune_requested = Signal(str, bool)  # a corpus; whether it is for the model's reverse

    def __init__(
        self,
        state: State,
        theme: Theme,
        banner: Banner,
        worker: Worker,
        runs: Runs,
        breathe: Callable[[], None],
    ) -> None:
        """`breathe` lets the event loop run. Making all parts in one go would be a stall."""
        super().__init__()
        self._state, self._theme, self._banner, self._runs = state, theme, banner, runs
        self.mapper = Mapper(state, worker, self)
        self.focus, self.files = Focus(self.mapper), Files(self.mapper, self)
        self.header, self.notice, self._pages = (
            Header(self.mapper, self.files, theme),
            Notice(),
            QStackedWidget(),
        )
        breathe()
        self.spaces = Spaces(self.mapper, self.focus, theme, breathe)
        breathe()
        self.replay: Replay | None = None
        self._followed: Watched | None = None
        self._pages.addWidget(self.notice)
        self._pages.addWidget(self.spaces)
        self.setLayout(column(self.header, self._pages, spacing=6))
        exports = self.header.exports
        self.picture_action = action(self, "The picture, as PNG or SVG…", self._export_picture)
        self.rows_action = action(self, "The coordinates, as CSV…", self.files.export_rows)
        exports.addActions([self.picture_action, self.rows_action])
        exports.aboutToShow.connect(self._offer_exports)
        self.addAction(action(self, "Search", self.spaces.start_search, QKeySequence.StandardKey.Find))
        self._connect()
        self._turn()

    def type(self, text: str, language: str) -> None:
        self.spaces.typing.follow(text, language)

    def show_run(self, watched: Watched) -> None:
        self._replay().follow(watched)
        self.header.views.setCurrentIndex(TRAINING)

    def train_bridge(self) -> None:
        values = {"model": str(self._state.choice.folder or ""), "validate_every": VALIDATE_EVERY}
        self._runs.start(parse_settings("bridge", values))

    def showEvent(self, _: QShowEvent) -> None:
        self.mapper.want(True)
        self._follow_training(is_arriving=True)

    def hideEvent(self, _: QHideEvent) -> None:
        self.mapper.want(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            event.ignore()
        elif self.focus.selected is not None:
            self.focus.select(None)
        elif self.focus.group is not None:
            self.focus.gather(None)
        elif self.mapper.caller.steps:
            self.mapper.stop()

    def take_files(self, *names: str) -> None:
        self.files.open(*names)
        self._leave_training()

    def _connect(self) -> None:
        mapper, inspector = self.mapper, self.spaces.inspector
        for signal in (mapper.cleared, mapper.laid_out, self._state.loading_changed):
            signal.connect(self._turn)
        mapper.charted.connect(self._leave_joint)
        self.header.views.currentChanged.connect(self._turn)
        self.header.corpus.menu().triggered.connect(self._leave_training)
        for signal in (mapper.failed, self.files.failed):
            signal.connect(self._complain)
        self.files.saved.connect(self._show_saved)
        inspector.subject.debug_requested.connect(self.debug_requested)
        inspector.group.finetune_requested.connect(self.finetune_requested)
        inspector.group.announced.connect(self.announced)
        inspector.group.export.clicked.connect(lambda: self.files.export_rows(self.focus.group))
        for signal in (self._runs.listed, self._runs.changed):
            signal.connect(self._notice_run)

    def _turn(self, *_: object) -> None:
        mapper, view = self.mapper, self.header.views.currentIndex()
        if view == TRAINING:
            self._pages.setCurrentWidget(self._replay())
            return
        self.spaces.set_joint(view == JOINT)
        self._pages.setCurrentWidget(self.spaces if mapper.layout else self.notice)
        if mapper.error:
            self.notice.say(str(mapper.error), self.files.remedy(mapper.error))
        elif self._state.model:
            self.notice.say(
                "Each sentence is being turned into its thought. The maps appear once all have been."
            )
        else:
            self.notice.say("Loading the model…" if self._state.is_loading else "No model is loaded.")

    def _leave_joint(self) -> None:
        if self.mapper.chart and not self.mapper.chart.quality and self.header.views.currentIndex() == JOINT:
            self.header.views.setCurrentIndex(SPACES)

    def _leave_training(self) -> None:
        if self.header.views.currentIndex() == TRAINING:
            self.header.views.setCurrentIndex(SPACES)

    def _replay(self) -> Replay:
        if self.replay is None:
            self.replay = Replay(self._runs, self._theme)
            self.replay.failed.connect(self._complain)
            self.replay.bridge_requested.connect(self.train_bridge)
            self._pages.addWidget(self.replay)
        return self.replay

    def _notice_run(self, *_: object) -> None:
        self._follow_training(is_arriving=False)

    def _follow_training(self, is_arriving: bool) -> None:
        """Once for each run, and not while the user is at work on the two maps."""
        newest, views = next(iter(self._runs.training), None), self.header.views
        views.setTabText(TRAINING, "Training" + " ●" * (newest is not None))
        is_free = is_arriving or views.currentIndex() != SPACES
        if newest and newest is not self._followed and self.isVisible() and is_free:
            self._followed = newest
            self.show_run(newest)

    def _figure(self) -> QWidget | None:
        figure = self.replay.figure if self.replay and self.replay.isVisible() else self.spaces.board
        return figure if figure.isVisible() else None

    def _offer_exports(self) -> None:
        self.picture_action.setEnabled(self._figure() is not None)
        self.rows_action.setEnabled(self.spaces.isVisible())

    def _export_picture(self) -> None:
        if figure := self._figure():
            self.files.export_picture(figure, self._theme.colors.card)

    def _complain(self, error: BalmError) -> None:
        self._banner.say(str(error))

    def _show_saved(self, path: Path) -> None:
        self.announced.emit(f"Saved {path.name}")
