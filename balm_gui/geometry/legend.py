"""Which line and symbol stand for which encoder."""

import math
from collections.abc import Sequence

from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QLineF, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QIcon, QPainter, QPaintEvent, QPen, QPixmap, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from balm_gui.theme import Theme
from balm_gui.widgets.plots import Style

SWATCH = QSize(30, 14)
SYMBOL = 9  # pixels
SPACE = 8


def paint_swatch(painter: QPainter, centre: QPointF, style: Style, has_line: bool = True) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(centre)
    if has_line:
        pen = style.pen()
        pen.setCosmetic(False)
        painter.setPen(pen)
        painter.drawLine(QLineF(-SWATCH.width() / 2, 0, SWATCH.width() / 2, 0))
    drawSymbol(painter, style.symbol, SYMBOL, QPen(Qt.PenStyle.NoPen), QBrush(QColor(style.color)))
    painter.restore()


def swatch(style: Style) -> QIcon:
    pixmap = QPixmap(SWATCH * 2)
    pixmap.setDevicePixelRatio(2)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        paint_swatch(painter, QPointF(SWATCH.width() / 2, SWATCH.height() / 2), style)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


class Legend(QWidget):
    """As many columns as fit. It is painted, because pyqtgraph's would take a name for markup."""

    def __init__(self, theme: Theme, has_lines: bool) -> None:
        super().__init__()
        self._theme, self._has_lines = theme, has_lines
        self.entries: Sequence[tuple[Style, str, str]] = ()  # with a name, and a remark
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def set_entries(self, entries: Sequence[tuple[Style, str, str]]) -> None:
        self.entries = entries
        self.setAccessibleName("; ".join(f"{name}: {remark}" for _, name, remark in entries))
        self._keep_room()
        self.updateGeometry()
        self.update()

    def heightForWidth(self, width: int) -> int:
        return math.ceil(len(self.entries) / self._columns(width)[0]) * self._line

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._keep_room()

    def paintEvent(self, _: QPaintEvent) -> None:
        columns, cell, name_width = self._columns(self.width())
        with QPainter(self) as painter:
            for number, (style, name, remark) in enumerate(self.entries):
                left, top = number % columns * cell + 4, number // columns * self._line
                centre = QPointF(left + SWATCH.width() / 2, top + self._line / 2)
                paint_swatch(painter, centre, style, self._has_lines)
                left += SWATCH.width() + SPACE
                for text, width, color in ((name, name_width, "text"), (remark, cell, "muted")):
                    painter.setPen(self._theme.color(color))
                    cut = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, width)
                    painter.drawText(QRect(left, top, width, self._line), Qt.AlignmentFlag.AlignVCenter, cut)
                    # In one column the remarks line up; in several, each stays close to its name.
                    left += SPACE + (width if columns == 1 else self.fontMetrics().horizontalAdvance(cut))

    def _keep_room(self) -> None:
        """Or a low window would drop the last entries."""
        self.setMinimumHeight(self.heightForWidth(self.width()) if self.isVisible() else 0)

    @property
    def _line(self) -> int:
        return self.fontMetrics().height() + 2

    def _columns(self, width: int) -> tuple[int, int, int]:
        """How many there are, the width of one, and how much of that is for the name."""
        advance = self.fontMetrics().horizontalAdvance
        name = max((advance(text) + 2 for _, text, _ in self.entries), default=0)
        rest = max((advance(text) for *_, text in self.entries), default=0) + SWATCH.width() + 3 * SPACE
        name = min(name, max(width - rest, width // 4))
        cell = name + rest + 2 * SPACE
        return max(1, (width + 2 * SPACE) // cell), cell, name
