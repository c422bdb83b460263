"""The current sentence up close: its alternatives, its warnings and its risk."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QSplitter, QTableWidget, QTableWidgetItem

from balm_core.corrections import tidy
from balm_core.phrases import counted, shortened
from balm_core.results import Sentence
from balm_gui.theme import Theme
from balm_gui.translate.editor import Editor
from balm_gui.translate.marks import Marker
from balm_gui.translate.risks import Opinion
from balm_gui.widgets.basics import Card, action, button, label, tooltip
from balm_gui.widgets.sentences import paint_hint

MOST_ROWS = 50


class _Rows(QTableWidget):
    """An icon, a text that wraps, and perhaps more columns."""

    def __init__(self, theme: Theme, columns: int, name: str, hint: str) -> None:
        super().__init__(0, columns)
        self._theme, self._hint = theme, hint
        self.setAccessibleName(name)
        self.setMinimumHeight(40)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
            header.setMinimumSectionSize(25)
            header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().sectionResized.connect(self.resizeRowsToContents)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        paint_hint(self, self._hint)

    def _add(self, icon: QIcon, text: str, *more: str) -> list[QTableWidgetItem]:
        items = [QTableWidgetItem(icon, ""), *map(QTableWidgetItem, (shortened(text), *more))]
        row = self.rowCount()
        self.insertRow(row)
        for column, item in enumerate(items):
            self.setItem(row, column, item)
        return items


class Alternatives(_Rows):
    chosen = Signal(object)  # the index of one of the model's candidates, or the user's own text

    def __init__(self, theme: Theme) -> None:
        super().__init__(
            theme, 3, "Alternatives", "Other ways to say the current sentence. Click one to use it."
        )
        self.setProperty("role", "choices")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # After a click, typing and Undo go on in the pane.
        self.ticked = -1  # the row that is in the translation
        self._shown: object = None
        self._wordings: list[int | str] = []
        self.clicked.connect(lambda index: self.choose(index.row()))
        self.activated.connect(lambda index: self.choose(index.row()))

    def choose(self, row: int) -> None:
        self.chosen.emit(self._wordings[row % len(self._wordings)])

    def show_sentence(self, sentence: Sentence | None, saved: str) -> None:
        """`saved` is the sentence's stored correction, if it has one."""
        if self._shown == (shown := (sentence, saved, self._theme.colors)):
            return  # New rows between a press and its release would swallow the click.
        self._shown, focus = shown, self.currentRow()
        self.setRowCount(0)
        self.ticked, self._wordings = -1, []
        if sentence is None:
            return
        edited = tidy(sentence.text) if sentence.is_corrected else None
        learnt = saved == tidy(sentence.candidates[0].text)
        if edited and edited != saved:
            self._offer(sentence.text, sentence.text, True, "not saved")
        if saved and not learnt:
            self._offer(saved, saved, edited == saved, "your correction")
        for index, candidate in enumerate(sentence.candidates):
            note = "as corrected · " * (learnt and index == 0) + f"{math.exp(candidate.score):.0%}"
            text, score = self._offer(
                index, candidate.text, edited is None and index == sentence.choice, note
            )
            text.setToolTip(tooltip("Click to use this translation.", *map(str, candidate.warnings[:5])))
            score.setToolTip(tooltip(f"Mean log-probability of a piece: {candidate.score:.3f}"))
        self.setCurrentCell(focus, 1)

    def _offer(self, wording: int | str, text: str, ticked: bool, note: str) -> list[QTableWidgetItem]:
        if ticked:
            self.ticked = self.rowCount()
        self._wordings.append(wording)
        _, *items = self._add(self._theme.icon("check", "accent") if ticked else QIcon(), text, note)
        items[1].setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        return items


