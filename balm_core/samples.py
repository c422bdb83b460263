"""The model-written sentence pairs that ship with BALM, for whatever must work offline."""

from functools import cache
from pathlib import Path
from typing import Literal

from balm_core import paths
from balm_core.errors import BalmError

SAMPLES = "samples"  # their name as a corpus


@cache
def _columns() -> dict[str, tuple[str, ...]]:
    rows = (line.split("\t") for line in paths.resource("samples.tsv").read_text("utf-8").splitlines())
    return {column[0]: column[1:] for column in zip(*rows, strict=True)}


def samples(column: str, part: Literal["learn", "check"]) -> list[str]:
    """`column` is "topic" or a language's code, which may have no samples. Nothing trains on "check"."""
    columns = _columns()
    return [text for text, own in zip(columns.get(column, ()), columns["part"], strict=False) if own == part]


def means_samples(name: str) -> bool:
    """The user's own file of that name comes first."""
    return name == SAMPLES and not Path(name).is_file()


def no_samples(*language_names: str) -> BalmError:
    return BalmError(f"BALM's samples have no {' or '.join(language_names)}; choose a corpus of your own.")
