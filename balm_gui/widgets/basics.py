"""Small builders. Text that passes through them is shown as text, never as markup."""

import html
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QScrollBar,
    QSizePolicy,
    QSlider,
    QStyle,
    QStyleOptionComboBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)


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


def literal(text: str) -> str:
    """On a button or in a menu, a single ampersand marks a shortcut."""
    return text.replace("&", "&&")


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


def add_choices[Value](
    menu: QMenu, choices: Mapping[str, Value], current: Value, chosen: Callable[[Value], None]
) -> None:
    """Menu entries of which exactly one is ticked."""
    group = QActionGroup(menu)
    for text, value in choices.items():
        entry = group.addAction(QAction(text, menu, checkable=True, checked=value == current))
        entry.triggered.connect(lambda _=False, value=value: chosen(value))
        entry.destroyed.connect(group.deleteLater)  # Clearing a menu deletes its entries alone.
        menu.addAction(entry)


def example_button(text: str, chosen: Callable[[], object]) -> QPushButton:
    example = QPushButton(literal(text))
    example.setProperty("role", "example")
    example.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    example.setCursor(Qt.CursorShape.PointingHandCursor)
    example.clicked.connect(lambda: chosen())
    return example


def raw_text(editor: QPlainTextEdit) -> str:
    """Not toPlainText, which turns no-break spaces into plain ones."""
    return editor.document().toRawText().replace("\u2029", "\n")


def row(*widgets: QWidget | None) -> QHBoxLayout:
    """Widgets side by side; None is the space that stretches."""
    return _filled(QHBoxLayout(), widgets)


def column(*widgets: QWidget | None, spacing: int = 0) -> QVBoxLayout:
    """Like `row`, from top to bottom and without margins."""
    layout = QVBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    return _filled(layout, widgets)


def _filled[Box: (QHBoxLayout, QVBoxLayout)](layout: Box, widgets: tuple[QWidget | None, ...]) -> Box:
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        else:
            layout.addWidget(widget)
    return layout


def order_tabs(root: QWidget) -> None:
    """Make Tab follow the layouts. Left alone, it takes widgets in the order in which they were made."""
    for first, second in pairwise(_tab_stops(root)):
        QWidget.setTabOrder(first, second)


def _tab_stops(own: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(own, QLayout):
        for item in filter(None, map(own.itemAt, range(own.count()))):
            yield from _tab_stops(item.widget() or item.layout())
    elif isinstance(own, QScrollArea):
        yield from _tab_stops(own.widget())
    elif own and own.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield own
    elif own:
        yield from _tab_stops(own.layout())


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

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        """Left alone, Qt cuts the text off in the middle of a letter."""
        super().initStyleOption(option)
        field = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, self
        room = self.style().subControlRect(*field).width()
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideRight, room
        )

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class MenuPicker(QPushButton):
    """Shows what is chosen, and has `fill` make its menu each time that opens."""

    WIDEST = 24  # characters

    def __init__(self, name: str, fill: Callable[[QMenu], None]) -> None:
        super().__init__()
        self.setAccessibleDescription(name)
        self.setProperty("role", "menu")
        menu = QMenu(self)
        menu.aboutToShow.connect(menu.clear)
        menu.aboutToShow.connect(partial(fill, menu))
        self.setMenu(menu)
        self.setMinimumWidth(100)

    def set_label(self, text: str) -> None:
        self.setText(literal(text if len(text) <= self.WIDEST else f"{text[: self.WIDEST - 9]}…{text[-8:]}"))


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
