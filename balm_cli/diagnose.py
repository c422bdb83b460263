"""`balm diagnose`: a trace for each line, as the lines arrive."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import msgspec

from balm_cli.lines import input_lines
from balm_cli.output import json_line, load_model, progress_shown, show_status, use_utf8
from balm_cli.trace_text import influence_lines, trace_lines
from balm_core.corpora.corpus import Reading
from balm_core.diagnosis.debugger import DIAGNOSING, Debugger
from balm_core.diagnosis.probe import BLOCK
from balm_core.diagnosis.trace import Case, Trace
from balm_core.errors import BalmError
from balm_core.evaluation.export import check_export, export_traces
from balm_core.limits import LONGEST_TRACED


def diagnose_lines(arguments: Namespace) -> None:
    if arguments.reference and not arguments.text:
        raise BalmError("--reference goes with TEXT; in a file, put a tab and the reference after each line.")
    if arguments.export:
        check_export(arguments.export, filter(None, [arguments.input]))
    kept: list[Trace] = []
    with ExitStack() as stack:
        lines = input_lines(arguments, stack)
        debugger = load_model(arguments).debugger(arguments.reverse)
        is_table = arguments.input and _is_table(arguments.input)
        blocks = _table_cases(arguments, debugger) if is_table else _line_cases(lines, arguments)
        progress, done = stack.enter_context(progress_shown()), 0
        debugger.trace([], arguments.beam, progress)  # A wrong option is refused before a line is typed.
        use_utf8()
        for cases in blocks:
            traces = debugger.trace(cases, arguments.beam)
            show_status("")
            print("\n".join(_text(debugger, trace, arguments) for trace in traces), flush=True)
            kept += traces * bool(arguments.export)
            if (done := done + len(traces)) > 1 and not sys.stdout.isatty():
                progress(DIAGNOSING, done, 0)
    if arguments.export:
        export_traces(kept, arguments.export)


def _line_cases(blocks: Iterator[list[str]], arguments: Namespace) -> Iterator[list[Case]]:
    """The lines before a bad one are given before it is refused."""
    number = 0
    for lines in blocks:
        if arguments.reference:
            lines = ["\n".join(lines).replace("\t", " ")]
        cases: list[Case] = []
        for line in lines:
            number += 1
            source, reference, *more = [*filter(None, map(str.strip, line.split("\t"))), "", ""]
            if any(more) or max(len(source), len(reference)) > LONGEST_TRACED:
                yield from filter(None, [cases])
                raise BalmError(
                    f"Line {number} has more than two columns; give a source, a tab and a reference."
                    if any(more)
                    else f"Line {number} is past the debugger's limit of {LONGEST_TRACED:,} characters."
                )
            cases.append(Case(source, reference or arguments.reference, start=arguments.start))
            if len(cases) == BLOCK:
                yield cases
                cases = []
        yield from filter(None, [cases])


def _is_table(path: Path) -> bool:
    from balm_core.corpora.files import suffix
    from balm_core.corpora.formats import KEYED, WORKBOOKS

    return suffix(path) in (".csv", *KEYED, *WORKBOOKS)


def _table_cases(arguments: Namespace, debugger: Debugger) -> Iterator[list[Case]]:
    from balm_cli.corpus import read_corpus

    languages = debugger.probe.source, debugger.probe.target
    _, pairs = read_corpus([str(arguments.input)], languages, Reading(arguments.encoding))
    for start in range(0, len(pairs), BLOCK):
        yield [Case(*pair, start=arguments.start) for pair in pairs[start : start + BLOCK]]


def _text(debugger: Debugger, trace: Trace, arguments: Namespace) -> str:
    influence = debugger.influence(trace.case, arguments.beam) if arguments.influence else None
    if arguments.json:
        return json_line(msgspec.structs.asdict(trace) | ({"influence": influence} if influence else {}))
    return "\n".join([*trace_lines(trace), *(influence_lines(influence) if influence else ()), ""])
