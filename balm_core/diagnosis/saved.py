"""A trace as a file, which is one JSON object."""

from pathlib import Path

import msgspec

from balm_core.diagnosis.trace import FORMAT_VERSION, STAGES, Trace
from balm_core.errors import BalmError, first_line
from balm_core.limits import LARGEST_TRACE
from balm_core.text.files import indented_json, read_text, write_text


class _Header(msgspec.Struct):
    format_version: int


def save_trace(trace: Trace, path: Path) -> None:
    write_text(path, indented_json(trace))


def open_trace(path: Path) -> Trace:
    content = read_text(path, longest=LARGEST_TRACE)
    try:
        if msgspec.json.decode(content, type=_Header).format_version > FORMAT_VERSION:
            raise BalmError(f"{path} was saved by a newer BALM, so please update BALM.")
        trace = msgspec.json.decode(content, type=Trace)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BalmError(f"{path} is not a saved trace ({first_line(error)}).") from error
    if trace.stages.keys() != set(STAGES):
        raise BalmError(f"{path} is not a whole trace: it lacks a stage.")
    return msgspec.structs.replace(trace, stages={name: trace.stages[name] for name in STAGES})
