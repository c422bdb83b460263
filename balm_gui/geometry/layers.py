"""The three measures against the layer."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from balm_core.geometry.records import FEWEST_OCCURRENCES, Measure
from balm_core.geometry.tables import layers_csv
from balm_gui.geometry.legend import Legend
from balm_gui.geometry.page import NAMES, Chart, Page, Series, figure
from balm_gui.theme import Theme
from balm_gui.widgets.basics import Line, column, paragraph, row, tooltip

_MEANINGS: dict[Measure, str] = {
    "avg_sim": "How alike two random words are. Near 0, words point every way; "
    "near 1, they crowd into a narrow cone.",
    "self_sim": "How alike one word is in different sentences. The lower, the more its context shapes it.",
    "intra_sim": "How alike a word is to the mean of its sentence. The higher, the more its words blend.",
}
_DEFINITIONS: dict[Measure, str] = {
    "avg_sim": "The mean cosine over all pairs of words in the text.",
    "self_sim": f"The mean cosine between a word's occurrences, if it has {FEWEST_OCCURRENCES} or more.",
    "intra_sim": "The mean cosine of each word to the mean vector of its sentence.",
}
SYMBOL, CHOSEN_SYMBOL, ROOM_TO_EXPLAIN = 7, 13, 230  # pixels


class LayersPage(Page):
    title = "Layers"
    can_correct = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.legend = Legend(theme, has_lines=True)
        self.charts = {own: Chart(name, partial(self.describe, own)) for own, name in NAMES.items()}
        self._titles = {own: Line(role="title") for own in NAMES}
        grid, meanings = QGridLayout(), row()
        meanings.setSpacing(12)
        meanings.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(0)
        grid.setRowStretch(1, 1)
        for place, own in enumerate(NAMES):
            self._titles[own].setToolTip(tooltip(_MEANINGS[own], _DEFINITIONS[own]))
            grid.addWidget(self._titles[own], 0, place)
            grid.addWidget(self.charts[own], 1, place)
            grid.setColumnStretch(place, 1)
            meaning = paragraph(_MEANINGS[own], "muted")
            meaning.setAlignment(Qt.AlignmentFlag.AlignTop)
            meaning.setIndent(4)
            meanings.addWidget(meaning, 1)
        inside = column(self.legend, spacing=6)
        inside.addLayout(grid, 1)
        self.picture.setLayout(inside)
        layout = column(spacing=2)
        layout.addWidget(self.picture, 1)
        self._meanings = QWidget()
        self._meanings.setLayout(meanings)
        layout.addWidget(self._meanings)
        self.setLayout(layout)

    def draw(self) -> None:
        self.legend.set_entries([(own.style, own.title, self._remark(own)) for own in self.series])
        self._make_room()
        deepest = max((len(own.found.layers) - 1 for own in self.series), default=1)
        last = 100 if self.is_stretched else deepest
        values = {measure: [self._values(own, measure) for own in self.series] for measure in NAMES}
        # One scale for all three, from 0 to 1 unless something lies below.
        lowest = min([0, *(float(np.nanmin([0, *own])) for each in values.values() for own in each)])
        for measure, chart in self.charts.items():
            is_less = self.is_corrected and measure != "avg_sim"
            name = NAMES[measure] + " − AvgSim" * is_less
            self._titles[measure].setText(f"{name} by {'depth' if self.is_stretched else 'layer'}")
            chart.set_colors(self._theme.colors)
            curves = chart.curves(len(self.series))
            for (line, marks), own, heights in zip(curves, self.series, values[measure], strict=True):
                known = np.isfinite(heights)
                sizes = np.where(np.arange(len(heights)) == own.layer, CHOSEN_SYMBOL, SYMBOL)[known]
                points = self._places(own)[known], heights[known]
                line.setData(*points, pen=own.style.pen())
                marks.setData(*points, symbol=own.style.symbol, size=sizes, brush=own.style.color)
            chart.frame((-0.06 * last, 1.06 * last), (lowest - 0.04, 1.04), 1, "%" * self.is_stretched)

    def describe(self, measure: Measure, point: QPointF) -> list[str]:
        lines = []
        for own in self.series:
            layer = int(np.abs(self._places(own) - point.x()).argmin())
            value = figure(own.found.layers[layer].value(measure, self.is_corrected))
            lines.append(f"{value}  {own.title}, {own.layer_name(layer)}")
        return lines

    def csv(self) -> str:
        return layers_csv(own.found for own in self.series)

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._make_room()

    def _make_room(self) -> None:
        """The plots come first. The titles' tooltips still explain them."""
        self._meanings.setVisible(self.height() - self.legend.heightForWidth(self.width()) >= ROOM_TO_EXPLAIN)

    def _remark(self, series: Series) -> str:
        layer = series.found.layers[series.layer]
        values = " · ".join(figure(layer.value(own, self.is_corrected)) for own in NAMES)
        return f"{values} in {series.layer_name()}"

    def _places(self, series: Series) -> np.ndarray:
        count = len(series.found.layers)
        return np.linspace(0, 100 if self.is_stretched else count - 1, count)

    def _values(self, series: Series, measure: Measure) -> np.ndarray:
        """NaN where there is none."""
        return np.array([own.value(measure, self.is_corrected) for own in series.found.layers], float)
