"""Asking for an encoder by name or folder."""

from contextlib import suppress

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from balm_core.errors import BalmError
from balm_core.evaluation.records import STARTER
from balm_core.geometry.lineage import languages_of
from balm_gui.geometry.calls import Entry
from balm_gui.widgets.basics import paragraph, row

_ABOUT = (
    "A BERT-like or a translation model from Hugging Face, a BALM model or a hybrid. A name is downloaded "
    "unless it is here already. Your sentences stay on this computer."
)


class AddDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add an encoder")
        self.setMinimumWidth(480)
        self.name = QLineEdit(placeholderText="Such as bert-base-multilingual-cased")
        self.name.setAccessibleName("Name or folder")
        self.language = QComboBox(editable=True)
        browse = QPushButton("Choose…", autoDefault=False)
        browse.clicked.connect(self._browse)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        self._add = buttons.addButton("Add", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QFormLayout(self)
        layout.addRow(paragraph(_ABOUT, "muted"))
        layout.addRow("Name or folder", row(self.name, browse))
        layout.addRow("&Language of the text", self.language)
        layout.addRow(buttons)
        self._offered: list[str] = []
        self.name.textChanged.connect(self._offer_languages)
        self.language.editTextChanged.connect(self._check)
        self._offer_languages()

    def ask(self) -> Entry | None:
        accepted = self.exec()
        self.deleteLater()
        return self._entry() if accepted else None

    def _entry(self) -> Entry:
        return Entry(self.name.text().strip(), self.language.currentText().strip().lower())

    def _offer_languages(self) -> None:
        codes = languages_of(STARTER)
        with suppress(BalmError):  # Measuring it will say what is wrong.
            codes = languages_of(self._entry().name) or codes
        if codes != self._offered:
            self._offered = codes
            self.language.clear()
            self.language.addItems(codes[::-1])
        self._check()

    def _check(self) -> None:
        self._add.setEnabled(bool(self._entry().name and self._entry().language))

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open an encoder's folder"):
            self.name.setText(folder)
