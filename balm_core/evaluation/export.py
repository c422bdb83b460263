"""Traces and evaluations as JSON, CSV or HTML, going by the file's suffix."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from balm_core.diagnosis.trace import Trace
from balm_core.errors import BalmError, explained
from balm_core.evaluation.records import Evaluation
from balm_core.evaluation.spreadsheet import evaluation_csv, traces_csv
from balm_core.text.files import indented_json, write_text

FORMATS = {".html": "HTML report", ".csv": "CSV for a spreadsheet", ".json": "JSON"}


def check_export(path: Path, inputs: Iterable[str | Path] = ()) -> None:
    """Before long work: refuse a path that cannot be written, or that is one of the files being read."""
    _suffix(path)
    with explained(f"save {path}"):
        if path.is_dir():
            raise BalmError(f"Cannot save {path}: it is a folder.")
        if path.exists() and any(os.path.realpath(own) == os.path.realpath(path) for own in inputs):
            raise BalmError(f"Exporting to {path} would overwrite the input; choose another name.")
        tempfile.TemporaryFile(dir=path.resolve().parent).close()


def export_traces(traces: Sequence[Trace], path: Path) -> None:
    """As JSON, one trace is an object that `open_trace` reads, and any other number are an array."""
    match _suffix(path):
        case ".json":
            text = indented_json(traces[0] if len(traces) == 1 else list(traces))
        case ".csv":
            text = traces_csv(traces)
        case _:
            from balm_core.evaluation.report import traces_html

            text = traces_html(traces)
    write_text(Path(path), text)


def export_evaluation(evaluation: Evaluation, path: Path) -> None:
    match _suffix(path):
        case ".json":
            text = indented_json(evaluation)
        case ".csv":
            text = evaluation_csv(evaluation)
        case _:
            from balm_core.evaluation.report import evaluation_html

            text = evaluation_html(evaluation)
    write_text(Path(path), text)


def _suffix(path: Path) -> str:
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        raise BalmError(f"Cannot export to {path}: the name must end in .json, .csv or .html.")
    return suffix
