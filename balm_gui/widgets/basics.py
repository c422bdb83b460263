"""Small builders. Text that passes through them is shown as text, never as markup."""

import html
from collections.abc import Callable, Mapping
from typing import TypeVar

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QMenu,
    QSizePolicy,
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
    """One line of text that takes the room it is given, and ends in an ellipsis if that is too little."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, _: QPaintEvent) -> None:
        room = self.rect().adjusted(4, 0, -12, 0)
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, room.width())
        with QPainter(self) as painter:
            painter.setPen(self.palette().placeholderText().color())
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)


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
