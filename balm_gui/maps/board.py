"""The corpus's maps: both thought-spaces side by side, or the joint view."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEasingCurve, QVariantAnimation, Signal

from balm_core.maps.plane import frame
from balm_core.maps.records import SOURCE, TARGET, UNKNOWN, Chart, Placed, Points, Rows, Side, View
from balm_gui.maps.canvas import Canvas
from balm_gui.maps.figure import Figure
from balm_gui.maps.focus import Focus
from balm_gui.maps.mapper import Mapper
from balm_gui.theme import Theme

GLIDE = 220  # milliseconds in which the typed sentence reaches its new place


class Board(Figure):
    picked = Signal()  # the user selected a sentence on a map
    spanned = Signal(int)  # and now a second one, with Shift
    gathered = Signal()

    def __init__(self, mapper: Mapper, focus: Focus, theme: Theme, breathe: Callable[[], None]) -> None:
        canvases = []
        for _ in (SOURCE, TARGET):
            canvases.append(Canvas(theme, partial(_describe, mapper)))
            breathe()
        super().__init__(theme, canvases)
        self._mapper, self._focus = mapper, focus
        self.is_joint, self.is_linked, self.shows_walk = False, True, False
        self._placed: Placed | None = None
        self._origins: list[Points | None] = [None, None]  # from which the typed sentence glides, on each map
        self._glide = QVariantAnimation(self, duration=GLIDE, startValue=0.0, endValue=1.0)
        self._glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._glide.valueChanged.connect(lambda _: self._mark())
        for place, canvas in enumerate(self.canvases):
            canvas.hovered.connect(focus.hover)
            canvas.clicked.connect(partial(self._click, place))
            canvas.lassoed.connect(self._lasso)
            canvas.moved.connect(partial(self._follow, place))
        self.legend.picked.connect(self._gather_class)
        for signal in (mapper.cleared, mapper.laid_out):
            signal.connect(self._arrange)
        for signal in (mapper.coloured, focus.group_changed, theme.changed):
            signal.connect(self._draw)
        for signal in (focus.hovered_changed, focus.subject_changed, focus.walk_changed):
            signal.connect(self._mark)

    @property
    def sides(self) -> list[int]:
        """The side that each map shows."""
        layout = self._mapper.layout
        return [] if layout is None else [TARGET] if self._has_arrows else list(range(len(layout.points)))

    @property
    def _has_arrows(self) -> bool:
        return self.is_joint and self._mapper.layout is not None and self._mapper.layout.bridged is not None

    def set_joint(self, is_joint: bool) -> None:
        if is_joint != self.is_joint:
            self.is_joint = is_joint
            self._arrange()
            self._focus.turn_to(self.sides[0] if self.sides else SOURCE)

    def show_walk(self, is_shown: bool) -> None:
        self.shows_walk = is_shown
        self._mark()

    def set_lassoing(self, is_on: bool) -> None:
        for canvas in self.canvases:
            canvas.set_lassoing(is_on)

    def fit(self) -> None:
        for canvas in self.canvases:
            canvas.fit()

    def reveal(self, row: int) -> None:
        self._focus.select(row)
        for canvas in self.canvases:
            canvas.reveal(row)

    def _arrange(self) -> None:
        chart, layout = self._mapper.chart, self._mapper.layout
        if chart and layout:
            self.entitle(*(self._title(chart, side) for side in self.sides))
            self.show_quality(chart.quality)
            for canvas, side in zip(self.canvases, self.sides, strict=False):
                tails = [layout.bridged] if self._has_arrows and layout.bridged is not None else []
                canvas.set_home(frame(layout.points[side], *tails))
                canvas.name_axes(*_axis_names(chart.sides[side], layout.view))
        self._origins = [None, None]
        self._draw()
        self._mark()

    def _title(self, chart: Chart, side: int) -> str:
        name = chart.sides[side].name
        if self._has_arrows:
            return f"Arrows from the bridge's outputs to their {name} references"
        return f"{name} thoughts" + ", from the bridge" * (side != SOURCE and not chart.is_paired)

    def _draw(self) -> None:
        layout, colouring, sides = self._mapper.layout, self._mapper.colouring, self.sides
        for place, canvas in enumerate(self.canvases):
            if layout and place < len(sides):
                tails = layout.bridged if self._has_arrows else None
                canvas.show_points(layout.points[sides[place]], tails, colouring, self._focus.group)
            else:
                canvas.show_points(None, None, None, None)
        self.legend.show_colouring(colouring)

    def _mark(self) -> None:
        focus, walk = self._focus, self._focus.walk if self.shows_walk else None
        if focus.placed is not self._placed:
            self._placed, trails = focus.placed, (own.overlay.trail for own in self.canvases)
            self._origins = [None if own is None or not len(own) else own[-1] for own in trails]
            self._glide.stop()
            self._glide.start()
        for canvas, side, origin in zip(self.canvases, self.sides, self._origins, strict=False):
            own = canvas.overlay
            own.hovered, own.selected = focus.hovered, focus.selected
            own.near = [] if walk else [near.row for near in focus.near(side)]
            own.path, own.stride = walk.paths[side] if walk else None, focus.stride
            own.trail, own.typed = (
                (focus.placed.trails[side].copy(), focus.placed.text) if focus.placed else (None, "")
            )
            if own.trail is not None and origin is not None:
                own.trail[-1:] += (1 - self._glide.currentValue()) * (origin - own.trail[-1:])
            canvas.redraw()

    def _click(self, place: int, row: int | None, has_shift: bool) -> None:
        if has_shift and row is not None and self._focus.selected is not None:
            self.spanned.emit(row)
            return
        self._focus.select(row)
        if row is not None:
            self._focus.turn_to(self.sides[place])
            self.picked.emit()

    def _lasso(self, rows: Rows) -> None:
        self._focus.gather(rows if len(rows) else None, "Lassoed")
        self.gathered.emit()

    def _gather_class(self, own: int, label: str) -> None:
        """A second click lets go."""
        if colouring := self._mapper.colouring:
            name = f"{colouring.scheme.capitalize()} {label}"
            is_held = self._focus.group is not None and self._focus.group_name == name
            self._focus.gather(None if is_held else np.flatnonzero(colouring.classes == own), name)
            self.gathered.emit()

    def _follow(self, place: int) -> None:
        if self.is_linked and len(self.sides) == 2:
            leader, other = self.canvases[place], self.canvases[1 - place]
            other.look_at(leader.view.carried(leader.home, other.home))


def _describe(mapper: Mapper, row: int) -> list[str]:
    lines, colouring = [side[row] for side in mapper.texts], mapper.colouring
    if colouring and (own := colouring.classes[row]) != UNKNOWN:
        lines.append(f"{colouring.scheme.capitalize()}: {colouring.labels[own]}")
    return lines


def _axis_names(side: Side, view: View) -> list[str]:
    if view.is_tsne:
        return ["t-SNE 1", "t-SNE 2"]
    return [f"PC {own + 1} · {side.components[own].share:.1%}" for own in (view.across, view.up)]
