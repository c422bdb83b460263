"""The overview, the sentences and the comparison: one at a time, or side by side in a wide window."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTabBar, QWidget

from balm_core.evaluation.records import Group
from balm_gui.evaluate.browser import DIFFERENCES, SENTENCES, Browser
from balm_gui.evaluate.evaluator import Evaluator
from balm_gui.evaluate.overview import Overview
from balm_gui.theme import Theme
from balm_gui.widgets.basics import row

WIDE = 1450  # pixels
TITLES = ("Overview", "Sentences", "Differences")
OVERVIEW, SENTENCE_LIST, DIFFERENCE_LIST = range(len(TITLES))


class Results(QWidget):
    def __init__(self, evaluator: Evaluator, tabs: QTabBar, theme: Theme) -> None:
        super().__init__()
        self._evaluator, self._tabs = evaluator, tabs
        for title in TITLES:
            tabs.addTab(title)
        self.overview = Overview(theme)
        self.sentences = Browser(theme, SENTENCES, ("verdict", "risk", "chrF"), descending=False)
        self.differences = Browser(theme, DIFFERENCES, ("winner",), descending=True)
        layout = row()
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(10)
        self.setLayout(layout)
        for page in (self.overview, self.sentences, self.differences):
            layout.addWidget(page, 1)
        self.setMinimumWidth(1)  # Two pages side by side must not keep the window from narrowing.
        for browser in (self.sentences, self.differences):
            browser.opened.connect(evaluator.trace)
        self.overview.shares.picked.connect(self._show_sentences)
        tabs.currentChanged.connect(self._arrange)
        evaluator.found.connect(self._refresh)
        evaluator.ended.connect(self.sentences.reselect)
        self._refresh()

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._arrange()

    def _refresh(self) -> None:
        summary, rows = self._evaluator.summary, self._evaluator.rows
        other = summary.against if summary else None
        self.sentences.show_rows(rows if summary else (), has_diagnosis=bool(summary and summary.diagnosed))
        self.differences.show_rows(rows if other else ())
        if summary:
            self.overview.show_evaluation(summary)
        else:
            self._tabs.setCurrentIndex(OVERVIEW)
        if summary and other:
            self.differences.set_title("translation", summary.model)
            self.differences.set_title("other", other.model)
        self._show_tab(DIFFERENCE_LIST, other is not None)
        self._arrange()

    def _arrange(self) -> None:
        is_wide = self.width() >= WIDE
        page = max(self._tabs.currentIndex(), SENTENCE_LIST if is_wide else OVERVIEW)
        self.overview.setVisible(is_wide or page == OVERVIEW)
        self.sentences.setVisible(page == SENTENCE_LIST)
        self.differences.setVisible(page == DIFFERENCE_LIST)
        self._show_tab(SENTENCE_LIST, not is_wide)

    def _show_tab(self, index: int, is_shown: bool) -> None:
        """A call that changes nothing would make Qt forget that the bar is due to be laid out again."""
        if self._tabs.isTabVisible(index) != is_shown:
            self._tabs.setTabVisible(index, is_shown)
            self._tabs.updateGeometry()  # Qt does not tell the layout, and a new tab would be cut off.

    def _show_sentences(self, group: Group, verdict: str) -> None:
        self.sentences.show_only(group, verdict)
        self._tabs.setCurrentIndex(OVERVIEW if self.width() >= WIDE else SENTENCE_LIST)
        self.sentences.table.setFocus()
