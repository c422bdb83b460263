"""Text with marked runs. It never passes through markup, and it wraps even inside a long word."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import (
    QContextMenuEvent,
    QFont,
    QGuiApplication,
    QPainter,
    QPaintEvent,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from balm_core.results import differences
from balm_gui.theme import Colors, Theme

LONGEST = 1_000  # characters


class Run(NamedTuple):
    text: str
    color: str = "text"  # this and `shade` name fields of `Colors`
    bold: bool = False
    shade: str = ""


def marked(text: str, color: str = "warning") -> Run:
    """Bold as well as shaded, so that colour is not the only sign."""
    return Run(text, color, True, {"warning": "notice", "accent": "match", "danger": "alarm"}[color])


def compared(text: str, other: str | None, color: str = "warning") -> list[Run]:
    """`text`, with the words marked that `other` lacks."""
    runs = [(text, False)] if other is None else differences(text, other)
    return [marked(run, color) if differs else Run(run) for run, differs in runs]


def plain(runs: Iterable[Run]) -> str:
    return "".join(run.text for run in runs)


def clipped(runs: Iterable[Run], most: int) -> list[Run]:
    """At most so many characters. Long stretches between marks give way first, so that the marks show."""
    whole, context = list(runs), most // 8
    is_tight = len(plain(whole)) > most and any(run.shade for run in whole)
    kept: list[Run] = []
    for run in whole:
        if is_tight and not run.shade and len(run.text) > 3 * context:
            head, tail = run.text[:context].rpartition(" ")[0], run.text[-context:].partition(" ")[2]
            run = run._replace(text=f"{head} … {tail}")
        if len(run.text) > most:
            return [*kept, run._replace(text=run.text[:most] + "…")]
        kept.append(run)
        most -= len(run.text)
    return kept


class Prose(QWidget):
    def __init__(self, theme: Theme, runs: Iterable[Run] = (), larger: int = 0) -> None:
        """`larger` is in points."""
        super().__init__()
        self._theme, self._larger = theme, larger
        self._document = QTextDocument(self, documentMargin=0, undoRedoEnabled=False)
        self.runs: list[Run] = []
        self._heights: dict[int, int] = {}  # by width, since layouts ask again and again
        self._colors: Colors | None = None  # those that the document was written in
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.set_runs(runs)

    def text(self) -> str:
        return plain(self.runs)

    def set_runs(self, runs: Iterable[Run]) -> None:
        if (shown := clipped(runs, LONGEST)) != self.runs:
            self.runs, self._heights, self._colors = shown, {}, None
            self.setAccessibleName(self.text())
            self.updateGeometry()
            self.update()

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            self._heights[width] = math.ceil(self._laid_out(width).size().height())
        return self._heights[width]

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._laid_out(self.width()).drawContents(painter)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu, text = QMenu(self), self.text()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("&Copy", lambda: QGuiApplication.clipboard().setText(text))
        menu.popup(event.globalPos())

    def _laid_out(self, width: int) -> QTextDocument:
        if self._colors is not self._theme.colors:
            self._colors = self._theme.colors
            self._write()
        if self._document.textWidth() != width:
            self._document.setTextWidth(width)
        return self._document

    def _write(self) -> None:
        font = QGuiApplication.font()
        font.setPointSizeF(self.fontInfo().pointSizeF() + self._larger)
        self._document.clear()
        self._document.setDefaultFont(font)
        cursor = QTextCursor(self._document)
        cursor.beginEditBlock()
        for run in self.runs:
            look = QTextCharFormat()
            look.setForeground(self._theme.color(run.color))
            if run.bold:
                look.setFontWeight(QFont.Weight.DemiBold)
            if run.shade:
                look.setBackground(self._theme.color(run.shade))
            cursor.insertText(run.text, look)
        cursor.endEditBlock()
