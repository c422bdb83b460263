"""The card of results: one page at a time, for the layer that is chosen."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QTabBar

from balm_core.geometry.records import Geometry
from balm_gui.geometry.cosines import CosinesPage
from balm_gui.geometry.layers import LayersPage
from balm_gui.geometry.page import Page, Series
from balm_gui.geometry.study import Member, Study
from balm_gui.geometry.word_map import MapPage
from balm_gui.geometry.words import WordsPage
from balm_gui.theme import Theme
from balm_gui.widgets.basics import column, label, order_tabs, paragraph, row, slider, tooltip
from balm_gui.widgets.plots import series_style

PAGES = (LayersPage, CosinesPage, WordsPage, MapPage)
_INTRODUCTION = (
    "Does an encoder spread words out, or crowd them together?\nHow much does context change them?"
)
_CORRECTED = (
    "Subtract AvgSim from SelfSim and IntraSim.",
    "In a narrow cone everything looks alike; what is left is the likeness beyond that of random words.",
)
_LAYER = "Layer 0 is the embeddings. An encoder with fewer layers shows its layer at the same relative depth."


class Views(QFrame):
    drawn = Signal()

    def __init__(self, study: Study, theme: Theme) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._study, self._theme = study, theme
        self._pages: dict[int, Page] = {}
        self._depth = 1.0
        self.page: Page | None = None  # the one on show
        self.tabs = QTabBar(drawBase=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("View")
        for kind in PAGES:
            self.tabs.addTab(kind.title)
        self.layer, self._layer_name = slider("Layer", 1), label(role="muted")
        self.layer.setPageStep(1)
        self.layer.setToolTip(tooltip(_LAYER))
        self._layer_name.setMinimumWidth(self.fontMetrics().horizontalAdvance("Layer 00"))
        self.corrected, self.stretched = QCheckBox("Corrected"), QCheckBox("Same depth")
        self.corrected.setToolTip(tooltip(*_CORRECTED))
        self.stretched.setToolTip(tooltip("Stretch every encoder from its embeddings to its last layer."))
        self.hint = paragraph(role="muted")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._tools = row(self._layer_name, self.layer, self.corrected, self.stretched, None)
        self._tools.setSpacing(12)
        self._tools.setContentsMargins(4, 0, 0, 0)
        self._layout = column(spacing=8)
        self._layout.setContentsMargins(10, 10, 10, 8)
        self._layout.addLayout(self._tools)
        self._layout.addWidget(self.hint, 1)
        self.setLayout(self._layout)
        # In a turn of the event loop of its own, and once for several changes.
        self._drawing = QTimer(self, singleShot=True, interval=1)
        self._drawing.timeout.connect(self._draw)
        self.layer.valueChanged.connect(self._set_depth)
        toggles = self.corrected.toggled, self.stretched.toggled
        for signal in (study.changed, theme.changed, self.tabs.currentChanged, *toggles):
            signal.connect(self._refresh)
        self._refresh()

    @property
    def is_drawn(self) -> bool:
        return not self._drawing.isActive()

    def shut_down(self) -> None:
        self._drawing.stop()
        for page in self._pages.values():
            page.shut_down()

    def _refresh(self) -> None:
        self._drawing.start()

    def _set_depth(self, layer: int) -> None:
        self._depth = layer / self.layer.maximum()
        self._refresh()

    def _draw(self) -> None:
        shown, index = self._study.shown(), self.tabs.currentIndex()
        if index not in self._pages:
            page = self._pages[index] = PAGES[index](self._theme)
            page.hide()
            page.readied.connect(self.drawn)
            self._layout.addWidget(page, 1)
            order_tabs(self.parentWidget() or self)
            self._refresh()
            return
        series = [self._series(*own) for own in shown]
        self.page = self._pages[index]
        self.page.present(series, self.corrected.isChecked(), self.stretched.isChecked())
        for own in self._pages.values():
            if own is not self.page:
                own.hide()
        self.hint.setVisible(not series)
        self.hint.setText(f"{_INTRODUCTION}\n\n{self._hint()}")
        self.page.setVisible(bool(series))
        with QSignalBlocker(self.layer):
            self.layer.setMaximum(max([1, *(len(found.layers) - 1 for _, found in shown)]))
            self.layer.setValue(round(self._depth * self.layer.maximum()))
        self._layer_name.setText(f"Layer {self.layer.value()}")
        for tool in (self._layer_name, self.layer):
            tool.setVisible(bool(series))
        self.corrected.setVisible(bool(series) and self.page.can_correct)
        self.stretched.setVisible(bool(series) and isinstance(self.page, LayersPage))
        self.drawn.emit()

    def _series(self, member: Member, found: Geometry) -> Series:
        style = series_style(member.style, self._theme.colors)
        return Series(replace(found, encoder=member.title), style, found.layer_at(self._depth))

    def _hint(self) -> str:
        if self._study.current:
            return "Each encoder appears here as soon as it is measured."
        if any(own.is_shown for own in self._study.members):
            return "Choose a corpus or drop one here, or press Measure."
        return "Add an encoder, or tick one."
