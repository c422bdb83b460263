"""Opening a text file and saving its translation."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from balm_core.errors import BalmError
from balm_core.text.files import read_text, write_text
from balm_gui.state import State
from balm_gui.widgets.banner import Banner
from balm_gui.widgets.dialogs import encoding_remedy
from balm_gui.worker import Job

_FILTERS = "Text files (*.txt *.text *.md *.TXT);;All files (*)"


class Files(QObject):
    opened = Signal(str)  # the text
    saved = Signal(str)  # the file's name

    def __init__(self, state: State, banner: Banner, parent: QWidget) -> None:
        super().__init__(parent)
        self.path: Path | None = None
        self._state, self._banner, self._widget = state, banner, parent
        self._job: Job | None = None

    def ask_open(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self._widget, "Open a text file", self._state.text("files/folder"), _FILTERS
        )
        if name:
            self.open(Path(name))

    def open(self, path: Path, encoding: str = "utf-8") -> None:
        def done(text: str) -> None:
            self.path = path
            self._state.settings.setValue("files/folder", str(path.parent))
            if self._state.model:  # Without one, the banner says why.
                self._banner.hide()
            self.opened.emit(text)

        def failed(error: BalmError) -> None:
            self._banner.say(str(error), encoding_remedy(error, self._widget, partial(self.open, path)))

        if self._job:
            self._job.cancel()
        self._job = self._state.worker.submit(read_text, path, encoding, done=done, failed=failed)

    def ask_save(self, text: str, language: str) -> None:
        stem = self.path.stem if self.path else "translation"
        suggestion = Path(self._state.text("files/folder")) / f"{stem}.{language}.txt"
        name, _ = QFileDialog.getSaveFileName(self._widget, "Save the translation", str(suggestion), _FILTERS)
        if not name:
            return
        try:  # Not left to the worker, which closing the window would stop before it had saved.
            write_text(Path(name), text)
        except BalmError as error:
            self._banner.say(str(error))
        else:
            self.saved.emit(Path(name).name)
