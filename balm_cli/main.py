"""The entry point: runs a command, and turns a user's mistake into one sentence and exit status 2."""

import os
import sys
from argparse import Namespace

from balm_cli.arguments import parse
from balm_core import paths
from balm_core.errors import BalmError, first_line
from balm_core.hybrid.manifest import outline_of


def main(argv: list[str] | None = None) -> int:
    try:
        arguments = parse(argv)
        if arguments.command is None:
            from balm_gui.app import run

            return run(arguments.model, arguments.device, arguments.precision)
        return _command(arguments)
    except BalmError as error:
        print(f"balm: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # What is still buffered cannot be written either, and Python would try again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # The reader has seen enough, as `head` does.
            return 141
        print(f"balm: Cannot write the output: {first_line(error)}.", file=sys.stderr)
        return 2


def _command(arguments: Namespace) -> int:
    """Each is imported when it is wanted, so that none waits for another's libraries."""
    match arguments.command:
        case "translate" | "reconstruct":
            from balm_cli.lines import translate_lines

            translate_lines(arguments)
        case "diagnose":
            from balm_cli.diagnose import diagnose_lines

            diagnose_lines(arguments)
        case "evaluate":
            from balm_cli.evaluate import evaluate_corpus

            evaluate_corpus(arguments)
        case "calibrate":
            from balm_cli.calibrate import calibrate_model

            calibrate_model(arguments)
        case "geometry":
            from balm_cli.geometry import show_geometry

            show_geometry(arguments)
        case "corpus":
            from balm_cli.corpus import show_corpus

            config = outline_of(arguments.model or paths.starter())
            arguments.languages = arguments.languages or config.direction(reverse=False)
            show_corpus(arguments)
        case "study":
            from balm_cli.study import run_study

            return run_study(arguments)
        case "runs":
            from balm_cli.training import list_runs

            list_runs(arguments)
        case _:
            from balm_cli.training import train

            return train(arguments)
    return 0
