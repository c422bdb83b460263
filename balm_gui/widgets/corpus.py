"""Choosing a corpus: by dropping its files, from a file dialog, or by name."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from balm_core.corpora.public import NAMES
from balm_core.errors import BalmError
from balm_core.samples import SAMPLES
from balm_gui.state import State
from balm_gui.widgets.basics import MenuPicker, tooltip


class FileDrop(QWidget):
    """A widget on which files can be dropped."""

    def __init__(self) -> None:
        super().__init__(acceptDrops=True)

    def take_files(self, *names: str) -> None:
        raise NotImplementedError

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_local_files(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.take_files(*_local_files(event))


def _local_files(event: QDropEvent) -> list[str]:
    return [str(Path(url.toLocalFile())) for url in event.mimeData().urls() if url.isLocalFile()]


def ask_files(parent: QWidget, title: str, state: State, setting: str) -> list[str]:
    """`setting` remembers the folder."""
    names, _ = QFileDialog.getOpenFileNames(parent, title, state.text(setting))
    if names:
        state.settings.setValue(setting, str(Path(names[0]).parent))
    return names


def spare(corpus: Sequence[str], export: Path) -> None:
    """Refuse to export over one of the corpus's own files."""
    if any(Path(name).resolve() == export.resolve() for name in corpus):
        raise BalmError(f"Exporting to {export} would overwrite the corpus; choose another name.")


class CorpusPicker(MenuPicker):
    def __init__(
        self, state: State, setting: str, chosen: Callable[..., None], unfit: Collection[str] = ()
    ) -> None:
        """`chosen` is called with the names. `unfit` are the named corpora that are not offered."""
        super().__init__("Corpus", self._offer)
        self._state, self._setting, self._chosen, self._unfit = state, setting, chosen, unfit

    def show_names(self, names: Sequence[str]) -> None:
        self.set_label("Corpus: " + ", ".join(Path(name).name for name in names[:20]))
        self.setToolTip(tooltip(*names[:20]))

    def _offer(self, menu: QMenu) -> None:
        menu.addAction("Open files…", self._browse)
        menu.addActions(self.actions())
        menu.addSeparator()
        for name, about in {SAMPLES: "Sentences that ship with BALM", **NAMES}.items():
            if name not in self._unfit:
                menu.addAction(f"{name}\t{about}", partial(self._chosen, name))

    def _browse(self) -> None:
        if names := ask_files(self, "Open a corpus, or two aligned files", self._state, self._setting):
            self._chosen(*names)
