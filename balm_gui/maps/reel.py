"""A run's snapshots as they arrive, and the place among them that is on show. No widgets."""

import time
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from balm_core.maps.snapshots import SNAPSHOTS, Film, read_film

POLL = 200  # milliseconds between looks at the file
FRAME = 33
PACE = 3.5  # snapshots a second, or more if playing would take longer than LONGEST_PLAY
LONGEST_PLAY = 20  # seconds


class Reel(QObject):
    polled = Signal()
    loaded = Signal()  # `film` has changed
    moved = Signal()  # `place` or `is_playing` has

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.folder: Path | None = None
        self.film: Film | None = None
        self.place = 0.0
        self.is_live = False  # More may come, so playing waits at the end.
        self.is_playing = False
        self._stamp: object = None
        self._ticked = 0.0
        self._polling, self._playing = QTimer(self, interval=POLL), QTimer(self, interval=FRAME)
        self._polling.timeout.connect(self._poll)
        self._polling.timeout.connect(self.polled)
        self._playing.timeout.connect(self._tick)

    @property
    def end(self) -> int:
        return len(self.film.snapshots) - 1 if self.film else 0

    def open(self, folder: Path | None) -> None:
        """From the beginning, so that even a run that has been going for a while is seen to learn."""
        self.folder, self.film, self.place, self._stamp = folder, None, 0.0, None
        self.loaded.emit()
        self._poll()
        self.play(True)

    def watch(self, is_on: bool) -> None:
        """Out of sight, nothing is read and nothing plays."""
        self._ticked = time.monotonic()
        for timer in (self._polling, self._playing):
            timer.start() if is_on else timer.stop()

    def play(self, is_on: bool) -> None:
        if is_on and self.place == self.end and not self.is_live:
            self.place = 0.0
        self.is_playing = is_on
        self.moved.emit()

    def seek(self, place: float) -> None:
        """At the end of a run that is training, it follows again."""
        self.place = min(max(0.0, place), self.end)
        self.is_playing = self.is_live and self.place == self.end
        self.moved.emit()

    def _poll(self) -> None:
        try:
            status = (self.folder / SNAPSHOTS).stat() if self.folder else None
        except OSError:
            status = None
        if (stamp := status and (status.st_size, status.st_mtime_ns)) != self._stamp:
            self._stamp, self.film = stamp, read_film(self.folder) if self.folder else None
            self.place = min(self.place, self.end)
            self.loaded.emit()

    def _tick(self) -> None:
        last, self._ticked = self._ticked, time.monotonic()
        if self.is_playing and self.place < self.end:
            self.place = min(
                self.end, self.place + (self._ticked - last) * max(PACE, self.end / LONGEST_PLAY)
            )
            self.moved.emit()
        elif self.is_playing and not self.is_live:
            self._poll()  # A run's last snapshot may be younger than the last look.
            if self.place == self.end:
                self.play(False)
