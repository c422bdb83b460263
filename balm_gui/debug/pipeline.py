"""The pipeline: five stage cards from left to right, each with the sentence that can be read there."""

from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QHBoxLayout, QSizePolicy, QWidget

from balm_core.diagnosis.trace import STAGES, Stage, StageName, Trace
from balm_gui.debug.words import STATES, joint
from balm_gui.theme import Theme
from balm_gui.widgets.basics import tooltip
from balm_gui.widgets.prose import Prose, Run, clipped, compared, plain
from balm_gui.widgets.sign import ICON, Sign

LONGEST_JOINT = 130  # characters
POINTER, ARROW = 8, 20  # pixels


class StageCard(QAbstractButton):
    """The frame, which is what one clicks. Its parts lie over it, on rows that all five cards share."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(checkable=True)
        self._theme, self.is_faulty = theme, False
        self.title, self.state, self.job = Prose(theme), Sign(theme), Prose(theme, larger=-1)
        self.caption, self.sentence = Prose(theme, larger=-1), Prose(theme)
        self.state.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_stage(self, number: int, stage: Stage, other: Stage | None) -> None:
        look, (caption, runs) = STATES[stage.state], joint(stage, other is not None)
        if other:
            runs = compared(plain(runs), plain(joint(other, True)[1]), "accent")
        self.is_faulty = stage.state == "faulty"
        self.title.set_runs([Run(f"{number}  ", "muted"), Run(stage.title, bold=True)])
        self.state.show_look(look)
        self.job.set_runs([Run(stage.job, "muted")])
        self.job.setVisible(other is None)
        self.caption.set_runs([Run(caption, "muted", bold=True)])
        self.sentence.set_runs(clipped(runs, LONGEST_JOINT))
        self.setAccessibleName(f"{stage.title}: {look.text}")
        self.setAccessibleDescription(stage.finding)
        self.setToolTip(tooltip(stage.job, stage.finding))
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # A button would move the focus on an arrow key; the pipeline moves the choice.

    def paintEvent(self, _: QPaintEvent) -> None:
        color = self._theme.color
        edge = "danger" if self.is_faulty else "accent" if self.isChecked() else "border"
        width = 3 if self.is_faulty else 1.5 if self.isChecked() else 1
        frame = QRectF(self.rect()).adjusted(width / 2, width / 2, -width / 2, -POINTER - width / 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(color(edge), width))
            painter.setBrush(color("alarm" if self.is_faulty else "card"))
            painter.drawRoundedRect(frame, 10, 10)
            if self.isChecked():  # It points at its evidence.
                x, y = frame.center().x(), frame.bottom()
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(color(edge))
                painter.drawPolygon([QPointF(x - 10, y), QPointF(x + 10, y), QPointF(x, self.height())])
            if self.hasFocus():
                painter.setPen(QPen(color("text"), 1, Qt.PenStyle.DotLine))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(frame.adjusted(4, 4, -4, -4), 7, 7)


class Pipeline(QWidget):
    selected = Signal(str)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.cards = {name: StageCard(theme) for name in STAGES}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(ARROW)
        grid.setVerticalSpacing(0)
        for column, (name, card) in enumerate(self.cards.items()):
            card.clicked.connect(lambda _=False, name=name: self.selected.emit(name))
            parts = (
                (card.title, 10, 0),
                (card.job, 1, 0),
                (card.state, 6, 0),
                (card.caption, 8, 0),
                (card.sentence, 1, 10 + POINTER),
            )
            grid.addWidget(card, 0, column, len(parts), 1)
            grid.setColumnStretch(column, 1)
            for line, (part, above, below) in enumerate(parts):
                part.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
                cell = QHBoxLayout()
                cell.setContentsMargins(11, above, 7, below)
                cell.addWidget(part)
                grid.addLayout(cell, line, column)

    def show_trace(self, trace: Trace, other: Trace | None) -> None:
        for number, (name, card) in enumerate(self.cards.items(), 1):
            card.show_stage(number, trace.stages[name], other.stages[name] if other else None)

    def select(self, name: StageName) -> None:
        """Tab stops at the chosen card alone, and the arrow keys go on from there."""
        for own, card in self.cards.items():
            card.setChecked(own == name)
            card.setFocusPolicy(Qt.FocusPolicy.TabFocus if own == name else Qt.FocusPolicy.NoFocus)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cards = list(self.cards.values())
        if step := (event.key() == Qt.Key.Key_Right) - (event.key() == Qt.Key.Key_Left):
            card = cards[([own.isChecked() for own in cards].index(True) + step) % len(cards)]
            card.click()
            card.setFocus()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for card in list(self.cards.values())[1:]:
                room = QRect(card.x() - (ARROW + ICON) // 2, 0, ICON, self.height() - POINTER)
                self._theme.icon("arrow").paint(painter, room)
