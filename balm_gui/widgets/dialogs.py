"""Questions that must be answered before anything else happens."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMessageBox, QWidget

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


def ask_encoding(parent: QWidget) -> str | None:
    name, accepted = QInputDialog.getItem(
        parent, "Choose the encoding", "The file was saved as:", list(_ENCODINGS)
    )
    return _ENCODINGS.get(name, name) if accepted else None
