"""`balm translate` and `balm reconstruct`: one line out for each line in, as the lines arrive."""

import io
import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

import balm_core
from balm_core.results import Candidate, Translation
from balm_core.text.files import EncodingError, open_file, read_lines


def translate_lines(arguments: Namespace) -> None:
    with ExitStack() as stack:
        blocks = _input(arguments, stack)
        model = balm_core.load(
            arguments.model, device=arguments.device or "auto", precision=arguments.precision or "auto"
        )
        for note in model.notes:
            print(f"balm: {note}", file=sys.stderr)
        search = {"beam": arguments.beam, "alternatives": arguments.alternatives}
        work: Callable[[list[str]], list[Translation]]
        if arguments.command == "translate":
            work = partial(model.translate, reverse=arguments.reverse, **search)
        else:
            work = partial(model.reconstruct, language=arguments.language, **search)
        work([])  # A wrong option is refused now, not after the user has typed a line.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        done = 0
        try:
            for lines in blocks:
                _report(work(lines), done, arguments)
                done += len(lines)
        except EncodingError as error:
            raise error.with_advice() from error


def _input(arguments: Namespace, stack: ExitStack) -> Iterator[list[str]]:
    if arguments.text:
        return iter([" ".join(arguments.text).replace("\r\n", "\n").removesuffix("\n").split("\n")])
    if arguments.input and str(arguments.input) != "-":
        return read_lines(
            stack.enter_context(open_file(arguments.input)), str(arguments.input), arguments.encoding
        )
    if sys.stdin is None or not isinstance(sys.stdin.buffer, io.BufferedIOBase):
        raise balm_core.BalmError("There is no standard input; give TEXT or --input.")
    return read_lines(sys.stdin.buffer, "Standard input", arguments.encoding)


def _report(results: list[Translation], done: int, arguments: Namespace) -> None:
    if arguments.json:
        lines = [
            json.dumps(_record(result, arguments.alternatives > 0), ensure_ascii=False) for result in results
        ]
        # JSON allows these three bare, but some readers end a line at them.
        lines = [line.translate({c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)}) for line in lines]
    else:
        lines = [result.text for result in results]
    print("\n".join(lines), flush=True)
    if not arguments.json:
        numbered = enumerate(results, done + 1)
        sys.stderr.write(
            "".join(f"balm: line {n}: {flag}\n" for n, result in numbered for flag in result.warnings)
        )
    if sys.stderr.isatty() and not sys.stdout.isatty() and done + len(results) > 100:
        print(f"balm: {done + len(results):,} lines", end="\r", file=sys.stderr)


def _record(result: Translation, with_alternatives: bool) -> dict[str, Any]:
    record: dict[str, Any] = {
        "source": result.source,
        "translation": result.text,
        "warnings": list(map(str, result.warnings)),
    }
    if with_alternatives:
        record["sentences"] = [
            {"source": sentence.source, "candidates": list(map(_candidate, sentence.candidates))}
            for sentence in result.sentences
        ]
    return record


def _candidate(candidate: Candidate) -> dict[str, Any]:
    return {
        "text": candidate.text,
        "score": round(candidate.score, 4),
        "warnings": list(map(str, candidate.warnings)),
    }
