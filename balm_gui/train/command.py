"""The command that does the same as the window, ready to copy."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from balm_gui.theme import Theme
from balm_gui.widgets.basics import Line, action, button, row, tooltip
from trainers.options import command_line
from trainers.settings import AnySettings


class Command(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.line = Line(role="code")
        self.line.setAccessibleName("Equivalent command")
        self.copy_action = action(self, "Copy the command", self._copy)
        theme.give_icon(self.copy_action, "copy")
        layout = row(self.line, button(self.copy_action, with_text=False))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def show_settings(self, settings: AnySettings | None) -> None:
        self.line.setText(command_line(settings) if settings else "")
        self.line.setToolTip(tooltip("The same run, from a terminal:", self.line.text()))
        self.setVisible(settings is not None)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.line.text())
