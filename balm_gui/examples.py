"""Sentences to try, for panels that are still empty."""

import json
from typing import Any, NamedTuple

from balm_core import paths


class Example(NamedTuple):
    about: str
    source: str
    reference: str = ""


def to_translate(language: str) -> list[str]:
    return _read().get(language, [])


def to_debug(language: str) -> list[Example]:
    return [Example(**own) for own in _read()["to debug"].get(language, [])]


def _read() -> dict[str, Any]:
    return json.loads(paths.resource("examples.json").read_bytes())