class Warnings(_Rows):
    def __init__(self, theme: Theme) -> None:
        hint = (
            "A sentence that may have lost a name or a number gets a wavy line, and the reason appears here."
        )
        super().__init__(theme, 2, "Warnings", hint)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def show_sentence(self, sentence: Sentence | None, opinion: Opinion | None) -> None:
        self.setRowCount(0)
        if sentence and sentence.is_corrected:
            done = "corrected" if sentence.text.strip() else "deleted"
            self._add(self._theme.icon("check"), f"You {done} this sentence, so it is not checked.")
        elif sentence and not (sentence.warnings or (opinion and (opinion.icon or opinion.is_fault))):
            self._add(self._theme.icon("check"), "No warnings for this sentence.")
        messages = [flag.message for flag in sentence.warnings] if sentence else []
        if len(messages) > MOST_ROWS:
            messages[MOST_ROWS:] = [f"{len(messages) - MOST_ROWS} more warnings."]
        icon = self._theme.icon("warning", "warning")
        for message in messages:
            self._add(icon, message)
        if opinion:
            sign = self._theme.icon(opinion.icon, "danger") if opinion.icon else self._theme.icon("debug")
            self._add(sign, str(opinion))


class Details(QSplitter):
    """Both lists, which follow the marker, and what can be done with the current sentence."""

    debug_requested = Signal(object)  # a Place

    def __init__(self, editor: Editor, marker: Marker, theme: Theme) -> None:
        super().__init__()
        self._editor, self._marker = editor, marker
        self.alternatives, self.warnings = Alternatives(theme), Warnings(theme)
        self.warning_action = action(self, "Next &warning", self._next_warning, "F8")
        self.alternative_action = action(self, "Next &alternative", self._next_alternative, "Alt+Down")
        self.keep_action = action(self, "Save as correction", self._keep)
        self.remove_action = action(self, "Remove correction", self._remove)
        self.debug_action = action(self, "&Debug this sentence", self._debug, "Ctrl+D", "Debug")
        theme.give_icon(self.debug_action, "debug")
        theme.give_icon(self.warning_action, "warning", "warning")
        self._warning_button = button(self.warning_action, role="warning")
        self._keep_button, self._remove_button = button(self.keep_action), button(self.remove_action)
        self._legend = label("confidence", "muted")
        self.addWidget(Card("Warnings", self.warnings, self._warning_button, button(self.debug_action)))
        self.addWidget(
            Card("Alternatives", self.alternatives, self._keep_button, self._remove_button, self._legend)
        )
        marker.current_changed.connect(self._show_sentence)
        editor.document.progressed.connect(self._count_warnings)
        self.alternatives.chosen.connect(self._pick)
        self._show_sentence()
        self._count_warnings()

    def _count_warnings(self) -> None:
        warned = self._editor.document.warned
        self.warning_action.setEnabled(warned > 0)
        self.warning_action.setIconText(f"{counted(warned, 'sentence')} to check")
        self._warning_button.setVisible(warned > 0)

    def _show_sentence(self) -> None:
        place = self._marker.current
        sentence = place.sentence if place else None
        pair = self._editor.saved(sentence) if sentence else None
        saved = pair.text if pair else ""
        self.alternatives.show_sentence(sentence, saved)
        self.warnings.show_sentence(sentence, self._marker.opinion(place) if place else None)
        self.debug_action.setEnabled(place is not None)
        self.alternative_action.setEnabled(self.alternatives.rowCount() > 1)
        can_keep = bool(
            sentence and tidy(sentence.text) not in ("", saved, tidy(sentence.candidates[0].text))
        )
        for widget in (self._keep_button, self._remove_button, self._legend):
            widget.hide()  # first, so that the card never has to be wide enough for two
        (self._keep_button if can_keep else self._remove_button if saved else self._legend).show()

    def _pick(self, wording: int | str) -> None:
        if self._marker.current:
            self._editor.pick(self._marker.current, wording)

    def _debug(self) -> None:
        if self._marker.current:
            self.debug_requested.emit(self._marker.current)

    def _keep(self) -> None:
        if self._marker.current:
            self._editor.keep(self._marker.current)

    def _remove(self) -> None:
        if self._marker.current:
            self._editor.remove(self._marker.current)

    def _next_alternative(self) -> None:
        self.alternatives.choose(self.alternatives.ticked + 1)

    def _next_warning(self) -> None:
        current = self._marker.current
        if place := self._editor.document.next_warning(current.start if current else -1):
            self._marker.go_to(place)
