"""`balm evaluate`: a model's scores on a corpus, and the stages behind its errors."""

from argparse import Namespace
from itertools import groupby

import msgspec

from balm_cli.arguments import reading_of
from balm_cli.output import json_line, load_model, progress_shown, say, show_status, use_utf8
from balm_core.diagnosis.trace import STAGES
from balm_core.evaluation import words
from balm_core.evaluation.blame import TITLES
from balm_core.evaluation.export import check_export, export_evaluation
from balm_core.evaluation.job import Job
from balm_core.evaluation.records import Comparison, Evaluation, Group, Scores
from balm_core.phrases import on_one_line

DIFFERENCES_SHOWN = 5
WIDEST = 200  # characters of one text


def evaluate_corpus(arguments: Namespace) -> None:
    if arguments.export:
        check_export(arguments.export, arguments.corpus)
    use_utf8()
    with progress_shown() as progress:
        job = Job(
            load_model(arguments),
            arguments.corpus,
            against=arguments.against,
            diagnose=not arguments.scores_only,
            reverse=arguments.reverse,
            beam=arguments.beam,
            reading=reading_of(arguments),
            progress=progress,
        )
        _follow(job, is_quiet=arguments.json)
    evaluation = job.result
    if arguments.json:
        summary = msgspec.structs.asdict(evaluation)
        del summary["rows"]
        print(json_line(summary), flush=True)
    elif evaluation.groups:
        _print(_blame(evaluation))
    if arguments.export:
        export_evaluation(evaluation, arguments.export)


def _follow(job: Job, is_quiet: bool) -> None:
    """Print each result as soon as it is known, so that Ctrl+C during the diagnosis loses no score."""
    known: Evaluation | None = None
    for summary in filter(None, (step.summary for step in job)):
        for warning in summary.warnings[len(known.warnings) if known else 0 :]:
            say(warning)
        if not (is_quiet or known):
            _print(_scores(summary))
        elif not is_quiet and known and summary.against and not known.against:
            _print(_comparison(summary, summary.against))
        known = summary


def _print(lines: list[str]) -> None:
    show_status("")
    print("\n".join(lines), flush=True)


def _scores(evaluation: Evaluation) -> list[str]:
    return [
        words.subject(evaluation),
        *(own.layout for own in evaluation.corpora),
        "",
        *map("{}  {}".format, _score_lines(evaluation), evaluation.signatures),
        words.INTERVALS,
    ]


def _score_lines(scores: Scores) -> list[str]:
    both = ("BLEU", scores.bleu, scores.bleu_interval), ("chrF", scores.chrf, scores.chrf_interval)
    return [f"{name} {value:5.1f}  {f'({words.span(interval)})':14}" for name, value, interval in both]


def _comparison(evaluation: Evaluation, other: Comparison) -> list[str]:
    lines = ["", f"Against {other.model}"]
    for line, own in zip(_score_lines(other), (other.bleu_difference, other.chrf_difference), strict=True):
        lines.append(f"{line}  {evaluation.model} is at {words.signed(own.value)} ({words.tested(own)})")
    lines.append(words.compared(evaluation))
    for row in other.most_different[:DIFFERENCES_SHOWN]:
        texts = [("source", row.source), ("reference", row.reference)]
        texts += [(evaluation.model, row.translation), (other.model, row.other or "")]
        lines += ["", f"Line {row.line}, chrF {row.chrf:.1f} against {row.other_chrf:.1f}"]
        lines += _aligned([[f"  {name}", on_one_line(text, WIDEST)] for name, text in texts], "<")
    return lines


def _blame(evaluation: Evaluation) -> list[str]:
    table = [["", "sentences", "errors", *STAGES, "inconclusive"]]
    for by, groups in groupby(evaluation.groups, lambda group: group.by):
        if TITLES[by]:
            table.append([TITLES[by], *[""] * (len(table[0]) - 1)])
        table += map(_group, groups)
    return ["", words.blamed(evaluation), "", *_aligned(table, ">")]


def _group(group: Group) -> list[str]:
    shares = (f"{group.shares[s]:.0%} ({group.verdicts[s]:,})" if group.verdicts[s] else "-" for s in STAGES)
    name = "  " * (group.by != "overall") + group.name
    return [name, f"{group.sentences:,}", f"{group.errors:,}", *shares, f"{group.verdicts['inconclusive']:,}"]


def _aligned(table: list[list[str]], side: str) -> list[str]:
    """The first column is always flush left."""
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    return [
        "  ".join([name.ljust(first), *map("{:{}{}}".format, cells, side * len(cells), widths)]).rstrip()
        for name, *cells in table
    ]
