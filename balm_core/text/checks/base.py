"""What the checks share."""

from dataclasses import dataclass

from balm_core.config import ModelConfig
from balm_core.phrases import quoted
from balm_core.results import Flag, Trouble
from balm_core.text.tokenizer import Pieces

LEARNT = 0.55  # the probability at which a piece wins; fine-tuning leaves none of a correction's below this
FEW_WORDS = 3  # Without a sentence around them, so few words are often misread with confidence.


def copied_as_names(names: list[str]) -> list[Flag]:
    return [Flag(Trouble.NAME, f"Copied, as if it were a name: {quoted(names)}.")] if names else []


@dataclass(frozen=True)
class Check:
    """A check for one direction. It reads what the model read and wrote, stand-ins and all."""

    config: ModelConfig
    pieces: dict[str, Pieces]
    source: str
    target: str
