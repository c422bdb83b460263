"""Titled maps over a legend and the bridge's numbers: what an exported picture holds."""

from PySide6.QtWidgets import QGridLayout, QWidget

from balm_core.maps.quality import in_words
from balm_core.maps.records import Quality
from balm_gui.maps.canvas import Canvas
from balm_gui.maps.legend import Legend
from balm_gui.theme import Theme
from balm_gui.widgets.basics import Line, column, paragraph, tooltip

_QUALITY = (
    "Retrieval: how often the reference that is nearest to the bridge's output, by cosine, is its own.",
    "Mean cosine: between the bridge's output and its own reference. It means little unless it is well above "
    "that with the other references.",
)


class Figure(QWidget):
    def __init__(self, theme: Theme, canvases: list[Canvas]) -> None:
        super().__init__()
        self.canvases = canvases
        self.titles = [Line(role="title") for _ in canvases]
        self.legend, self.numbers = Legend(theme), paragraph(role="muted")
        self.numbers.setToolTip(tooltip(*_QUALITY))
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(2)
        for place, (title, canvas) in enumerate(zip(self.titles, self.canvases, strict=True)):
            self._grid.addWidget(title, 0, place)
            self._grid.addWidget(canvas, 1, place)
        self._grid.setRowStretch(1, 1)
        layout = column(self.legend, self.numbers, spacing=3)
        layout.insertLayout(0, self._grid, 1)
        layout.setContentsMargins(2, 2, 2, 2)
        self.setLayout(layout)

    def entitle(self, *titles: str) -> None:
        """Maps without a title are hidden."""
        for place, (title, canvas) in enumerate(zip(self.titles, self.canvases, strict=True)):
            text = titles[place] if place < len(titles) else ""
            title.setText(text)
            title.setToolTip(tooltip(text))
            canvas.setAccessibleName(text)
            for widget in (title, canvas):
                widget.setVisible(bool(text))
            self._grid.setColumnStretch(place, bool(text))

    def show_quality(self, quality: Quality | None) -> None:
        self.numbers.setText(in_words(quality) if quality else "")
        self.numbers.setVisible(quality is not None)
