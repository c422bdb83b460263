"""What stands in a map's place while there is none."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from balm_gui.widgets.banner import Remedy
from balm_gui.widgets.basics import column, paragraph, row


class Notice(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._remedy: Callable[[], object] = self.hide
        self.message, self.remedy = paragraph(role="muted"), QPushButton()
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.remedy.clicked.connect(lambda: self._remedy())
        layout = column(None, self.message, None, spacing=12)
        layout.insertLayout(2, row(None, self.remedy, None))
        layout.setContentsMargins(60, 0, 60, 0)
        self.setLayout(layout)

    def say(self, message: str, remedy: Remedy | None = None) -> None:
        self.message.setText(message)
        self.remedy.setVisible(remedy is not None)
        if remedy:
            self.remedy.setText(remedy.text)
            self._remedy = remedy.apply
