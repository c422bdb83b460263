"""How the cosines between random words are distributed."""

import numpy as np
from PySide6.QtCore import QPointF

from balm_core.geometry.records import COSINE_EDGES
from balm_core.geometry.tables import cosines_csv
from balm_gui.geometry.legend import SYMBOL, Legend
from balm_gui.geometry.page import Chart, Page, figure
from balm_gui.theme import Theme
from balm_gui.widgets.basics import Line, column, paragraph

_MEANING = (
    "The cosines between words drawn at random; AvgSim is their mean. A hill around 0 means that the encoder "
    "uses all directions. One further right means that even unrelated words look alike."
)
_CENTRES = (COSINE_EDGES[:-1] + COSINE_EDGES[1:]) / 2
MARK_EVERY = 5  # bins
VISIBLE = 1e-4  # the share of pairs from which a bin is in view


class CosinesPage(Page):
    title = "Cosines"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.legend, self.chart = Legend(theme, has_lines=True), Chart("Cosines", self.describe)
        heading = Line("Percent of random pairs by their cosine", "title")
        inside, layout = column(self.legend, heading, spacing=4), column(spacing=2)
        inside.addWidget(self.chart, 1)
        self.picture.setLayout(inside)
        layout.addWidget(self.picture, 1)
        layout.addWidget(paragraph(_MEANING, "muted"))
        self.setLayout(layout)

    def draw(self) -> None:
        means = (figure(own.found.layers[own.layer].avg_sim) for own in self.series)
        remarks = (f"mean {mean} in {own.layer_name()}" for own, mean in zip(self.series, means, strict=True))
        self.legend.set_entries([(own.style, own.title, next(remarks)) for own in self.series])
        self.chart.set_colors(self._theme.colors)
        for (line, marks), own in zip(self.chart.curves(len(self.series)), self.series, strict=True):
            heights = 100 * own.found.cosines[own.layer]
            marked = (np.arange(len(heights)) - heights.argmax()) % MARK_EVERY == 0
            marked &= heights > heights.max() / 50
            line.setData(_CENTRES, heights, pen=own.style.pen())
            style = {"symbol": own.style.symbol, "size": SYMBOL, "brush": own.style.color}
            marks.setData(_CENTRES[marked], heights[marked], **style)
        # Over all layers, so that the axes stand still while the layer changes.
        shares = np.concatenate([np.zeros((1, len(_CENTRES))), *(own.found.cosines for own in self.series)])
        lowest = min([0, *_CENTRES[shares.max(axis=0) > VISIBLE]])
        highest = 100 * float(shares.max()) or 1
        self.chart.frame((lowest - 0.05, 1.02), (-0.02 * highest, 1.06 * highest))

    def describe(self, point: QPointF) -> list[str]:
        place = int(np.abs(_CENTRES - point.x()).argmin())
        shares = (f"{own.found.cosines[own.layer, place]:.2%}  {own.title}" for own in self.series)
        return [f"Cosines from {COSINE_EDGES[place]:z.2f} to {COSINE_EDGES[place + 1]:z.2f}", *shares]

    def csv(self) -> str:
        return cosines_csv(self.chosen)
