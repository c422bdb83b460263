"""One direction's corrections as the window knows them, saved without making it wait."""

from concurrent.futures import Future, ThreadPoolExecutor

from PySide6.QtCore import QObject, QTimer, Signal

from balm_core.corrections import Changes, Contents, Correction, CorrectionFile, tidy
from balm_core.errors import BalmError

PAUSE = 800  # milliseconds without a change before the file is written
POLL = 15


class Book(QObject):
    """A change shows in `pairs` at once, and is remembered until the file has it.

    The file is written by a thread, because the disk or another window's lock may take their time. The
    model's process would not do: it may be busy for long, and closing the window kills it.
    """

    changed = Signal()
    saved = Signal()
    synced = Signal()  # the thread has ended, well or not
    troubled = Signal()  # `error` or `damage` has news

    def __init__(self, source: str, target: str, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.file = CorrectionFile(source, target)
        self.pairs: dict[str, Correction] = {}
        self.error = self.damage = ""
        self._unsaved: dict[str, Correction | None] = {}
        self._sent: Changes = {}
        self._work: Future[Contents] | None = None
        self._pause = QTimer(self, singleShot=True, interval=PAUSE)
        self._pause.timeout.connect(self.sync)
        self._poll = QTimer(self, interval=POLL)
        self._poll.timeout.connect(self._look)

    @property
    def unsaved(self) -> int:
        return len(self._unsaved)

    def get(self, source: str) -> Correction | None:
        return self.pairs.get(tidy(source))

    def put(self, source: str, pair: Correction | None) -> None:
        if pair != self.get(source):
            self.update({tidy(source): pair})

    def update(self, changes: Changes) -> None:
        self._unsaved.update(changes)
        self._apply(changes)
        self._pause.start()

    def sync(self) -> None:
        """Begin to write what is unsaved, and to read what other windows have saved."""
        if self._work:
            self._pause.start()
            return
        self._pause.stop()
        self._sent = dict(self._unsaved)
        thread = ThreadPoolExecutor(1, "corrections")
        self._work = thread.submit(self.file.update, self._sent)
        thread.shutdown(wait=False)
        self._poll.start()

    def flush(self) -> bool:
        """Wait until the file has every change, and say whether it does."""
        self._finish()
        if self._unsaved:
            self.sync()
            self._finish()
        self._pause.stop()
        return not self._unsaved

    def _apply(self, changes: Changes) -> None:
        for source, pair in changes.items():
            if pair:
                self.pairs[source] = pair
            else:
                self.pairs.pop(source, None)
        self.changed.emit()

    def _look(self) -> None:
        if self._work and self._work.done():
            self._finish()

    def _finish(self) -> None:
        work, self._work = self._work, None
        self._poll.stop()
        if work is None:
            return
        known = self.error, self.damage
        try:
            self.pairs, self.damage = work.result()
        except BalmError as error:
            self.error = str(error)
        else:
            self.error = ""
            for source, pair in self._sent.items():
                if self._unsaved[source] == pair:
                    del self._unsaved[source]
            self._apply(self._unsaved)
            if self._sent:
                self.saved.emit()
        if known != (self.error, self.damage) or (self.error and self._sent):
            self.troubled.emit()
        self.synced.emit()
