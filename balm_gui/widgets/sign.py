"""An icon and a word, which say together what colour alone must not."""

from typing import NamedTuple

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from balm_gui.theme import Theme

ICON, GAP = 18, 5  # pixels


class Look(NamedTuple):
    text: str
    icon: str
    color: str  # a field of `Colors`


class Sign(QWidget):
    def __init__(self, theme: Theme, look: Look | None = None) -> None:
        super().__init__()
        self._theme, self.look = theme, look

    def show_look(self, look: Look) -> None:
        self.look = look
        self.setAccessibleName(look.text)
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        size = QFontMetrics(self._bold()).size(0, self.look.text if self.look else "")
        return QSize(ICON + GAP + size.width() + 2, max(ICON, size.height()))

    def minimumSizeHint(self) -> QSize:
        return QSize(ICON, self.sizeHint().height())

    def paintEvent(self, _: QPaintEvent) -> None:
        if self.look is None:
            return
        text, icon, color = self.look
        room = self.rect().adjusted(ICON + GAP, 0, 0, 0)
        with QPainter(self) as painter:
            self._theme.icon(icon, color).paint(painter, QRect(0, 0, ICON, self.height()))
            painter.setFont(self._bold())
            painter.setPen(self._theme.color(color))
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width())
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)

    def _bold(self) -> QFont:
        font = QFont(self.font())
        font.setWeight(QFont.Weight.DemiBold)
        return font
