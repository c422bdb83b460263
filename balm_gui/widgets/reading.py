"""Asking how a corpus is to be read."""

from collections.abc import Callable

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from balm_core.corpora.corpus import Reading
from balm_core.errors import BalmError
from balm_gui.widgets.banner import Remedy
from balm_gui.widgets.basics import row
from balm_gui.widgets.dialogs import encoding_remedy


def remedy_for(
    error: BalmError,
    parent: QWidget,
    use_encoding: Callable[[str], object],
    ask_reading: Callable[[], object],
) -> Remedy | None:
    """What may put it right, if a corpus was read in the wrong way."""
    if "--columns" in str(error) or "data folder" in str(error).replace("-", " "):
        return Remedy("How to read it…", ask_reading)
    return encoding_remedy(error, parent, use_encoding)


def for_another_corpus(reading: Reading) -> Reading:
    """The last corpus's encoding and columns say nothing about the next."""
    return Reading(data_folder=reading.data_folder)


class ReadingDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, reading: Reading, columns_hint: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(480)
        self.encoding = QLineEdit(reading.encoding, placeholderText="utf-8")
        self.columns = QLineEdit(reading.columns, placeholderText=f"Detected; or {columns_hint}")
        self.folder = QLineEdit(reading.data_folder, placeholderText="Named corpora are downloaded")
        self.folder.setAccessibleName("Data folder")
        self.browse = QPushButton("Choose…", autoDefault=False)
        self.browse.clicked.connect(self._browse)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel, self
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.rows = QFormLayout(self)
        self.rows.addRow("&Columns", self.columns)
        self.rows.addRow("&Encoding", self.encoding)
        self.rows.addRow("Data folder", row(self.folder, self.browse))
        self.rows.addRow(buttons)

    def ask_reading(self) -> Reading | None:
        accepted = self.exec()
        self.deleteLater()
        encoding, columns, folder = (own.text().strip() for own in (self.encoding, self.columns, self.folder))
        return Reading(encoding or "utf-8", columns, folder) if accepted else None

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Where the named corpora lie"):
            self.folder.setText(folder)
