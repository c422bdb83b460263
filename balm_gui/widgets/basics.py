"""Small builders. Text that passes through them is shown as text, never as markup."""

import html
from collections.abc import Callable, Mapping
from typing import TypeVar

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QMenu,
    QScrollBar,
    QSizePolicy,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

Value = TypeVar("Value")


def label(text: str = "", role: str = "") -> QLabel:
    """`role` selects a rule of the style sheet."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText)
    widget.setProperty("role", role)
    return widget


def paragraph(text: str = "", role: str = "") -> QLabel:
    """A label that wraps, and whose text can be copied."""
    widget = label(text, role)
    widget.setWordWrap(True)
    widget.setMinimumWidth(1)  # A long path must not widen the window.
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def set_role(widget: QWidget, role: str) -> None:
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def tooltip(*lines: str) -> str:
    return "<qt>" + "<br>".join(map(html.escape, lines)) + "</qt>"


def action(
    parent: QObject,
    text: str,
    slot: Callable[[], object],
    keys: str | QKeySequence.StandardKey = "",
    short: str = "",
) -> QAction:
    """`short` is the text on a button, where the menu's would be too long."""
    made = QAction(text, parent)
    made.setShortcut(QKeySequence(keys))
    shortcut = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip(made.toolTip().rstrip("…") + (f" ({shortcut})" if shortcut else ""))
    made.setIconText(short)
    made.triggered.connect(lambda: slot())
    return made


def button(own: QAction, with_text: bool = True, role: str = "") -> QToolButton:
    widget = QToolButton()
    widget.setDefaultAction(own)
    widget.setIconSize(QSize(18, 18))
    widget.setProperty("role", role)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setAccessibleName(own.toolTip())
    if with_text:
        widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return widget


def menu_button(text: str, menu: QMenu) -> QToolButton:
    widget = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    widget.setText(text)
    widget.setProperty("role", "menu")
    widget.setMenu(menu)
    return widget


def slider(name: str, maximum: int) -> QSlider:
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setAccessibleName(name)
    widget.setMaximum(maximum)
    widget.setFixedWidth(120)
    return widget


def blank_when_idle(bar: QScrollBar) -> None:
    """For a bar that always has its place: it shows no handle while there is nothing to scroll."""
    bar.rangeChanged.connect(lambda _, maximum: bar.setEnabled(maximum > 0))
    bar.setEnabled(bar.maximum() > 0)


def add_choices(
    menu: QMenu, choices: Mapping[str, Value], current: Value, chosen: Callable[[Value], None]
) -> None:
    """Menu entries of which exactly one is ticked."""
    group = QActionGroup(menu)
    for text, value in choices.items():
        entry = QAction(text, group, checkable=True, checked=value == current)
        entry.triggered.connect(lambda _=False, value=value: chosen(value))
        menu.addAction(entry)


def row(*widgets: QWidget | None) -> QHBoxLayout:
    """Widgets side by side; None is the space that stretches."""
    layout = QHBoxLayout()
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        else:
            layout.addWidget(widget)
    return layout


class Line(QLabel):
    """One line of text that takes the room it is given, with an ellipsis if that is too little."""

    def __init__(
        self, text: str = "", role: str = "muted", cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight
    ) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self._cut = cut
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, _: QPaintEvent) -> None:
        room = self.rect().adjusted(4, 0, -4, 0)
        text = self.fontMetrics().elidedText(self.text(), self._cut, room.width())
        with QPainter(self) as painter:
            painter.setPen(self.palette().windowText().color())
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)


class Choices(QComboBox):
    """A long entry does not widen it, and scrolling past it does not change it."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(12)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Card(QFrame):
    """A titled box, with buttons on the right of its title."""

    def __init__(self, title: str, body: QWidget, *buttons: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title = label(title, "title")
        self.title.setIndent(4)
        self.title.setMinimumSize(40, 28)  # A longer title must not move a splitter.
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 8, 8, 10)
        layout.setSpacing(2)
        layout.addLayout(row(self.title, None, *buttons))
        layout.addWidget(body, 1)
