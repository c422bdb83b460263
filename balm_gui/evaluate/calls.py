"""What the panel's own processes do. No Qt."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from balm_core.corpora.corpus import Reading
from balm_core.evaluation.export import check_export, export_evaluation
from balm_core.evaluation.records import Evaluation, Row, Step
from balm_core.limits import DEFAULT_BEAM
from balm_core.samples import SAMPLES
from balm_gui import service


class Request(msgspec.Struct, frozen=True):
    """What the user asks for. The panel remembers it as JSON."""

    corpus: tuple[str, ...] = (SAMPLES,)
    against: str = ""
    diagnose: bool = True
    reverse: bool = False
    beam: int = DEFAULT_BEAM
    reading: Reading = Reading()


# A process serves one evaluation or one export, and ends with it.
_steps: list[Iterator[Step]] = []
_rows: list[Row] = []


def advance(choice: service.Choice, request: Request) -> Step | None:
    """The evaluation's next step, or None after its last."""
    if not _steps:
        service.give_way()
        from balm_core.evaluation.job import Job

        _steps.append(iter(Job(service.model_for(choice), **msgspec.structs.asdict(request))))
    return next(_steps[0], None)


def receive(rows: list[Row]) -> None:
    _rows.extend(rows)


def export(summary: Evaluation, path: Path, inputs: tuple[str, ...]) -> None:
    """With the rows that were received."""
    check_export(path, inputs)
    export_evaluation(msgspec.structs.replace(summary, rows=tuple(_rows)), path)
