"""What a study is told, and what its trials find. Light to import."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

import msgspec
from msgspec import Meta, Struct

from balm_core.errors import BalmError
from trainers.settings import BERT, Count

SOURCE, TARGET = "de", "en"
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
STUDIES = {
    "thesis": "does a mean-pooled BERT vector hold a sentence, and does a feed-forward bridge translate?",
    "data": "does knowing both languages save parallel data?",
    "bridges": "which bridge, and which optimizer?",
}


class Conditions(Struct, frozen=True, kw_only=True):
    """What all trials in one folder share."""

    scale: Annotated[float, Meta(gt=0, le=10**4)] = 1.0  # of every number of steps
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 1
    corpus: str = "multi30k"
    validation: str = "multi30k:val"
    test: str = "multi30k:test2016"
    monolingual: str = "multi30k:captions"  # in both languages
    sizes: tuple[Count, ...] = (500, 2000, 8000, 29_000)  # pairs
    source_encoders: tuple[str, ...] = (MULTILINGUAL_BERT, "google-bert/bert-base-german-cased")
    target_encoder: str = BERT


def parse_conditions(values: Mapping[str, Any]) -> Conditions:
    """Numbers may be given as text. None stands for the default, and other names are passed over."""
    if values.get("model"):
        raise BalmError("A study builds its own models, so it takes no --model.")
    given = {name: values[name] for name in Conditions.__struct_fields__ if values.get(name) is not None}
    try:
        return msgspec.convert(given, Conditions, strict=False)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).replace("`", "").partition(" - at $.")
        raise BalmError(f"--{place.partition('[')[0]} is not valid: {cause.lower()}.") from None


class Point(Struct, frozen=True):
    """One validation."""

    step: int
    loss: float
    bleu: float


class Score(Struct, frozen=True):
    bleu: float
    chrf: float
    outputs: list[str]


class Result(Struct, frozen=True):
    trial: str
    steps: int
    curve: list[Point]
    best: Point  # whose weights were kept
    test: Score | None = None  # None in a trial that only helps to choose settings
    general: Score | None = None  # on the sample sentences, which are not captions
    seconds: float = 0  # with validating, testing and caching thoughts

    COLUMNS: ClassVar = "Steps", "Seconds", "Val BLEU", "Test BLEU", "Test chrF"

    def row(self) -> tuple[str | float, ...]:
        """The trial's name within its study, then `COLUMNS`."""
        assert self.test
        name = self.trial.partition("/")[2]
        return name, self.steps, round(self.seconds), self.best.bleu, self.test.bleu, self.test.chrf

    def points(self, start: int = 0) -> list[tuple[int, float]]:
        return [(start + own.step, own.bleu) for own in self.curve]
