"""The joint view of a training run: live while it trains, and with a slider afterwards."""

import html
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFileDialog, QFrame, QHBoxLayout, QPushButton, QSlider, QWidget

from balm_core.errors import BalmError
from balm_core.maps.plane import frame
from balm_gui.maps.canvas import Canvas
from balm_gui.maps.figure import Figure
from balm_gui.maps.notice import Notice
from balm_gui.maps.progress import Progress
from balm_gui.maps.reel import Reel
from balm_gui.theme import Theme
from balm_gui.train import words
from balm_gui.train.runs import Runs
from balm_gui.train.watched import Watched
from balm_gui.widgets.basics import Choices, action, button, column, row
from trainers.runs import Run

NOTCHES = 20  # of the slider, from one snapshot to the next
_BROWSE = "browse"
_HINT = (
    "While a model trains, this view follows the run: an arrow leads from each of the bridge's outputs to "
    "its reference, and shrinks as the bridge learns.\n\nA fresh bridge learns from the sample pairs, "
    "offline. The open model is not changed."
)


class Replay(QFrame):
    bridge_requested = Signal()
    failed = Signal(object)  # a BalmError

    def __init__(self, runs: Runs, theme: Theme) -> None:
        super().__init__()
        self._runs, self._theme = runs, theme
        self.watched: Watched | None = None
        self._outside: Watched | None = None  # a run that was opened by its folder
        self.reel, self.figure, self.notice = (
            Reel(self),
            Figure(theme, [Canvas(theme, self._describe)]),
            Notice(),
        )
        self.choices = Choices("Run")
        self.choices.setMinimumContentsLength(28)
        self.play_action = action(self, "Play", lambda: self.reel.play(not self.reel.is_playing))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setSingleStep(NOTCHES)
        self.slider.setPageStep(5 * NOTCHES)
        self.slider.setAccessibleName("Moment of the run")
        self.start = QPushButton("Train a fresh bridge")
        self.setProperty("role", "card")
        self.progress, self._stage = Progress(theme), QWidget()
        sides = QHBoxLayout(self._stage)
        sides.setSpacing(12)
        sides.setContentsMargins(0, 0, 0, 0)
        sides.addWidget(self.figure, 3)
        sides.addWidget(self.progress, 2)
        layout = column(self._stage, self.notice, spacing=6)
        layout.insertLayout(0, row(self.choices, button(self.play_action, False), self.slider, self.start))
        layout.setContentsMargins(10, 10, 10, 8)
        self.setLayout(layout)
        self._connect()
        self._list()
        self._load()

    def follow(self, watched: Watched | None) -> None:
        self.watched = watched
        self.reel.is_live = bool(watched and watched.is_busy)
        self.progress.follow(watched)
        self.reel.open(watched.folder if watched else None)
        self._list()

    def showEvent(self, _: QShowEvent) -> None:
        self.reel.watch(True)
        if self.watched is None:
            self.follow(next(iter(self._runs.all), None))

    def hideEvent(self, _: QHideEvent) -> None:
        self.reel.watch(False)

    def _connect(self) -> None:
        [canvas] = self.figure.canvases
        canvas.hovered.connect(self._hover)
        canvas.clicked.connect(self._select)
        self.choices.activated.connect(self._choose)
        self.slider.valueChanged.connect(lambda value: self.reel.seek(value / NOTCHES))
        self.start.clicked.connect(self.bridge_requested)
        self.reel.loaded.connect(self._load)
        for signal in (self.reel.moved, self._theme.changed):
            signal.connect(self._draw)
        self._runs.listed.connect(self._list)
        for signal in (self._runs.changed, self._runs.settled):
            signal.connect(self._show_state)

    def _list(self) -> None:
        known = [*self._runs.all, *filter(None, [self._outside])]
        if self.watched and self.watched not in known:
            self.follow(next(iter(known), None))
            return
        self.choices.clear()
        for own in known:
            self.choices.addItem(words.dated(own.run), str(own.folder))
        self.choices.addItem("Open a run folder…", _BROWSE)
        self.choices.setPlaceholderText("No run")
        self.choices.setCurrentIndex(known.index(self.watched) if self.watched else -1)

    def _choose(self) -> None:
        name = self.choices.currentData()
        if name == _BROWSE and not (name := QFileDialog.getExistingDirectory(self, "Open a run folder")):
            self._list()
        elif known := [own for own in self._runs.all if own.folder == Path(name)]:
            self.follow(known[0])
        else:
            self._open(Path(name))

    def _open(self, folder: Path) -> None:
        try:
            opened = Watched(Run.open(folder), self)
        except BalmError as error:
            self._list()
            self.failed.emit(error)
            return
        if self._outside:
            self._outside.deleteLater()
        self._outside = opened
        opened.changed.connect(self._show_state)
        self.reel.polled.connect(opened.poll)
        self.follow(opened)

    def _show_state(self, *_: object) -> None:
        watched = self.watched
        self.reel.is_live = bool(watched and watched.is_busy)
        self.start.setEnabled(not (self._runs.starting or self._runs.own))
        if watched is None:
            self.notice.say(_HINT)
        elif watched.is_busy:
            self.notice.say(words.activity(watched.status))
        elif watched.has_gone_wrong:
            self.notice.say(watched.status.activity)
        else:
            self.notice.say(f"This run has no snapshots of a bridge.\n\n{_HINT}")

    def _load(self) -> None:
        film, [canvas] = self.reel.film, self.figure.canvases
        self._stage.setVisible(film is not None)
        self.notice.setVisible(film is None)
        for own in (self.slider, self.play_action):
            own.setEnabled(film is not None)
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(self.reel.end * NOTCHES)
        if film:
            canvas.name_axes(
                f"Arrows from the bridge's outputs to their {html.escape(film.cast.names[1])} references", ""
            )
            # All moments share one frame, so that only what learns is seen to move.
            home = frame(np.concatenate([own.planes().reshape(-1, 2) for own in film.snapshots]))
            canvas.set_home(home, is_shown=canvas.points is None or np.allclose(canvas.view, canvas.home))
        else:
            canvas.overlay.hovered = canvas.overlay.selected = None
            canvas.show_points(None, None, None, None)
        self._show_state()
        self._draw()

    def _draw(self) -> None:
        reel = self.reel
        self.play_action.setText("Pause" if reel.is_playing else "Play")
        self.play_action.setToolTip(self.play_action.text())
        self._theme.give_icon(self.play_action, self.play_action.text().lower())
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(reel.place * NOTCHES))
        if film := reel.film:
            snapshot, (outputs, references) = film.snapshots[round(reel.place)], film.between(reel.place)
            colouring = snapshot.colouring()
            self.figure.canvases[0].show_points(references, outputs, colouring, None)
            self.figure.legend.show_colouring(colouring)
            self.figure.show_quality(snapshot.quality)
            self.progress.show_step(snapshot.step)
            self.figure.entitle(f"Step {snapshot.step:,} · {snapshot.phase}")

    def _describe(self, row: int) -> list[str]:
        film = self.reel.film
        return [film.cast.sources[row], film.cast.references[row]] if film else []

    def _hover(self, row: int | None) -> None:
        self.figure.canvases[0].overlay.hovered = row
        self.figure.canvases[0].redraw()

    def _select(self, row: int | None) -> None:
        self.figure.canvases[0].overlay.selected = row
        self.figure.canvases[0].redraw()
