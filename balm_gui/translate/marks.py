"""What is drawn on the two panes: the matching sentence, uncertain words, warnings and tooltips."""

from collections.abc import Iterator

from PySide6.QtCore import QObject, QPoint, QTimer, Signal
from PySide6.QtGui import QColor, QTextCharFormat
from PySide6.QtWidgets import QToolTip

from balm_core.results import Word
from balm_gui.theme import Theme
from balm_gui.translate.document import SOURCE, TARGET, Document, Place, units
from balm_gui.translate.panes import Mark, Pane
from balm_gui.widgets.basics import tooltip

CONFIDENT = 0.5  # A word less likely than this is shaded, and more strongly the less likely it is.


def doubt_color(theme: Theme, confidence: float) -> QColor:
    color = QColor(theme.colors.doubt)
    color.setAlphaF(0.14 + 0.5 * (1 - confidence / CONFIDENT))
    return color


class Marker(QObject):
    """Follows the cursor in either pane. Only what is visible is marked, so a long text costs no more."""

    current_changed = Signal()
    shaded = Signal(bool)  # whether any word in view is shaded

    def __init__(self, document: Document, panes: tuple[Pane, Pane], theme: Theme, parent: QObject) -> None:
        super().__init__(parent)
        self.current: Place | None = None
        self._shading = True
        self._document, self._panes, self._theme = document, panes, theme
        self._side = SOURCE  # the pane whose cursor leads
        self._follow = False  # the user has moved it, so the other pane should scroll along
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._redraw)
        for side, pane in enumerate(panes):
            pane.cursorPositionChanged.connect(lambda side=side: self._cursor_moved(side))
            pane.view_changed.connect(self.refresh)
        panes[TARGET].hovered.connect(self._explain)
        document.progressed.connect(self.refresh)
        theme.changed.connect(self.refresh)

    def refresh(self) -> None:
        self._timer.start()

    def set_shading(self, on: bool) -> None:
        self._shading = on
        self.refresh()

    def go_to(self, place: Place) -> None:
        for pane, (start, _) in zip(self._panes, place.spans, strict=True):
            pane.setTextCursor(pane.span(start, start))
        self._redraw()

    def _cursor_moved(self, side: int) -> None:
        if side == SOURCE or self._panes[side].hasFocus():
            self._side, self._follow = side, True
        self.refresh()

    def _redraw(self) -> None:
        leader = self._panes[self._side]
        current = self._document.place_at(self._side, leader.textCursor().position())
        # While an edit is being translated, what was shown for it stays.
        if current or not self._document.is_busy:
            self.current = current
            self.current_changed.emit()
        if current and self._follow:
            self._follow = False
            self._panes[1 - self._side].reveal(current.spans[1 - self._side][0])
        first, last = self._panes[TARGET].visible_span()
        visible = list(self._document.places(TARGET, first, last))
        marks: tuple[list[Mark], list[Mark]] = [], []
        if current and any(place != current for place in visible):
            for own, span in zip(marks, current.spans, strict=True):
                own.append((*span, _background(QColor(self._theme.colors.match))))
        for place in visible:
            if place.spans[TARGET][1] >= first and place.spans[TARGET][0] <= last:
                marks[TARGET].extend(self._marks(place))
        self.shaded.emit(
            self._shading and any(min(p.sentence.chosen.confidences) < CONFIDENT for p in visible)
        )
        for pane, own in zip(self._panes, marks, strict=True):
            pane.set_marks(own)

    def _marks(self, place: Place) -> Iterator[Mark]:
        if self._shading:
            for start, end, word in _words(place):
                if word.confidence < CONFIDENT:
                    yield start, end, _background(doubt_color(self._theme, word.confidence))
        if place.sentence.warnings:
            look = QTextCharFormat()
            look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            look.setUnderlineColor(QColor(self._theme.colors.warning))
            yield (*place.spans[TARGET], look)

    def _explain(self, position: int, on_screen: QPoint) -> None:
        place = self._document.place_at(TARGET, position)
        for start, end, word in _words(place) if place else ():
            if place and start <= position < end:
                warnings = map(str, place.sentence.warnings[:5])
                text = tooltip(f"“{word.text[:80]}”: {word.confidence:.0%} likely", *warnings)
                QToolTip.showText(on_screen, text, self._panes[TARGET])
                return
        QToolTip.hideText()


def _words(place: Place) -> Iterator[tuple[int, int, Word]]:
    start = place.spans[TARGET][0]
    for word in place.sentence.chosen.words:
        end = start + units(word.text)
        yield start, end, word
        start = end + 1


def _background(color: QColor) -> QTextCharFormat:
    look = QTextCharFormat()
    look.setBackground(color)
    return look
