"""Choosing what to evaluate: the corpus, the direction, and a second model."""

from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFileDialog, QInputDialog, QMenu, QPushButton, QWidget

from balm_core.corpora.public import CAPTIONS
from balm_core.evaluation.records import STARTER
from balm_gui.evaluate.calls import Request
from balm_gui.evaluate.options import Options
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.widgets.basics import MenuPicker, action, button, literal, row, tooltip
from balm_gui.widgets.corpus import CorpusPicker
from balm_gui.widgets.reading import for_another_corpus

FOLDER = "evaluate/folder"  # the setting
_REMEMBERED = "evaluate/request"
_UNFIT = (CAPTIONS, "europarl")  # not translated, and too large
_HUB = (
    "Its name, such as Helsinki-NLP/opus-mt-de-en.\nIt is downloaded when you evaluate, unless it is here "
    "already. Your sentences stay on this computer."
)


class Form(QWidget):
    submitted = Signal()

    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state = state
        try:
            self.request = msgspec.json.decode(state.text(_REMEMBERED), type=Request)
        except msgspec.DecodeError:
            self.request = Request()
        self.corpus = CorpusPicker(state, FOLDER, self.choose_corpus, _UNFIT)
        self.against = MenuPicker("Second model", self._offer_models)
        self.swap_action = action(
            self, "Swap the direction", lambda: self.edit(reverse=not self.request.reverse)
        )
        theme.give_icon(self.swap_action, "swap")
        self.diagnose = QCheckBox("Diagnose")
        self.diagnose.setToolTip(tooltip("After the scores, name the stage at fault in each sentence."))
        self.diagnose.clicked.connect(lambda ticked: self.edit(diagnose=ticked))
        self.options_action = action(self, "Options…", self.ask_options)
        self.start = QPushButton("Evaluate", autoDefault=True)
        self.start.setProperty("role", "primary")
        self.start.clicked.connect(self.submitted)
        swap, options = button(self.swap_action), button(self.options_action)
        layout = row(self.corpus, swap, self.against, self.diagnose, options, None, self.start)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        state.loading_changed.connect(self._show)
        self._show()

    def edit(self, **changes: Any) -> None:
        self.request = msgspec.structs.replace(self.request, **changes)
        self._state.settings.setValue(_REMEMBERED, msgspec.json.encode(self.request).decode())
        self._show()

    def choose_corpus(self, *names: str) -> None:
        if names != self.request.corpus:
            self.edit(corpus=names, reading=for_another_corpus(self.request.reading))

    def ask_options(self) -> bool:
        changes = Options(self, self.request).ask()
        if changes:
            self.edit(**changes)
        return bool(changes)

    def _show(self) -> None:
        request, model = self.request, self._state.model
        self.corpus.show_names(request.corpus)
        self.against.set_label(
            f"Against: {Path(request.against).name}" if request.against else "Compare with"
        )
        self.against.setToolTip(tooltip(request.against or "A second model, for a paired test"))
        self.diagnose.setChecked(request.diagnose)
        self.start.setEnabled(model is not None and not self._state.is_loading)
        if model:
            self.swap_action.setIconText(" → ".join(model.manifest.config.direction(request.reverse)))

    def _offer_models(self, menu: QMenu) -> None:
        folders = [(folder.name, str(folder)) for folder in self._state.known_models()]
        for text, against in [("No second model", ""), ("Starter", STARTER), *folders]:
            menu.addAction(literal(text), partial(self._choose_model, against))
        menu.addSeparator()
        menu.addAction("A BALM or Hugging Face folder…", self._browse_model)
        menu.addAction("A Hugging Face model by name…", self._ask_name)

    def _choose_model(self, against: str) -> None:
        self.edit(against=against)

    def _browse_model(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open the second model's folder"):
            self._choose_model(folder)

    def _ask_name(self) -> None:
        last = self._state.text("evaluate/hub_name")
        name, accepted = QInputDialog.getText(self, "A Hugging Face model", _HUB, text=last)
        if accepted and name.strip():
            self._state.settings.setValue("evaluate/hub_name", name.strip())
            self._choose_model(name.strip())
