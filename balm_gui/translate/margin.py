"""The strip beside the translation, with a sign for each risky sentence."""

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from balm_gui.theme import Theme
from balm_gui.translate.panes import Pane
from balm_gui.translate.places import Place
from balm_gui.translate.risks import Opinion
from balm_gui.widgets.basics import tooltip

WIDTH = 22  # pixels


class Margin(QWidget):
    """A sign stands on the line where its sentence ends. Of several there, the riskiest has it."""

    clicked = Signal(object)  # a Place

    def __init__(self, pane: Pane, theme: Theme) -> None:
        super().__init__(pane)
        self._pane, self._theme = pane, theme
        self.signs: list[tuple[QRect, Place, Opinion]] = []
        self.setMouseTracking(True)
        pane.setViewportMargins(0, 0, WIDTH, 0)
        pane.viewport().installEventFilter(self)

    def show_risks(self, risky: list[tuple[Place, Opinion]]) -> None:
        lines = {}
        for place, opinion in sorted(risky, key=lambda own: (own[1].foreign, own[1].risk)):
            line = self._pane.cursorRect(self._pane.span(place.end, place.end))
            lines[line.top()] = QRect(0, line.top(), WIDTH, line.height()), place, opinion
        self.signs = list(lines.values())
        self.update()

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            view = self._pane.viewport().geometry()
            self.setGeometry(view.right() + 1, view.top(), WIDTH, view.height())
        return False

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for room, _place, opinion in self.signs:
                self._theme.icon(opinion.icon, "danger").paint(painter, room.adjusted(2, 0, -2, 0))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        is_over = self._at(event.position().toPoint()) is not None
        self.setCursor(Qt.CursorShape.PointingHandCursor if is_over else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (sign := self._at(event.position().toPoint())):
            self.clicked.emit(sign[0])

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            sign = self._at(event.pos())
            text = tooltip(str(sign[1]), "Click to debug it.") if sign else ""
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().event(event)

    def _at(self, point: QPoint) -> tuple[Place, Opinion] | None:
        return next(((place, opinion) for room, place, opinion in self.signs if room.contains(point)), None)
