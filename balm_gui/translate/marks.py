"""What is drawn on the two panes: the matching sentence, uncertain words, warnings, risks, corrections."""

from collections.abc import Iterator

from PySide6.QtCore import QObject, QPoint, QTimer, Signal
from PySide6.QtGui import QColor, QTextCharFormat
from PySide6.QtWidgets import QToolTip

from balm_core.corrections import tidy
from balm_core.results import Word
from balm_gui.theme import Theme
from balm_gui.translate.editor import Editor
from balm_gui.translate.margin import Margin
from balm_gui.translate.panes import Mark, Pane
from balm_gui.translate.places import SOURCE, TARGET, Place, units
from balm_gui.translate.risks import Opinion, Risks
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

    def __init__(
        self, editor: Editor, risks: Risks, panes: tuple[Pane, Pane], theme: Theme, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.current: Place | None = None
        self.margin = Margin(panes[TARGET], theme)
        self._risks, self._shading = risks, True
        self._editor, self._document, self._panes, self._theme = editor, editor.document, panes, theme
        self._side = SOURCE  # the pane whose cursor leads
        self._follow = False  # the user has moved it, so the other pane should scroll along
        self._scrolled: int | None = None  # the pane that the user has just scrolled
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._redraw)
        for side, pane in enumerate(panes):
            pane.cursorPositionChanged.connect(lambda side=side: self._cursor_moved(side))
            pane.verticalScrollBar().actionTriggered.connect(lambda _, side=side: self._scroll(side))
            pane.view_changed.connect(self.refresh)
        panes[TARGET].hovered.connect(self._explain)
        self._document.progressed.connect(self.refresh)
        theme.changed.connect(self.refresh)
        risks.changed.connect(self.refresh)

    def refresh(self) -> None:
        self._timer.start()

    def set_shading(self, on: bool) -> None:
        self._shading = on
        self.refresh()

    def opinion(self, place: Place) -> Opinion | None:
        return None if self._is_vouched_for(place) else self._risks.of(place.sentence)

    def go_to(self, place: Place) -> None:
        for pane, (start, _) in zip(self._panes, place.spans, strict=True):
            pane.setTextCursor(pane.span(start, start))
        self._redraw()

    def enter_target(self) -> None:
        """Put the right pane's cursor in the current sentence, ready for typing."""
        pane, place = self._panes[TARGET], self.current
        if place and not place.start <= pane.textCursor().position() <= place.end:
            pane.setTextCursor(pane.span(place.start, place.start))

    def _cursor_moved(self, side: int) -> None:
        if side == SOURCE or self._panes[side].hasFocus():
            self._side, self._follow = side, True
        self.refresh()

    def _scroll(self, side: int) -> None:
        """The bar has yet to move."""
        self._scrolled = side
        self.refresh()

    def _scroll_along(self, side: int) -> None:
        """The other pane shows the same sentence at its top, or its end if this one shows its own."""
        pane, other = self._panes[side], self._panes[1 - side]
        bar, top = pane.verticalScrollBar(), pane.visible_span()[0]
        if 0 < bar.value() == bar.maximum():
            other.verticalScrollBar().setValue(other.verticalScrollBar().maximum())
        elif place := next(
            (own for own in self._document.places(side, top) if own.spans[side][1] > top), None
        ):
            other.scroll_to(place.spans[1 - side][0] if top else 0)

    def _redraw(self) -> None:
        if self._scrolled is not None:
            self._scroll_along(self._scrolled)
            self._scrolled = None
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
        in_view = [place for place in visible if place.end >= first and place.start <= last]
        for place in in_view:
            marks[TARGET].extend(self._marks(place))
        judged = filter(None, (current, *in_view))
        self._risks.want(place.sentence for place in judged if not self._is_vouched_for(place))
        self.margin.show_risks([(p, found) for p in in_view if (found := self.opinion(p)) and found.icon])
        worded = (place.sentence.chosen for place in visible if place.sentence.correction is None)
        self.shaded.emit(self._shading and any(min(own.confidences) < CONFIDENT for own in worded))
        for pane, own in zip(self._panes, marks, strict=True):
            pane.set_marks(own)

    def _marks(self, place: Place) -> Iterator[Mark]:
        if self._shading:
            for start, end, word in _words(place):
                if word.confidence < CONFIDENT:
                    yield start, end, _background(doubt_color(self._theme, word.confidence))
        colors, styles = self._theme.colors, QTextCharFormat.UnderlineStyle
        is_risky = (opinion := self.opinion(place)) and opinion.icon
        if place.sentence.is_corrected:
            look = _underline(styles.SingleUnderline, colors.accent)
            look.setForeground(QColor(colors.accent))
            yield place.start, place.end, look
        elif place.sentence.warnings:
            color = colors.danger if is_risky else colors.warning
            yield place.start, place.end, _underline(styles.WaveUnderline, color)
        elif is_risky:
            yield place.start, place.end, _underline(styles.DashUnderline, colors.danger)
        elif self._offer(place):
            yield place.start, place.end, _underline(styles.DotLine, colors.accent)

    def _is_vouched_for(self, place: Place) -> bool:
        """Whether the pane shows the user's saved correction, as it does once a model has learnt it."""
        return self._editor.saved(place.sentence) is not None and not self._offer(place)

    def _offer(self, place: Place) -> str:
        """The saved correction, if the pane shows something else."""
        pair = self._editor.saved(place.sentence)
        return pair.text if pair and pair.text != tidy(place.sentence.text) else ""

    def _explain(self, position: int, on_screen: QPoint) -> None:
        place, lines = self._document.place_at(TARGET, position), []
        if place and place.start <= position < place.end:
            words = [word for start, end, word in _words(place) if start <= position < end]
            lines += [f"“{word.text[:80]}”: {word.confidence:.0%} likely" for word in words]
            lines += map(str, place.sentence.warnings[:5])
            if (opinion := self.opinion(place)) and opinion.icon:
                lines.append(str(opinion))
            if place.sentence.is_corrected:
                lines.append(f"Your wording. The model wrote: {place.sentence.candidates[0].text[:300]}")
            if offer := self._offer(place):
                lines.append(f"Your saved correction: {offer[:300]}")
        QToolTip.showText(on_screen, tooltip(*lines) if lines else "", self._panes[TARGET])


def _words(place: Place) -> Iterator[tuple[int, int, Word]]:
    """The model's words. A sentence in which the user has typed has none."""
    start = place.start
    for word in place.sentence.chosen.words if place.sentence.correction is None else ():
        end = start + units(word.text)
        yield start, end, word
        start = end + 1


def _underline(style: QTextCharFormat.UnderlineStyle, color: str) -> QTextCharFormat:
    look = QTextCharFormat()
    look.setUnderlineStyle(style)
    look.setUnderlineColor(QColor(color))
    return look


def _background(color: QColor) -> QTextCharFormat:
    look = QTextCharFormat()
    look.setBackground(color)
    return look
