"""Questions that must be answered before anything else happens, and the system's own dialogs."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from balm_core.errors import BalmError
from balm_core.text.files import EncodingError
from balm_gui.widgets.banner import Remedy

_ENCODINGS = {
    "Western European, Windows (cp1252)": "cp1252",
    "Western European, ISO (iso-8859-15)": "iso-8859-15",
    "Western European, old Mac (mac-roman)": "mac-roman",
    "Central European, Windows (cp1250)": "cp1250",
    "UTF-16 without a byte-order mark": "utf-16-le",
}


class Question(QMessageBox):
    """One button that goes ahead, and Cancel, which is what Enter and Esc press."""

    def __init__(self, parent: QWidget, text: str, yes: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("BALM")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self._yes = self.addButton(yes, QMessageBox.ButtonRole.AcceptRole)
        self.setDefaultButton(self.addButton(QMessageBox.StandardButton.Cancel))

    def ask(self) -> bool:
        self.exec()
        self.deleteLater()
        return self.clickedButton() is self._yes


def ask_path(parent: QWidget, title: str, suggestion: Path, formats: Mapping[str, str]) -> Path | None:
    """Where to save. `formats` gives each filter's suffix, which is added to a name that has none of them."""
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(suggestion), ";;".join(formats))
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() not in formats.values():
        path = path.with_name(path.name + formats.get(chosen, next(iter(formats.values()))))
        # The dialog has not asked about this name.
        if path.exists() and not Question(parent, f"{path.name} exists already.", "Replace").ask():
            return None
    return path


def show_folder(folder: Path) -> None:
    """In the system's file manager."""
    QDesktopServices.openUrl(QUrl.fromLocalFile(folder))


def encoding_remedy(error: BalmError, parent: QWidget, use: Callable[[str], object]) -> Remedy | None:
    """The offer to choose another encoding, if that was the cause."""

    def ask() -> None:
        name, accepted = QInputDialog.getItem(
            parent, "Choose the encoding", "The file was saved as:", list(_ENCODINGS)
        )
        if accepted and name:
            use(_ENCODINGS.get(name, name))

    return Remedy("Choose the encoding…", ask) if isinstance(error, EncodingError) else None
