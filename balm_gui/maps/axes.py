"""Choosing the components, and reading them from the sentences at their ends."""

from PySide6.QtWidgets import QFormLayout, QWidget

from balm_core.maps.records import View
from balm_gui.maps.focus import Focus
from balm_gui.maps.mapper import Mapper
from balm_gui.maps.rows import RowList, SideChoice
from balm_gui.theme import Theme
from balm_gui.widgets.basics import Choices, column, label, paragraph

_TSNE = "t-SNE keeps neighbours together. Its axes, and the distances between its islands, mean nothing."


class AxesPage(QWidget):
    def __init__(self, mapper: Mapper, focus: Focus, theme: Theme) -> None:
        super().__init__()
        self._mapper, self._focus = mapper, focus
        self._shown: object = None
        self.across, self.up = Choices("Component across"), Choices("Component up")
        self.summary = paragraph(role="muted")
        self.list = RowList(
            mapper, focus, theme, "The sentences at the ends of the axes", lambda own: own, "bottom"
        )
        form = QFormLayout()
        for name, own in (("Space", SideChoice(mapper, focus)), ("Across", self.across), ("Up", self.up)):
            form.addRow(label(name, "muted"), own)
        layout = column(self.summary, self.list, spacing=6)
        layout.insertLayout(0, form)
        self.setLayout(layout)
        self.across.activated.connect(lambda own: self._choose(own, mapper.view.up))
        self.up.activated.connect(lambda own: self._choose(mapper.view.across, own))
        for signal in (mapper.chosen, focus.subject_changed):
            signal.connect(self._show)

    def _choose(self, across: int, up: int) -> None:
        """Choosing the other axis's component swaps the two."""
        view = self._mapper.view
        self._mapper.look(View(across, up) if across != up else View(view.up, view.across))

    def _show(self) -> None:
        chart, view = self._mapper.chart, self._mapper.view
        side = chart.sides[self._focus.side] if chart else None
        if (side, view) == self._shown:
            return
        self._shown = side, view
        if side is None:
            self.list.sentences.show([])
            return
        names = [
            f"PC {number} · {own.share:.1%}" + " · two groups" * own.is_split
            for number, own in enumerate(side.components, 1)
        ]
        for choices, current in ((self.across, view.across), (self.up, view.up)):
            choices.clear()
            choices.addItems(names)
            choices.setCurrentIndex(current)
        across, up = side.components[view.across], side.components[view.up]
        share = f"{across.share + up.share:.1%} of the variance in {side.size:,} dimensions"
        first = side.components[0]
        is_skipped = first.is_split and 0 not in (view.across, view.up)
        skipped = f" PC 1 has {first.share:.1%}, but only tells two groups apart." * is_skipped
        self.summary.setText(_TSNE if view.is_tsne else f"These two have {share}.{skipped}")
        ends = {"left": across.low, "right": across.high, "bottom": up.low, "top": up.high}
        self.list.sentences.show(
            [] if view.is_tsne else [(row, end) for end, rows in ends.items() for row in rows]
        )
