"""The panel's questions about files: which corpus to map, how to read it, and where to export."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from balm_core.corpora.corpus import Reading
from balm_core.errors import BalmError
from balm_core.maps.records import Request, Rows
from balm_gui.maps.mapper import Mapper
from balm_gui.widgets.banner import Remedy
from balm_gui.widgets.basics import action
from balm_gui.widgets.corpus import CorpusPicker, spare
from balm_gui.widgets.dialogs import ask_path
from balm_gui.widgets.plots import PICTURES, save_picture
from balm_gui.widgets.reading import ReadingDialog, remedy_for

_FOLDER, _DATA_FOLDER = "maps/folder", "maps/data_folder"
_TABLES = {"Sentences with their coordinates (*.csv)": ".csv", "A corpus, as JSON Lines (*.jsonl)": ".jsonl"}


class Files(QObject):
    saved = Signal(object)  # a Path
    failed = Signal(object)  # a BalmError

    def __init__(self, mapper: Mapper, parent: QWidget) -> None:
        super().__init__(parent)
        self._mapper, self._state, self._parent = mapper, mapper.state, parent
        mapper.exported.connect(self.saved)

    def picker(self) -> CorpusPicker:
        made = CorpusPicker(self._state, _FOLDER, self.open)
        made.addAction(action(made, "How to read them…", self._ask_reading))
        return made

    def open(self, *names: str) -> None:
        reading = Reading(data_folder=self._state.text(_DATA_FOLDER))
        self._mapper.open(Request(names, self._mapper.request.reverse, reading))

    def remedy(self, error: BalmError) -> Remedy:
        """What to offer when a map could not be made."""
        again = Remedy("Map again", lambda: self._mapper.open(self._mapper.request))
        return remedy_for(error, self._parent, self._use_encoding, self._ask_reading) or again

    def export_picture(self, widget: QWidget, background: str) -> None:
        if path := self._ask_path("thought-spaces", PICTURES):
            try:
                save_picture(widget, path, background)
            except BalmError as error:
                self.failed.emit(error)
            else:
                self.saved.emit(path)

    def export_rows(self, rows: Rows | None = None) -> None:
        """All of them, unless some are given."""
        chart = self._mapper.chart
        path = self._ask_path("coordinates" if rows is None else "group", _TABLES)
        if path and chart and chart is self._mapper.chart:  # Another model may have loaded behind the dialog.
            self._mapper.export(np.arange(chart.size) if rows is None else rows, path)

    def _ask_path(self, name: str, formats: Mapping[str, str]) -> Path | None:
        if path := ask_path(self._parent, "Export", Path(self._state.text(_FOLDER)) / name, formats):
            try:
                spare(self._mapper.request.corpus, path)
            except BalmError as error:
                self.failed.emit(error)
                return None
            self._state.settings.setValue(_FOLDER, str(path.parent))
        return path

    def _read_as(self, reading: Reading) -> None:
        self._mapper.open(replace(self._mapper.request, reading=reading))

    def _use_encoding(self, encoding: str) -> None:
        self._read_as(replace(self._mapper.request.reading, encoding=encoding))

    def _ask_reading(self) -> None:
        reading = replace(self._mapper.request.reading, data_folder=self._state.text(_DATA_FOLDER))
        dialog = ReadingDialog(self._parent, "How to read the corpus", reading, "source, target, such as 2,1")
        if chosen := dialog.ask_reading():
            self._state.settings.setValue(_DATA_FOLDER, chosen.data_folder)
            self._read_as(chosen)
