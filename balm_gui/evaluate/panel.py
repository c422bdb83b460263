"""The Evaluate panel: what to evaluate, how far that has come, and the results."""

from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QTabBar, QVBoxLayout

from balm_core.errors import BalmError
from balm_core.evaluation import words
from balm_core.evaluation.export import FORMATS
from balm_gui.evaluate.calls import Request
from balm_gui.evaluate.evaluator import Evaluator
from balm_gui.evaluate.form import FOLDER, Form
from balm_gui.evaluate.results import Results
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.widgets.banner import Banner
from balm_gui.widgets.basics import Line, action, button, paragraph, row, tooltip
from balm_gui.widgets.corpus import FileDrop
from balm_gui.widgets.dialogs import ask_path
from balm_gui.widgets.reading import remedy_for

_HINT = (
    "How well does the model translate your text, and which of its stages causes the errors?\n\n"
    "Choose sentences with their right translations, or drop the files here, and press Evaluate.\n"
    "TSV, CSV, Excel, JSON Lines, TMX, or two text files that are aligned line by line."
)
_FILTERS = {f"{name} (*{suffix})": suffix for suffix, name in FORMATS.items()}


class EvaluatePanel(FileDrop):
    announced = Signal(str)

    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state, self._theme = state, theme
        self.evaluator, self.form = Evaluator(state, self), Form(state, theme)
        self.banner, self.stale = Banner(theme), paragraph(role="bad")
        self.tabs = QTabBar(drawBase=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Results")
        self.status, self.bar = Line(), QProgressBar(textVisible=False)
        self.bar.setFixedWidth(120)
        self.stop_action = action(self, "Stop", self.evaluator.stop)
        self.export_action = action(self, "Export…", self._ask_export)
        theme.give_icon(self.export_action, "export")
        self._stop, self._export = button(self.stop_action), button(self.export_action)
        self._hint = paragraph(role="muted")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.results: Results | None = None
        self._lay_out()
        self.form.submitted.connect(self.start)
        self.evaluator.failed.connect(self._show_error)
        self.evaluator.exported.connect(lambda path: self.announced.emit(f"Saved {path.name}"))
        for signal in (self.evaluator.progressed, state.loading_changed):
            signal.connect(self._refresh)
        self._refresh()
        # Until the user has asked for something else, the panel opens on the samples' results.
        if self.form.request == Request():
            QTimer.singleShot(1, self, self._start_if_idle)

    def start(self) -> None:
        self.banner.hide()
        self.evaluator.start(self.form.request)
        QTimer.singleShot(1, self, self._add_results)

    def take_files(self, *names: str) -> None:
        self.form.choose_corpus(*names)
        self._start_if_idle()

    def _start_if_idle(self) -> None:
        """Only the Evaluate button gives up an evaluation that the user began."""
        is_busy = self.evaluator.is_running and self.evaluator.request != Request()
        if self.form.start.isEnabled() and self.isVisible() and not is_busy:
            self.start()

    def _lay_out(self) -> None:
        line = row(self.tabs, self.status, self.bar, self._stop, self._export)
        line.setStretch(1, 1)
        self._layout = layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(6)
        for widget in (self.form, self.banner, self.stale):
            layout.addWidget(widget)
        layout.addLayout(line)
        layout.addWidget(self._hint, 1)

    def _add_results(self) -> None:
        """In a turn of the event loop of its own; with the rest of the panel it would be a stall."""
        if self.results is None:
            self.results = Results(self.evaluator, self.tabs, self._theme)
            self.results.hide()
            self._layout.addWidget(self.results, 1)
            self._refresh()

    def _refresh(self) -> None:
        evaluator = self.evaluator
        step, has_results = evaluator.step, evaluator.summary is not None
        self.status.setText(self._activity())
        self.status.setToolTip(tooltip(self.status.text()) if self.status.text() else "")
        if step:
            self.bar.setMaximum(step.total)
            self.bar.setValue(step.done)
        for widget in (self.bar, self._stop):
            widget.setVisible(step is not None)
        self._hint.setText("The scores appear here once every sentence is translated." if step else _HINT)
        self._hint.setVisible(not has_results)
        for own in filter(None, (self.results, self.tabs, self._export)):
            own.setVisible(has_results)
        self.export_action.setEnabled(not evaluator.is_exporting)
        self.stale.setVisible(evaluator.is_stale and (has_results or step is not None))
        if model := evaluator.model:
            name = model.choice.folder.name if model.choice.folder else "the starter"
            self.stale.setText(
                f"These results are for {name} ({model.precision} on {model.device}), which is no longer the "
                "open model. Press Evaluate for new ones."
            )

    def _activity(self) -> str:
        evaluator = self.evaluator
        if evaluator.is_tracing:
            return "Tracing the sentence…"
        if evaluator.is_exporting:
            return "Exporting…"
        if step := evaluator.step:
            return f"{step.activity}…" + f" {step.done:,} of {step.total:,}" * bool(step.total)
        if evaluator.summary:
            return "Stopped early. " * (not evaluator.is_complete) + words.subject(evaluator.summary)
        return ""

    def _show_error(self, error: BalmError) -> None:
        self.banner.say(str(error), remedy_for(error, self, self._use_encoding, self._choose_options))

    def _use_encoding(self, encoding: str) -> None:
        self.form.edit(reading=replace(self.form.request.reading, encoding=encoding))
        self._start_if_idle()

    def _choose_options(self) -> None:
        if self.form.ask_options():
            self._start_if_idle()

    def _ask_export(self) -> None:
        path = ask_path(self, "Export", Path(self._state.text(FOLDER)) / "evaluation", _FILTERS)
        if path and self.evaluator.summary:
            self._state.settings.setValue(FOLDER, str(path.parent))
            self.evaluator.export(path)
