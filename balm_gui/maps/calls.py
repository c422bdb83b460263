"""What the panel's own process does. It holds one atlas. No Qt."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from balm_core.errors import BalmError
from balm_gui import service
from balm_gui.service import Loaded

if TYPE_CHECKING:
    from balm_core import Model
    from balm_core.engines.base import Floats
    from balm_core.maps.atlas import Atlas
    from balm_core.maps.records import Layout, Near, Placed, Points, Request, Rows, Scheme, Step, View, Walk

_atlases: list[Atlas] = []
_jobs: dict[str, Iterator[Step]] = {}


def warm_up(loaded: Loaded) -> None:
    """All that a first map would have to wait for, while the window builds the panel."""
    _model(loaded)
    import_module("balm_core.maps.charting")


def start_chart(name: str, loaded: Loaded, request: Request) -> Step | None:
    _atlases.clear()
    _jobs.clear()
    _jobs[name] = _chart(loaded, request)
    return advance(name)


def start_colouring(name: str, scheme: Scheme, beam: int, first: Rows | None) -> Step | None:
    _jobs[name] = _atlas().colour(scheme, beam, first)
    return advance(name)


def advance(name: str) -> Step | None:
    """A job's next step, or None after its last."""
    return next(_jobs[name], None)


def layout(view: View) -> Layout:
    return _atlas().layout(view)


def anchors() -> list[Floats]:
    return _atlas().anchors()


def embed(pictures: list[Points]) -> None:
    _atlas().embed(pictures)


def neighbours(row: int) -> tuple[tuple[Near, ...], ...]:
    return _atlas().neighbours(row)


def place(text: str, language: str, view: View) -> Placed:
    return _atlas().place(text, language, view)


def walk(first: str, last: str, view: View, beam: int) -> Walk:
    return _atlas().walk(first, last, view, beam)


def find(query: str) -> Rows:
    return _atlas().index.find(query)


def export(rows: Rows, path: Path) -> None:
    from balm_core.maps.export import write_rows

    write_rows(_atlas(), rows, path)


def lessons(rows: Rows) -> tuple[Path, int]:
    from balm_core.maps.export import write_lessons

    return write_lessons(_atlas(), rows)


def _atlas() -> Atlas:
    if not _atlases:
        raise BalmError("The map is gone, because its process has ended.")
    return _atlases[0]


def _model(loaded: Loaded) -> Model:
    """The weights that the window has open, which its folder may have held before or no longer."""
    service.give_way()
    is_other = service.model_for(loaded.choice).manifest != loaded.manifest
    if is_other and service.load(loaded.choice).manifest != loaded.manifest:
        raise BalmError("The model's folder has changed since it was opened; open it again.")
    return service.model_for(loaded.choice)


def _chart(loaded: Loaded, request: Request) -> Iterator[Step]:
    from balm_core.maps.charting import chart
    from balm_core.maps.records import Step

    atlas = yield from chart(_model(loaded), request)
    _atlases.append(atlas)
    activity = "Preparing the search for neighbours"
    yield Step(activity, found=atlas.chart)
    for space in atlas.spaces:
        space.nearest(space.thoughts[0])
        yield Step(activity)
