"""What the `balm` command accepts."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from balm_core import BalmError, __version__
from balm_core.corpora.corpus import Reading
from balm_core.limits import DEFAULT_BEAM
from trainers.options import Option, options, options_of
from trainers.settings import RECIPES
from trainers.studies.records import STUDIES, Conditions

Adder = Callable[[str, str], argparse.ArgumentParser]  # makes a command of its name and its summary

_METAVARS = {"number": "N", "pairs": "CORPUS", "text": "CORPUS", "lines": "TEXT", "encoder": "NAME"}
_METAVARS |= dict.fromkeys(("model", "folder", "out"), "DIR")
_READING = ("encoding", "columns", "data_folder")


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
    _add_beam(command, beam)
    _add_json(command)


def _add_beam(command: argparse.ArgumentParser, beam: int) -> None:
    command.add_argument("--beam", type=int, default=beam, metavar="N", help=f"1 is greedy (default: {beam})")


def _add_alternatives(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--alternatives", type=int, default=0, metavar="N", help="with --json: up to N more for each sentence"
    )


def _add_reverse(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--reverse", action="store_true", help="from the model's target language to its source"
    )


def _add_export(command: argparse.ArgumentParser) -> None:
    command.add_argument("--export", type=Path, metavar="FILE", help="also write a .json, .csv or .html file")


def _add_corpus(command: argparse.ArgumentParser) -> None:
    command.add_argument("corpus", nargs="+", metavar="CORPUS", help="files, or names such as multi30k:val")
    _add_settings(command, "finetune", only=_READING)


def reading_of(arguments: argparse.Namespace) -> Reading:
    return Reading(arguments.encoding or "utf-8", arguments.columns or "", str(arguments.data_folder or ""))


def _add_json(command: argparse.ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help="print one JSON object a line")


def _add_settings(command: argparse.ArgumentParser, recipe: str, only: tuple[str, ...] = ()) -> None:
    for option in options(recipe):
        if not only and option.name == "corpus":
            command.add_argument("corpus", nargs="*", metavar="CORPUS", help=_help(option))
        elif not only or option.name in only:
            _add_option(command, option, has_default=bool(only) and option.default != ())


def _add_option(command: argparse.ArgumentParser, option: Option, has_default: bool = False) -> None:
    """Values stay text here: `trainers.options` checks them, for the window and for Python too."""
    more: dict[str, Any] = {"default": option.default if has_default else argparse.SUPPRESS}
    if option.kind == "switch":
        more["action"] = "store_true"
    else:
        more["metavar"] = "|".join(option.choices) or _METAVARS.get(option.kind, "VALUE")
    if isinstance(option.default, tuple):
        more |= {"nargs": "+", "action": "extend"}
    command.add_argument(
        option.flag, help=_help(option), required=option.required or option.name == "out", **more
    )


def _help(option: Option) -> str:
    text, default = f"{option.title.lower()}: {option.description}", option.default
    if not default or option.kind == "choices" or "default" in text:
        return text
    return f"{text} (default: {' '.join(map(str, default)) if isinstance(default, tuple) else default})"


def _add_recipe(commands: Any, recipe: str) -> None:
    summary = RECIPES[recipe].__doc__ or ""
    command = commands.add_parser(recipe, help=summary[0].lower() + summary[1:-1], description=summary)
    command.set_defaults(recipe=recipe)
    _add_settings(command, recipe)
    _add_json(command)
    summary = "for curves and checkpoints (default: with your runs)"
    # torchrun would take a plain --run for one of its own options, cut short.
    command.add_argument("--run-folder", dest="run", type=Path, metavar="DIR", help=summary)


def _add_debugging_commands(add: Adder) -> None:
    diagnose = add("diagnose", "show what each stage made of a sentence, and name the one at fault")
    diagnose.epilog = "A line of input is a source, or a source, a tab and its reference."
    _add_text_options(diagnose, DEFAULT_BEAM)
    diagnose.add_argument("--reference", default="", metavar="TEXT", help="a right translation of TEXT")
    _add_reverse(diagnose)
    diagnose.add_argument("--start", default="", metavar="TEXT", help="words that the output must begin with")
    diagnose.add_argument(
        "--influence", action="store_true", help="add which source words each output word depends on"
    )
    _add_export(diagnose)

    evaluate = add("evaluate", "score a model on a corpus, and count the errors that each stage causes")
    _add_corpus(evaluate)
    _add_beam(evaluate, DEFAULT_BEAM)
    _add_reverse(evaluate)
    evaluate.add_argument(
        "--against",
        default="",
        metavar="MODEL",
        help="compare with a BALM model folder, 'starter', or a Hugging Face model by name or folder",
    )
    evaluate.add_argument(
        "--scores-only", action="store_true", help="skip the diagnosis, which takes longest"
    )
    _add_export(evaluate)
    _add_json(evaluate)

    calibrate = add("calibrate", "copy a model, with the debugger calibrated on your held-out pairs")
    _add_corpus(calibrate)
    calibrate.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    _add_reverse(calibrate)


def _add_geometry(add: Adder) -> None:
    command = add("geometry", "measure how an encoder's layers arrange words in space")
    command.add_argument(
        "--encoder",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="Hugging Face models by name or folder, BALM models, hybrids or 'starter' (default: the model)",
    )
    command.add_argument(
        "--input", nargs="+", action="extend", required=True, metavar="FILE", help="a corpus, or 'samples'"
    )
    command.add_argument("--unit", choices=("word", "piece"), default="word", help="(default: word)")
    command.add_argument("--language", type=str.lower, help="of the text (default: one of the model's)")
    command.add_argument("--sentences", type=int, default=0, metavar="N", help="only N, drawn at random")
    command.add_argument(
        "--before-and-after", action="store_true", help="also what a BALM model or a hybrid was trained from"
    )
    _add_settings(command, "finetune", only=_READING)
    _add_json(command)


def _add_training_commands(commands: Any, add: Adder) -> None:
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
    _add_settings(corpus, "finetune", only=("test", *_READING))
    _add_json(corpus)


def _add_study(add: Adder) -> None:
    command = add("study", "put one of the thesis's claims to the test")
    command.add_argument("name", choices=STUDIES, help=" ".join(f"{n}: {own}" for n, own in STUDIES.items()))
    command.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="for all studies; what is done there is kept"
    )
    for option in options_of(Conditions):
        _add_option(command, option)
    _add_settings(command, "finetune", only=("data_folder",))


def parse(argv: list[str] | None) -> argparse.Namespace:
    shared = [_model_options()]
    parser = Parser(
        prog="balm",
        description="A translator that shows its work. Without a command, it opens the window.",
        parents=shared,
    )
    parser.add_argument("--version", action="version", version=f"balm {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, parents=shared)

    translate = add("translate", "translate text, one line out for each line in")
    _add_text_options(translate, DEFAULT_BEAM)
    _add_alternatives(translate)
    _add_reverse(translate)

    reconstruct = add(
        "reconstruct", "the autoencoder: text, through its thoughts, back into the same language"
    )
    reconstruct.add_argument(
        "--language", required=True, type=str.lower, help="the text's language, such as de or en"
    )
    _add_text_options(reconstruct, 1)
    _add_alternatives(reconstruct)

    _add_debugging_commands(add)
    _add_geometry(add)
    _add_training_commands(commands, add)
    _add_study(add)

    arguments = parser.parse_args(argv, argparse.Namespace(model=None, device=None, precision=None))
    has_text = hasattr(arguments, "text")
    if has_text and arguments.text and arguments.input:
        parser.error("give TEXT or --input, not both")
    if getattr(arguments, "alternatives", 0) and not arguments.json:
        parser.error("--alternatives needs --json")
    return arguments
