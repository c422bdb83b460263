"""What the commands share: loading the model, and printing results and progress."""

import io
import json
import shutil
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

import balm_core
from balm_core.corpora.corpus import Progress

CLEAR = "\r\x1b[K"
QUIET_INTERVAL = 30  # seconds between lines of progress, where they cannot be written over
# JSON allows these three bare, but some readers end a line at them.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def load_model(arguments: Namespace) -> "balm_core.Model":
    model = balm_core.load(
        arguments.model, device=arguments.device or "auto", precision=arguments.precision or "auto"
    )
    for note in model.notes:
        say(note)
    return model


def use_utf8() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # for a file's name


def json_line(value: object) -> str:
    """Of anything that msgspec can encode."""
    return json.dumps(msgspec.to_builtins(value), ensure_ascii=False).translate(_LINE_ENDS)


def say(line: str) -> None:
    """A line that stays."""
    sys.stderr.write(f"{CLEAR * sys.stderr.isatty()}balm: {line}\n")


def show_status(line: str) -> None:
    """On a terminal, a line that the next one writes over."""
    if sys.stderr.isatty():
        print(CLEAR + line[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)


@contextmanager
def progress_shown() -> Iterator[Progress]:
    """Gives a function of what is being done, how much is done, and of how much (0 if that is unknown)."""
    due = time.monotonic() + QUIET_INTERVAL

    def show(what: str, done: int, total: int) -> None:
        nonlocal due
        line = f"{what}, {done / total:.0%}" if total else f"{what}, {done:,}" if done else what
        show_status(f"balm: {line}")
        if not sys.stderr.isatty() and time.monotonic() > due:
            due = time.monotonic() + QUIET_INTERVAL
            say(line)

    try:
        yield show
    finally:
        show_status("")
