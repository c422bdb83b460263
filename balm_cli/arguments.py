"""What the `balm` command accepts."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

from balm_core import BalmError, __version__
from balm_core.limits import DEFAULT_BEAM
from trainers.options import options
from trainers.settings import RECIPES

_METAVARS = {"number": "N", "pairs": "CORPUS", "text": "CORPUS", "lines": "TEXT", "encoder": "NAME"}
_METAVARS |= dict.fromkeys(("model", "folder", "out"), "DIR")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BalmError(f"{message[0].upper()}{message[1:]}; see '{self.prog} --help'.")


def _model_options() -> Parser:
    # Without defaults, so that they may stand before the command as well as after it.
    shared = Parser(add_help=False, argument_default=argparse.SUPPRESS)
    shared.add_argument("--model", type=Path, metavar="DIR", help="a model folder (default: the starter)")
    shared.add_argument("--device", help="auto (the default), cpu, cuda, cuda:N or mps")
    shared.add_argument("--precision", help="auto (int8 on a CPU, else float32), int8 or float32")
    return shared


def _add_text_options(command: argparse.ArgumentParser, beam: int) -> None:
    command.add_argument("text", nargs="*", metavar="TEXT", help="the text (default: standard input)")
    command.add_argument("--input", type=Path, metavar="FILE", help="read this file")
    command.add_argument("--encoding", default="utf-8", help="of the input (default: UTF-8); output is UTF-8")
    command.add_argument("--beam", type=int, default=beam, metavar="N", help=f"1 is greedy (default: {beam})")
    _add_json(command)
    command.add_argument(
        "--alternatives", type=int, default=0, metavar="N", help="with --json: up to N more for each sentence"
    )


def _add_json(command: argparse.ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help="print one JSON object a line")


def _add_settings(command: argparse.ArgumentParser, recipe: str, only: tuple[str, ...] = ()) -> None:
    """Values stay text here: `parse_settings` checks them, for the window and for Python too."""
    for option in options(recipe):
        if only and option.name not in only:
            continue
        text, more = f"{option.title.lower()}: {option.description}", dict[str, Any]()
        if option.default and option.kind != "choices" and "default" not in text:
            text += f" (default: {option.default})"
        if option.name == "corpus":
            command.add_argument("corpus", nargs="*", metavar="CORPUS", help=text)
            continue
        if option.kind == "switch":
            more["action"] = "store_true"
        else:
            more["metavar"] = "|".join(option.choices) or _METAVARS.get(option.kind, "VALUE")
        if isinstance(option.default, tuple):
            more |= {"nargs": "+", "action": "extend"}
        default = option.default if only and option.default != () else argparse.SUPPRESS
        required = option.required or option.name == "out"
        command.add_argument(option.flag, help=text, default=default, required=required, **more)
    _add_json(command)


def _add_recipe(commands: Any, recipe: str) -> None:
    summary = RECIPES[recipe].__doc__ or ""
    command = commands.add_parser(recipe, help=summary[0].lower() + summary[1:-1], description=summary)
    command.set_defaults(recipe=recipe)
    _add_settings(command, recipe)
    summary = "for curves and checkpoints (default: with your runs)"
    # torchrun would take a plain --run for one of its own options, cut short.
    command.add_argument("--run-folder", dest="run", type=Path, metavar="DIR", help=summary)


def _add_training_commands(commands: Any, shared: list[Parser]) -> None:
    def add(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, parents=shared)

    _add_recipe(commands, "finetune")
    recipes = add("train", "train a model by a recipe").add_subparsers(metavar="RECIPE", required=True)
    for recipe in RECIPES:
        _add_recipe(recipes, recipe)

    resume = add("resume", "go on with a run that was stopped, was killed or failed")
    resume.add_argument("run", type=Path, metavar="RUN", help="its name or its folder")
    _add_json(resume)
    _add_json(add("runs", "list your runs, newest first"))

    corpus = add("corpus", "show how a corpus is read, and check it")
    corpus.add_argument("corpus", nargs="+", metavar="CORPUS", help="files, or names such as multi30k")
    corpus.add_argument(
        "--languages",
        type=lambda text: tuple(map(str.strip, text.lower().split(","))),
        metavar="CODES",
        help="such as cs,en; one for monolingual text (default: the model's)",
    )
    corpus.set_defaults(test=[])
    _add_settings(corpus, "finetune", only=("test", "encoding", "columns", "data_folder"))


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

    _add_training_commands(commands, shared)

    arguments = parser.parse_args(argv, argparse.Namespace(model=None, device=None, precision=None))
    has_text = hasattr(arguments, "text")
    if has_text and arguments.text and arguments.input:
        parser.error("give TEXT or --input, not both")
    if has_text and arguments.alternatives and not arguments.json:
        parser.error("--alternatives needs --json")
    return arguments
