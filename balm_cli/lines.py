"""`balm translate` and `balm reconstruct`: one line out for each line in, as the lines arrive."""

import io
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

from balm_cli.output import json_line, load_model, show_status, use_utf8
from balm_core.errors import BalmError
from balm_core.results import Candidate, Translation
from balm_core.text.files import EncodingError, open_file, read_lines


def translate_lines(arguments: Namespace) -> None:
    with ExitStack() as stack:
        blocks = input_lines(arguments, stack)
        model = load_model(arguments)
        search = {"beam": arguments.beam, "alternatives": arguments.alternatives}
        work: Callable[[list[str]], list[Translation]]
        if arguments.command == "translate":
            work = partial(model.translate, reverse=arguments.reverse, **search)
        else:
            work = partial(model.reconstruct, language=arguments.language, **search)
        work([])  # A wrong option is refused now, not after the user has typed a line.
        use_utf8()
        done = 0
        for lines in blocks:
            _report(work(lines), done, arguments)
            done += len(lines)


def input_lines(arguments: Namespace, stack: ExitStack) -> Iterator[list[str]]:
    """From TEXT, --input or standard input, as many at a time as have arrived."""
    if arguments.text:
        return iter([" ".join(arguments.text).replace("\r\n", "\n").removesuffix("\n").split("\n")])
    if arguments.input and str(arguments.input) != "-":
        return _read(
            stack.enter_context(open_file(arguments.input)), str(arguments.input), arguments.encoding
        )
    if sys.stdin is None or not isinstance(sys.stdin.buffer, io.BufferedIOBase):
        raise BalmError("There is no standard input; give TEXT or --input.")
    return _read(sys.stdin.buffer, "Standard input", arguments.encoding)


def _read(stream: io.BufferedIOBase, name: str, encoding: str) -> Iterator[list[str]]:
    try:
        yield from read_lines(stream, name, encoding)
    except EncodingError as error:
        raise error.with_advice() from error


def _report(results: list[Translation], done: int, arguments: Namespace) -> None:
    if arguments.json:
        lines = [json_line(_record(result, arguments.alternatives > 0)) for result in results]
    else:
        lines = [result.text for result in results]
    print("\n".join(lines), flush=True)
    if not arguments.json:
        numbered = enumerate(results, done + 1)
        show_status("")
        sys.stderr.write(
            "".join(f"balm: line {n}: {flag}\n" for n, result in numbered for flag in result.warnings)
        )
    if not sys.stdout.isatty() and done + len(results) > 100:
        show_status(f"balm: {done + len(results):,} lines")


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
