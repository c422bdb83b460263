"""Numbers as places on a scale: a measure among good translations, and the risk."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from balm_core.diagnosis.trace import Measure
from balm_gui.theme import Theme
from balm_gui.widgets.basics import tooltip
from balm_gui.widgets.prose import Prose, Run

_GRADES = {"usual": "accent", "unusual": "warning", "extreme": "danger"}
RADIUS = 5  # pixels


class Gauge(QWidget):
    """A track from 0 to 1 with a tick, and a dot at the value."""

    def __init__(self, theme: Theme, tick: float, width: int) -> None:
        super().__init__()
        self._theme, self._tick, self._width = theme, tick, width
        self.value, self._color = 0.0, "accent"
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def show_value(self, value: float, color: str) -> None:
        self.value, self._color = min(max(value, 0), 1), color
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(self._width, self.fontMetrics().height())

    def paintEvent(self, _: QPaintEvent) -> None:
        color, middle = self._theme.color, self.height() / 2
        start, tick, value, end = (
            RADIUS + share * (self.width() - 2 * RADIUS) for share in (0, self._tick, self.value, 1)
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for ink, stop in (("border", end), (self._color, value)):
                painter.setPen(QPen(color(ink), 4, c=Qt.PenCapStyle.RoundCap))
                painter.drawLine(QPointF(start, middle), QPointF(stop, middle))
            painter.fillRect(QRectF(tick - 0.5, middle - 6, 1, 12), color("muted"))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(color(self._color))
            painter.drawEllipse(QPointF(value, middle), RADIUS, RADIUS)


class MeasureRow(QWidget):
    def __init__(self, theme: Theme, measure: Measure) -> None:
        super().__init__()
        ink, is_usual = _GRADES[measure.grade], measure.grade == "usual"
        self.gauge = Gauge(theme, 0.5, 96)
        self.gauge.show_value(measure.worse_than, ink)
        grade = [] if is_usual else [Run(f"{measure.grade.capitalize()}: ", ink, bold=True)]
        self.words = Prose(theme, [Run(measure.title + "\n"), *grade, Run(measure.standing, "muted")])
        figures = f"{measure.value:.3g} here; {measure.usual:.3g} is usual, and marked by the tick."
        self.setToolTip(tooltip(measure.description, figures))
        self.setAccessibleDescription(f"{measure.description} {figures}")
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setHorizontalSpacing(10)
        layout.addWidget(self.gauge, 0, 0, Qt.AlignmentFlag.AlignTop)
        layout.addWidget(self.words, 0, 1)
