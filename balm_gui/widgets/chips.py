"""Words as small boxes that flow like text. One widget paints them all, so hundreds cost little."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QFont,
    QFontMetrics,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from balm_gui.theme import Theme
from balm_gui.widgets.basics import tooltip

PADDING, GAP, WIDEST = 6, 6, 220  # pixels


class Chip(NamedTuple):
    text: str
    caption: str = ""  # below the text, and smaller
    tip: str = ""
    tint: str = "doubt"  # a field of `Colors`
    strength: float = 0  # of the tint, 0 to 1
    joined: bool = False  # it belongs to the same word as the chip before it


class Chips(QWidget):
    """With a name, it takes the keyboard: arrows move, and Enter or Space is a click."""

    moved = Signal(int)
    clicked = Signal(int)

    def __init__(self, theme: Theme, name: str = "", keeps_choice: bool = True) -> None:
        super().__init__()
        self._theme, self._is_active, self._keeps_choice = theme, bool(name), keeps_choice
        self.chips: Sequence[Chip] = ()
        self.current = 0
        self._sizes: list[QSize] = []
        self._heights: dict[int, int] = {}  # by width, since layouts ask again and again
        self._small = QFont(self.font())
        self._small.setPointSizeF(self.fontInfo().pointSizeF() * 0.85)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        if name:
            self.setAccessibleName(name)
            self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_chips(self, chips: Sequence[Chip]) -> None:
        large, small = self.fontMetrics(), QFontMetrics(self._small)
        height = large.height() + small.height() * any(chip.caption for chip in chips) + PADDING
        widths = (max(large.horizontalAdvance(c.text), small.horizontalAdvance(c.caption)) for c in chips)
        self._sizes = [QSize(min(width, WIDEST) + 2 * PADDING + 2, height) for width in widths]
        self.chips, self.current, self._heights = chips, 0, {}
        self.updateGeometry()
        self.update()

    def move_to(self, index: int) -> None:
        if 0 <= index < len(self.chips):
            self.current = index
            self.setAccessibleDescription(" ".join(self.chips[index][:2]))
            self.update()
            self.moved.emit(index)

    def boxes(self, width: int) -> list[QRect]:
        boxes, x, y = [], 0, 0
        for chip, size in zip(self.chips, self._sizes, strict=True):
            x += (1 if chip.joined else GAP) * (x > 0)
            if x and x + size.width() > width:
                x, y = 0, y + size.height() + GAP
            boxes.append(QRect(QPoint(x, y), size))
            x += size.width()
        return boxes

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            self._heights[width] = self.boxes(width)[-1].bottom() + 1 if self.chips else 0
        return self._heights[width]

    def sizeHint(self) -> QSize:
        return self._sizes[0] if self._sizes else QSize(0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, box in enumerate(self.boxes(self.width())):
                if box.intersects(event.rect()):
                    self._paint(painter, index, box)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event.position().toPoint())
        if self._is_active and index is not None and event.button() == Qt.MouseButton.LeftButton:
            self.move_to(index)
            self.clicked.emit(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        places = {
            key.Key_Left: self.current - 1,
            key.Key_Right: self.current + 1,
            key.Key_Home: 0,
            key.Key_End: len(self.chips) - 1,
        }
        if event.key() in places:
            self.move_to(places[key(event.key())])
        elif event.key() in (key.Key_Return, key.Key_Enter, key.Key_Space) and self.chips:
            self.clicked.emit(self.current)
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            index = self._index_at(event.pos())
            tip = "" if index is None else self.chips[index].tip
            QToolTip.showText(event.globalPos(), tip and tooltip(tip), self)
            return True
        return super().event(event)

    def _index_at(self, point: QPoint) -> int | None:
        return next((n for n, box in enumerate(self.boxes(self.width())) if box.contains(point)), None)

    def _paint(self, painter: QPainter, index: int, box: QRect) -> None:
        chip, color = self.chips[index], self._theme.color
        fill = color(chip.tint if chip.strength else "window")
        if chip.strength:
            fill.setAlphaF(0.1 + 0.4 * chip.strength)
        pen = QPen(color("border" if self._keeps_choice else "accent"))
        if self._is_active and index == self.current and (self._keeps_choice or self.hasFocus()):
            pen = QPen(color("text" if self.hasFocus() else "accent"), 2)
        inset = pen.widthF() / 2
        painter.setPen(pen)
        painter.setBrush(fill)
        painter.drawRoundedRect(QRectF(box).adjusted(inset, inset, -inset, -inset), 5, 5)
        room = box.adjusted(PADDING, PADDING // 2, -PADDING, -PADDING // 2)
        for text, font, ink, edge in (
            (chip.text, self.font(), "text", Qt.AlignmentFlag.AlignTop),
            (chip.caption, self._small, "text" if chip.strength else "muted", Qt.AlignmentFlag.AlignBottom),
        ):
            painter.setFont(font)
            painter.setPen(color(ink))
            shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width())
            painter.drawText(room, edge | Qt.AlignmentFlag.AlignHCenter, shown)
