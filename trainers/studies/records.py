"""What a study is told, and what its trials find. Light to import."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from msgspec import Meta, Struct

from balm_core.errors import BalmError
from trainers.options import parsed
from trainers.settings import BERT, Count, Names, say

SOURCE, TARGET = "de", "en"
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
SIZES = 500, 2000, 8000, 29_000
STUDIES = {
    "thesis": "does a mean-pooled BERT vector hold a sentence, and does a feed-forward bridge translate?",
    "data": "does knowing both languages save parallel data?",
    "bridges": "which bridge, and which optimizer?",
}


class Conditions(Struct, frozen=True, kw_only=True):
    """What all trials in one folder share."""

    scale: Annotated[float, Meta(gt=0, le=10**4), say("Scale", "multiplies every number of steps")] = 1.0
    seed: Annotated[int, Meta(ge=0, lt=2**32), say("Seed", "of the weights, batches and choice of pairs")] = 1
    corpus: Annotated[str, say("Sentence pairs", "German and English", "pairs")] = "multi30k"
    validation: Annotated[str, say("Validation", "to choose settings by", "pairs")] = "multi30k:val"
    test: Annotated[str, say("Test", "to report on", "pairs")] = "multi30k:test2016"
    monolingual: Annotated[str, say("Text", "in both languages, for the data study", "text")] = (
        "multi30k:captions"
    )
    sizes: Annotated[tuple[Count, ...], say("Sizes", "numbers of pairs, for the data study", "number")] = (
        SIZES
    )
    source_encoders: Annotated[
        Names, say("Source encoders", "the first must know both languages, and no translations", "encoder")
    ] = (MULTILINGUAL_BERT, "google-bert/bert-base-german-cased")
    target_encoder: Annotated[str, say("Target encoder", "for the thesis's autoencoder", "encoder")] = BERT


def parse_conditions(values: Mapping[str, Any]) -> Conditions:
    """Names that are not conditions are passed over."""
    if values.get("model"):
        raise BalmError("A study builds its own models, so it takes no --model.")
    return parsed(Conditions, {name: values.get(name) for name in Conditions.__struct_fields__})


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
