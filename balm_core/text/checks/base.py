"""What the checks share."""

from collections.abc import Iterable
from dataclasses import dataclass

from balm_core.config import ModelConfig
from balm_core.results import Flag, Trouble
from balm_core.text.tokenizer import Pieces

FEW_WORDS = 3  # Without a sentence around them, so few words are often misread with confidence.


def quoted(texts: Iterable[str]) -> str:
    shown = [f"“{text[:40]}…”" if len(text) > 60 else f"“{text}”" for text in dict.fromkeys(texts)]
    return ", ".join(shown[:8]) + (f" and {len(shown) - 8} more" if len(shown) > 8 else "")


def copied_as_names(names: list[str]) -> list[Flag]:
    return [Flag(Trouble.NAME, f"Copied, as if it were a name: {quoted(names)}.")] if names else []


@dataclass(frozen=True)
class Check:
    """A check for one direction. It reads what the model read and wrote, stand-ins and all."""

    config: ModelConfig
    pieces: dict[str, Pieces]
    source: str
    target: str
