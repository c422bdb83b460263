"""Choosing what to measure on: the corpus, how much of it, and by words or by pieces."""

from msgspec.structs import replace
from PySide6.QtWidgets import QPushButton, QWidget

from balm_gui.geometry.study import Study
from balm_gui.state import State
from balm_gui.widgets.basics import Choices, action, button, row, tooltip
from balm_gui.widgets.corpus import CorpusPicker
from balm_gui.widgets.reading import ReadingDialog, for_another_corpus

FOLDER = "geometry/folder"  # the setting
_AMOUNTS = (500, 5000, 50_000, 0)
_UNITS = (
    "A tokenizer cuts rare words into pieces.",
    "By words, a word is the mean of its pieces, and different encoders can be compared.",
    "By pieces, each counts for itself.",
)


class Form(QWidget):
    def __init__(self, study: Study, state: State) -> None:
        super().__init__()
        self._study = study
        self.corpus = CorpusPicker(state, FOLDER, self.choose_corpus)
        self.amount, self.unit = Choices("How many sentences"), Choices("Unit")
        for most in dict.fromkeys((*_AMOUNTS, study.text.most)):
            self.amount.addItem(f"Up to {most:,} sentences" if most else "All sentences", most)
        self.amount.setMinimumContentsLength(17)
        self.amount.setToolTip(tooltip("Of a larger corpus, this many are drawn at random."))
        self.amount.setCurrentIndex(self.amount.findData(study.text.most))
        self.amount.currentIndexChanged.connect(self._set_amount)
        self.unit.addItem("By words", "word")
        self.unit.addItem("By pieces", "piece")
        self.unit.setMinimumContentsLength(7)
        self.unit.setToolTip(tooltip(*_UNITS))
        self.unit.setCurrentIndex(self.unit.findData(study.unit))
        self.unit.currentIndexChanged.connect(lambda _: study.set_unit(self.unit.currentData()))
        self.start = QPushButton(autoDefault=True)
        self.start.setMinimumWidth(96)
        self.start.setProperty("role", "primary")
        self.start.clicked.connect(lambda: study.stop() if study.current else study.measure())
        options = button(action(self, "Options…", self.ask_options))
        layout = row(self.corpus, self.amount, self.unit, options, None, self.start)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        study.changed.connect(self._show)
        self._show()

    def choose_corpus(self, *names: str) -> None:
        text = self._study.text
        reading = text.reading if names == text.corpus else for_another_corpus(text.reading)
        self._study.set_text(replace(text, corpus=names, reading=reading))

    def ask_options(self) -> None:
        dialog = ReadingDialog(self, "How the corpus is read", self._study.text.reading, "such as 2")
        if reading := dialog.ask_reading():
            self._study.set_text(replace(self._study.text, reading=reading))

    def use_encoding(self, encoding: str) -> None:
        text = self._study.text
        self._study.set_text(replace(text, reading=replace(text.reading, encoding=encoding)))

    def _set_amount(self) -> None:
        self._study.set_text(replace(self._study.text, most=self.amount.currentData()))

    def _show(self) -> None:
        self.corpus.show_names(self._study.text.corpus)
        self.start.setText("Stop" if self._study.current else "Measure")
        self.start.setEnabled(any(own.is_shown for own in self._study.members))
