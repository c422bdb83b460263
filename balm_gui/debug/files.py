"""Opening, saving and exporting a trace. These files are small, so the window's own process sees to them."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from balm_core.diagnosis.saved import open_trace, save_trace
from balm_core.diagnosis.trace import Trace
from balm_core.errors import BalmError
from balm_core.evaluation.export import export_traces
from balm_gui.debug.session import Session
from balm_gui.state import State
from balm_gui.widgets.banner import Banner
from balm_gui.widgets.dialogs import ask_path

_SAVED = {"Saved traces (*.json)": ".json"}
_EXPORTS = {"Report (*.html)": ".html", "Spreadsheet (*.csv)": ".csv", "JSON (*.json)": ".json"}
_FOLDER = "debug/folder"


class TraceFiles(QObject):
    announced = Signal(str)

    def __init__(self, session: Session, state: State, banner: Banner, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._state, self._banner, self._widget = session, state, banner, parent

    def ask_open(self) -> None:
        filters = ";;".join([*_SAVED, "All files (*)"])
        name, _ = QFileDialog.getOpenFileName(
            self._widget, "Open a trace", self._state.text(_FOLDER), filters
        )
        if not name:
            return
        try:
            trace = open_trace(Path(name))
        except BalmError as error:
            self._banner.say(str(error))
        else:
            self._state.settings.setValue(_FOLDER, str(Path(name).parent))
            self._session.open(trace, is_saved=True)

    def ask_save(self) -> None:
        if (page := self._session.notebook.page) and self._write("Save", _SAVED, page.trace, save_trace):
            page.mark_saved()
            self._session.changed.emit()

    def ask_export(self) -> None:
        if trace := self._session.trace:
            self._write("Export", _EXPORTS, trace, lambda own, path: export_traces([own], path))

    def _write(
        self, verb: str, formats: dict[str, str], trace: Trace, write: Callable[[Trace, Path], None]
    ) -> bool:
        stem = "-".join(["trace", *re.findall(r"\w{1,20}", trace.source)[:4]])
        suggestion = Path(self._state.text(_FOLDER)) / stem
        try:
            if (path := ask_path(self._widget, f"{verb} the trace", suggestion, formats)) is None:
                return False
            write(trace, path)
        except BalmError as error:
            self._banner.say(str(error))
            return False
        self._state.settings.setValue(_FOLDER, str(path.parent))
        self.announced.emit(f"Saved {path.name}")
        return True
