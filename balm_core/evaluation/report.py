"""Traces and evaluations as HTML pages that need no other file, no script and no network."""

import heapq
from collections import Counter
from collections.abc import Sequence
from functools import cache

import jinja2

from balm_core import __version__, paths
from balm_core.diagnosis.trace import STAGES, VERDICTS, Trace
from balm_core.evaluation import words
from balm_core.evaluation.blame import TITLES
from balm_core.evaluation.records import Evaluation
from balm_core.phrases import counted
from balm_core.results import differences

MOST_ROWS = 5000  # A browser labours over more.
LONGEST_DIFF = 5000  # characters; the time that a diff takes grows with the square of the length


def evaluation_html(evaluation: Evaluation) -> str:
    rows = heapq.nsmallest(MOST_ROWS, evaluation.rows, key=lambda row: row.chrf)
    order = (*STAGES, "inconclusive", "ok", None)
    sections = {verdict: own for verdict in order if (own := [r for r in rows if r.verdict == verdict])}
    return (
        _templates().get_template("evaluation.html").render(e=evaluation, shown=len(rows), sections=sections)
    )


def traces_html(traces: Sequence[Trace]) -> str:
    counts = Counter(trace.verdict for trace in traces)
    verdicts = {verdict: counts[verdict] for verdict in VERDICTS if counts[verdict]}
    return _templates().get_template("traces.html").render(traces=traces, verdicts=verdicts)


def _runs(text: str, other: str) -> list[tuple[str, bool]]:
    return [(text, False)] if max(len(text), len(other)) > LONGEST_DIFF else list(differences(text, other))


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(paths.resource("reports")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        words=words, counted=counted, runs=_runs, STAGES=STAGES, TITLES=TITLES, version=__version__
    )
    environment.filters.update(percent="{:.0%}".format, score="{:.1f}".format, number="{:,}".format)
    return environment
