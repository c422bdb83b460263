"""The settings that few evaluations need."""

from typing import Any

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from balm_core.corpora.corpus import Reading
from balm_core.limits import WIDEST_BEAM
from balm_gui.evaluate.calls import Request
from balm_gui.widgets.basics import row


class Options(QDialog):
    def __init__(self, parent: QWidget, request: Request) -> None:
        super().__init__(parent)
        self.setWindowTitle("Evaluation options")
        self.setMinimumWidth(480)
        reading = request.reading
        self.beam = QSpinBox(minimum=1, maximum=WIDEST_BEAM, value=request.beam)
        self.encoding = QLineEdit(reading.encoding, placeholderText="utf-8")
        self.columns = QLineEdit(reading.columns, placeholderText="Detected; or source, target, such as 2,1")
        self.folder = QLineEdit(reading.data_folder, placeholderText="Named corpora are downloaded")
        self.folder.setAccessibleName("Data folder")
        browse = QPushButton("Choose…", autoDefault=False)
        browse.clicked.connect(self._browse)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel, self
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QFormLayout(self)
        layout.addRow("&Columns", self.columns)
        layout.addRow("&Encoding", self.encoding)
        layout.addRow("Data folder", row(self.folder, browse))
        layout.addRow("&Beam", self.beam)
        layout.addRow(buttons)

    def ask(self) -> dict[str, Any]:
        """Fields of a request; none if the user cancels."""
        accepted = self.exec()
        self.deleteLater()
        encoding, columns, folder = (own.text().strip() for own in (self.encoding, self.columns, self.folder))
        reading = Reading(encoding or "utf-8", columns, folder)
        return {"beam": self.beam.value(), "reading": reading} if accepted else {}

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Where the named corpora lie"):
            self.folder.setText(folder)
