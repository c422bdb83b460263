"""The settings that few evaluations need."""

from typing import Any

from PySide6.QtWidgets import QSpinBox, QWidget

from balm_core.limits import WIDEST_BEAM
from balm_gui.evaluate.calls import Request
from balm_gui.widgets.reading import ReadingDialog


class Options(ReadingDialog):
    def __init__(self, parent: QWidget, request: Request) -> None:
        super().__init__(parent, "Evaluation options", request.reading, "source, target, such as 2,1")
        self.beam = QSpinBox(minimum=1, maximum=WIDEST_BEAM, value=request.beam)
        self.rows.insertRow(self.rows.rowCount() - 1, "&Beam", self.beam)
        QWidget.setTabOrder(self.browse, self.beam)

    def ask(self) -> dict[str, Any]:
        """Fields of a request; none if the user cancels."""
        reading = self.ask_reading()
        return {"beam": self.beam.value(), "reading": reading} if reading else {}
