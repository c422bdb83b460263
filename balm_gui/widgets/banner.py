"""Where the window says what went wrong, without blocking."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QFrame, QPushButton

from balm_gui.theme import Theme
from balm_gui.widgets.basics import action, button, paragraph, row


class Remedy(NamedTuple):
    """A button beside a message."""

    text: str
    apply: Callable[[], object]


class Banner(QFrame):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self._remedy: Remedy | None = None
        self.message = paragraph()
        self.remedy = QPushButton()
        self.remedy.clicked.connect(self._apply_remedy)
        dismiss = action(self, "Dismiss", self.hide)
        theme.give_icon(dismiss, "close")
        layout = row(self.message, self.remedy, button(dismiss, with_text=False))
        layout.setStretch(0, 1)
        layout.setContentsMargins(14, 6, 6, 6)
        self.setLayout(layout)
        self.hide()

    def say(self, message: str, remedy: Remedy | None = None) -> None:
        self._remedy = remedy
        self.message.setText(message)
        self.remedy.setText(remedy.text if remedy else "")
        self.remedy.setVisible(remedy is not None)
        self.show()

    def withdraw(self, apply: Callable[[], object]) -> None:
        """Take back the message whose remedy is this, if it is the one on show."""
        if self._remedy and self._remedy.apply == apply:
            self.hide()

    def _apply_remedy(self) -> None:
        self.hide()
        if self._remedy:
            self._remedy.apply()
