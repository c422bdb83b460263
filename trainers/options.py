"""Settings as a list of options, as typed values, and as a command."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from glob import escape
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from balm_core import paths
from balm_core.corpora.files import missing, reporting, siblings
from balm_core.corpora.public import public_name
from balm_core.errors import BalmError
from balm_core.hybrid import read_hybrid_manifest
from balm_core.storage.manifest import read_manifest
from trainers.settings import (
    RECIPES,
    AnyHybrid,
    AnySettings,
    Autoencoder,
    Bridge,
    Finetune,
    HybridTune,
    Language,
    Starter,
    Thesis,
)

_KINDS = {inspect.IntType: "number", inspect.FloatType: "number", inspect.BoolType: "switch"}
_TEACHERS = "align_source", "align_target"


@dataclass(frozen=True)
class Option:
    name: str
    title: str
    description: str
    # Several: pairs, text (both name corpora), lines, choices.
    # One: model, encoder, folder, out, choice, switch, number, word.
    kind: str
    default: Any  # None if there is none, or if the recipe chooses
    required: bool
    basic: bool  # it belongs on the short form
    choices: tuple[str, ...]

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")


def options(recipe: str) -> tuple[Option, ...]:
    return options_of(RECIPES[recipe])


@cache
def options_of(kind: type[msgspec.Struct]) -> tuple[Option, ...]:
    described = inspect.type_info(kind)
    assert isinstance(described, inspect.StructType)
    return tuple(map(_option, described.fields))


def _option(field: inspect.Field) -> Option:
    assert isinstance(field.type, inspect.Metadata)
    texts, extra, own = field.type.extra_json_schema or {}, field.type.extra or {}, field.type.type
    kind = _KINDS.get(type(own.types[0] if isinstance(own, inspect.UnionType) else own), "word")
    choices: tuple[object, ...] = ()
    if isinstance(own, inspect.LiteralType):
        kind, choices = "choice", own.values
    elif isinstance(own, inspect.VarTupleType) and isinstance(own.item_type, inspect.LiteralType):
        kind, choices = "choices", own.item_type.values
    return Option(
        field.name,
        texts["title"],
        texts["description"],
        extra["kind"] or kind,
        None if field.required else field.default,
        field.required,
        extra["basic"],
        tuple(map(str, choices)),
    )


def parse_settings(recipe: str, values: Mapping[str, Any]) -> AnySettings:
    if recipe not in RECIPES:
        raise BalmError(f"The recipe must be one of {', '.join(RECIPES)}, not '{recipe}'.")
    settings: AnySettings = parsed(RECIPES[recipe], values)
    if not (settings.corpus or isinstance(settings, Bridge)):
        raise BalmError(f"The {recipe} recipe needs a corpus to learn from.")
    if any(getattr(settings, name, "") for name in _TEACHERS) and not _has_new_encoders(settings):
        raise BalmError("Aligning is a warm start for a new encoder, and this run keeps its model's own.")
    return settings


def parsed[Kind: msgspec.Struct](kind: type[Kind], values: Mapping[str, Any]) -> Kind:
    """Numbers may be given as text. None and empty text stand for the default."""
    several = {own.name for own in options_of(kind) if isinstance(own.default, tuple)}
    given = {
        name: _plain(value, name in several) for name, value in values.items() if value not in (None, "")
    }
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at ")
        names = re.findall(r"\w+", place or cause)
        option = next((own for own in options_of(kind) if own.name in names), None)
        if option is None:
            raise BalmError(f"The settings are not valid: {cause}.") from None
        allowed = option.description if "regex" in cause or not place else cause.replace("`", "").lower()
        allowed = f"one of {', '.join(option.choices)}" if option.choices else allowed
        problem = f"cannot be {given[option.name]!r}" if place else "is missing"
        raise BalmError(f"{option.title} ({option.flag}) {problem}: {allowed}.") from None


def _plain(value: Any, is_several: bool) -> Any:
    if is_several:
        return [_plain(own, False) for own in (value if isinstance(value, list | tuple) else [value])]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def with_whole_paths(settings: AnySettings) -> AnySettings:
    """The same settings from any working directory. Names of corpora and of hub models stay."""

    def whole(name: str, kind: str) -> str:
        path = paths.expanded(name).absolute()
        if kind in ("pairs", "text"):  # Aligned files may be named by their common beginning.
            is_path = not public_name(name) and (
                path.exists() or any(path.parent.glob(escape(path.name) + "*"))
            )
        else:
            is_path = kind in ("model", "folder", "out") or (kind == "encoder" and path.exists())
        return str(path) if name and is_path else name

    changes: dict[str, Any] = {}
    for option in options(settings.recipe):
        if isinstance(value := getattr(settings, option.name), str):
            changes[option.name] = whole(value, option.kind)
        elif option.kind in ("pairs", "text"):
            changes[option.name] = tuple(whole(name, option.kind) for name in value)
    return msgspec.structs.replace(settings, **changes)


def check_corpora_exist(settings: AnySettings) -> None:
    """So that a mistyped last name is not found only after the others were downloaded and read."""
    languages = languages_of(settings)
    for option in options(settings.recipe):
        for name in getattr(settings, option.name) if option.kind in ("pairs", "text") else ():
            with reporting(path := paths.expanded(name)):
                if not (public_name(name) or path.exists() or siblings(path, languages)):
                    raise missing(name)


def encoders_of(settings: AnySettings) -> set[str]:
    """The pretrained models that a run loads."""
    if not _has_new_encoders(settings):
        return set()
    return {getattr(settings, own.name) for own in options(settings.recipe) if own.kind == "encoder"} - {""}


def _has_new_encoders(settings: AnySettings) -> bool:
    if isinstance(settings, Starter | HybridTune):
        return not settings.model
    return isinstance(settings, Thesis) or bool(getattr(settings, "encoder", ""))


def teachers_of(settings: AnySettings) -> dict[str, str]:
    """By language, the translation model that a new encoder is aligned to as a warm start."""
    names = [getattr(settings, name, "") for name in _TEACHERS]
    return {code: name for code, name in zip(languages_of(settings), names, strict=False) if name}


def hybrid_folder(settings: AnySettings) -> Path | None:
    """The hybrid that a run goes on from."""
    return paths.expanded(settings.model) if isinstance(settings, HybridTune) and settings.model else None


def base_folder(settings: AnySettings) -> Path | None:
    """The BALM model that a run starts from, if it starts from one."""
    if isinstance(settings, Thesis | AnyHybrid) or (isinstance(settings, Starter) and not settings.model):
        return None
    return paths.expanded(settings.model) if settings.model else paths.starter()


def languages_of(settings: AnySettings) -> tuple[str, ...]:
    """The languages of the run's corpus, source first. An autoencoder has one."""
    folder = base_folder(settings)
    if hybrid := hybrid_folder(settings):
        languages = read_hybrid_manifest(hybrid).config.outline.direction(reverse=False)
    elif folder is None:
        assert isinstance(settings, Thesis | Starter | AnyHybrid)
        languages = settings.source, settings.target
    else:
        config = read_manifest(folder).config
        languages = config.direction(isinstance(settings, Finetune) and settings.reverse)
        if isinstance(settings, Autoencoder):
            config.language(settings.language or config.source)
            return (settings.language or config.source,)
        if isinstance(settings, Language):
            languages = settings.language, config.target
    if languages[0] == languages[1]:
        raise BalmError(f"The source and the target language are both '{languages[0]}'.")
    return languages


def command_line(settings: AnySettings) -> str:
    """What to type for the same run."""
    words = ["balm", *["train"] * (not isinstance(settings, Finetune)), settings.recipe, *settings.corpus]
    for option in options(settings.recipe):
        value = getattr(settings, option.name)
        if option.name == "out":
            words += [option.flag, value or "NEW-FOLDER"]
        elif option.name != "corpus" and value != option.default:
            values = () if value is True else value if isinstance(value, tuple) else (value,)
            if any(str(own).startswith("-") for own in values):  # It would be taken for an option.
                words += [f"{option.flag}={own}" for own in values]
            else:
                words += [option.flag, *map(str, values)]
    return typed(*words)


def typed(*words: str) -> str:
    """Quoted for this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
