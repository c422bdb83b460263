"""Traces and evaluations as CSV, a sentence in each row."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from balm_core.diagnosis.trace import Trace
from balm_core.evaluation.records import Evaluation

# What a spreadsheet would take for a formula, a number or a date.
_NOT_TEXT = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]|[\d\s.,:/%$€()-]+(?:[eE][+-]?\d+)?\Z")


def evaluation_csv(evaluation: Evaluation) -> str:
    columns = ["corpus", "line", "source", "reference", "translation", "chrf", "words"]
    if evaluation.diagnosed:
        columns += ["verdict", "risk", "rarity", "explanation"]
    if evaluation.against:
        columns += ["other", "other_chrf"]
    return as_csv(columns, ([getattr(row, name) for name in columns] for row in evaluation.rows))


def traces_csv(traces: Sequence[Trace]) -> str:
    records = list(map(_flat, traces))
    columns = list(dict.fromkeys(name for record in records for name in record))
    return as_csv(columns, (map(record.get, columns) for record in records))


def _flat(trace: Trace) -> dict[str, object]:
    names = ("source", "reference", "translation", "verdict", "risk", "chrf", "explanation", "own_verdict")
    record = {name: getattr(trace, name) for name in names}
    record |= {"note": trace.note, "warnings": " ".join(trace.warnings), "model": trace.origin.model}
    for name, stage in trace.stages.items():
        record |= {name: stage.state, f"{name}: finding": stage.finding}
        record |= {f"{name}: {echo.name}": echo.returned for echo in stage.echoes}
        record |= {f"{name}: {measure.name} (value)": measure.value for measure in stage.measures}
    return record


def as_csv(columns: list[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # Without this mark, Excel reads UTF-8 as a legacy encoding.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 4)
    return f"'{value}" if isinstance(value, str) and _NOT_TEXT.match(value) else value
