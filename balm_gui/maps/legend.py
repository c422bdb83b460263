"""A colouring's classes, with their marks. They flow like text, and each can be clicked."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy

from balm_core.maps.records import UNKNOWN, Colouring
from balm_core.phrases import counted
from balm_gui.maps.marks import marks_for, sheet
from balm_gui.theme import Theme
from balm_gui.widgets.basics import tooltip

MARK, ICON = 9, 15  # pixels
MOST_ROWS = 4


class Legend(QListWidget):
    picked = Signal(int, str)  # a class, and its label

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._classes: list[int] = []
        self._shown: object = None
        self.setAccessibleName("Legend")
        self.setProperty("role", "key")
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setIconSize(QSize(ICON, ICON))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.itemClicked.connect(self._pick)
        self._fit()

    def show_colouring(self, colouring: Colouring | None) -> None:
        counts = colouring.counts() if colouring else [0]
        labels = [*(colouring.labels if colouring else ()), *["not judged"] * (counts[UNKNOWN] > 0)]
        if (labels, self._theme.colors) != self._shown:
            self._shown, marks = (labels, self._theme.colors), marks_for(colouring, self._theme.colors)
            self._classes = [*range(len(counts) - 1), UNKNOWN][: len(labels)]
            self.clear()
            for own, label in zip(self._classes, labels, strict=True):
                item = QListWidgetItem(QIcon(sheet((marks[own],), MARK, 2)), label, self)
                width = self.fontMetrics().horizontalAdvance(label) + ICON + 16
                item.setSizeHint(QSize(width, self._row_height()))
            self._fit()
        for place, own in enumerate(self._classes):
            self.item(place).setToolTip(tooltip(counted(counts[own], "sentence")))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.currentItem():
            self._pick(self.currentItem())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _pick(self, item: QListWidgetItem) -> None:
        self.picked.emit(self._classes[self.row(item)], item.text())

    def _row_height(self) -> int:
        return self.fontMetrics().height() + 3

    def _fit(self) -> None:
        self.doItemsLayout()
        tops = {self.visualItemRect(self.item(place)).top() for place in range(self.count())}
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAsNeeded if len(tops) > MOST_ROWS else policy.ScrollBarAlwaysOff
        )
        self.setFixedHeight(min(max(1, len(tops)), MOST_ROWS) * self._row_height() + 2)
