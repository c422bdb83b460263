"""What the `balm` command accepts."""

import argparse
from pathlib import Path
from typing import NoReturn

from balm_core import BalmError, __version__
from balm_core.limits import DEFAULT_BEAM


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BalmError(f"{message[0].upper()}{message[1:]}; see '{self.prog} --help'.")


def _model_options() -> Parser:
    # Without defaults, so that they may stand before the command as well as after it.
    options = Parser(add_help=False, argument_default=argparse.SUPPRESS)
    options.add_argument("--model", type=Path, metavar="DIR", help="a model folder (default: the starter)")
    options.add_argument("--device", help="auto (the default), cpu, cuda, cuda:N or mps")
    options.add_argument("--precision", help="auto (int8 on a CPU, else float32), int8 or float32")
    return options


def _add_text_options(command: argparse.ArgumentParser, beam: int) -> None:
    command.add_argument("text", nargs="*", metavar="TEXT", help="the text (default: standard input)")
    command.add_argument("--input", type=Path, metavar="FILE", help="read this file")
    command.add_argument("--encoding", default="utf-8", help="of the input (default: UTF-8); output is UTF-8")
    command.add_argument("--beam", type=int, default=beam, metavar="N", help=f"1 is greedy (default: {beam})")
    command.add_argument("--json", action="store_true", help="print one JSON object a line")
    command.add_argument(
        "--alternatives", type=int, default=0, metavar="N", help="with --json: up to N more for each sentence"
    )


def parse(argv: list[str] | None) -> argparse.Namespace:
    shared = [_model_options()]
    parser = Parser(
        prog="balm",
        description="A translator that shows its work. Without a command, it opens the window.",
        parents=shared,
    )
    parser.add_argument("--version", action="version", version=f"balm {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    summary = "translate text, one line out for each line in"
    translate = commands.add_parser("translate", help=summary, description=summary, parents=shared)
    _add_text_options(translate, DEFAULT_BEAM)
    translate.add_argument(
        "--reverse", action="store_true", help="from the model's target language to its source"
    )

    summary = "the autoencoder: text, through its thoughts, back into the same language"
    reconstruct = commands.add_parser("reconstruct", help=summary, description=summary, parents=shared)
    reconstruct.add_argument(
        "--language", required=True, type=str.lower, help="the text's language, such as de or en"
    )
    _add_text_options(reconstruct, 1)

    arguments = parser.parse_args(argv, argparse.Namespace(model=None, device=None, precision=None))
    if arguments.command and arguments.text and arguments.input:
        parser.error("give TEXT or --input, not both")
    if arguments.command and arguments.alternatives and not arguments.json:
        parser.error("--alternatives needs --json")
    return arguments
