"""What the user is looking at on a map, without widgets. All views show the same."""

from PySide6.QtCore import QObject, Signal

from balm_core.diagnosis.trace import Case
from balm_core.maps.records import SOURCE, Near, Placed, Rows, Walk
from balm_gui.maps import calls
from balm_gui.maps.mapper import Mapper

NEAR, PLACE, WALK, FIND = "near", "place", "walk", "find"


class Focus(QObject):
    hovered_changed = Signal()
    subject_changed = Signal()  # the selected or the typed sentence, their neighbours, or `side`
    group_changed = Signal()
    walk_changed = Signal()

    def __init__(self, mapper: Mapper) -> None:
        super().__init__(mapper)
        self._mapper, self._caller = mapper, mapper.caller
        self.side = SOURCE  # whose neighbours and axes are listed
        self.hovered: int | None = None
        self.selected: int | None = None
        self.typed, self.language = "", ""
        self.placed: Placed | None = None
        self.group: Rows | None = None
        self.group_name, self.is_found = "", False  # whether a search made the group
        self.ends = "", ""  # of the walk
        self.walk: Walk | None = None
        self.stride = 0
        self._near: tuple[tuple[Near, ...], ...] = ()
        mapper.cleared.connect(self._clear)
        mapper.laid_out.connect(self._move)

    @property
    def typed_side(self) -> int | None:
        """None if the map has no side in the typed sentence's language."""
        codes = [side.language for side in self._mapper.chart.sides] if self._mapper.chart else []
        return codes.index(self.language) if self.language in codes else None

    def near(self, side: int) -> tuple[Near, ...]:
        """The neighbours of the selected sentence, or else of the typed one."""
        sides = self.placed.neighbours if self.selected is None and self.placed else self._near
        return sides[side] if sides else ()

    def question(self) -> tuple[Case, bool] | None:
        """What Debug would be asked, and whether that is in reverse."""
        chart, model = self._mapper.chart, self._mapper.state.model
        if not (chart and model):
            return None
        if self.selected is not None:
            case, language = (
                Case(*(side[self.selected] for side in self._mapper.texts)),
                chart.sides[0].language,
            )
        elif self.placed:
            case, language = Case(self.placed.text), self.language
        else:
            return None
        config = model.manifest.config
        return (case, language != config.source) if config.translates_from(language) else None

    def hover(self, row: int | None) -> None:
        if row != self.hovered:
            self.hovered = row
            self.hovered_changed.emit()

    def select(self, row: int | None) -> None:
        def found(near: tuple[tuple[Near, ...], ...]) -> None:
            self._near = near
            self.subject_changed.emit()

        self.selected = row
        self._caller.cancel(NEAR)
        if row is not None:
            self._caller.ask(NEAR, calls.neighbours, row, done=found)
        found(())

    def turn_to(self, side: int) -> None:
        self.side = side
        self.subject_changed.emit()

    def type(self, text: str, language: str) -> None:
        self.typed, self.language = " ".join(text.split()), language
        self.select(None)
        self._place()

    def gather(self, rows: Rows | None, name: str = "", is_found: bool = False) -> None:
        self._caller.cancel(FIND)
        self.group, self.group_name, self.is_found = rows, name, is_found
        self.group_changed.emit()

    def search(self, query: str) -> None:
        if query.strip() and self._mapper.chart:
            name = f"“{query.strip()}”"
            self._caller.ask(
                FIND, calls.find, query, done=lambda rows: self.gather(rows, name, is_found=True)
            )
        else:
            self.gather(None)

    def set_ends(self, first: str, last: str) -> None:
        self.ends = first, last
        self._caller.cancel(WALK)
        if first.strip() and last.strip() and (layout := self._mapper.layout):
            self._caller.ask(
                WALK, calls.walk, first, last, layout.view, self._mapper.state.beam, done=self._walked
            )
        self._walked(None)

    def step_to(self, stride: int) -> None:
        self.stride = stride
        self.walk_changed.emit()

    def _place(self) -> None:
        if self.typed and self.typed_side is not None and (layout := self._mapper.layout):
            self._caller.ask(PLACE, calls.place, self.typed, self.language, layout.view, done=self._placed)
        else:
            self._caller.cancel(PLACE)
            self._placed(None)

    def _placed(self, placed: Placed | None) -> None:
        self.placed = placed
        self.subject_changed.emit()

    def _walked(self, walk: Walk | None) -> None:
        self.walk = walk
        self.walk_changed.emit()

    def _move(self) -> None:
        """Places in the last axes mean nothing in these."""
        self._placed(None)
        self._place()
        self.set_ends(*self.ends)

    def _clear(self) -> None:
        self.side, self.hovered, self.placed, self.walk = SOURCE, None, None, None
        self.selected, self._near, self.group, self.ends = None, (), None, ("", "")
        self.is_found = False
        for signal in (self.subject_changed, self.group_changed, self.walk_changed):
            signal.emit()
