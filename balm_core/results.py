"""What a translation returns. Plain records, which import nothing heavy."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from enum import StrEnum
from typing import NamedTuple, Self


class Trouble(StrEnum):
    NUMBER = "number"  # a number was lost, changed or invented
    LOST = "lost"  # a name or another word does not come back when the output is translated back
    NAME = "name"  # a word was copied as a name, and may be none
    PLACED = "placed"  # a protected span was put back by position
    UNKNOWN = "unknown"  # characters that the model has no pieces for
    LOOP = "loop"  # the output repeats what the source does not, or the other way round
    LENGTH = "length"  # the source was translated in parts, or the output hit its limit
    LANGUAGE = "language"  # the source looks like the target language
    UNSURE = "unsure"  # the model gave its own output a low probability


class Flag(NamedTuple):
    """A warning on one sentence."""

    kind: Trouble
    message: str

    def __str__(self) -> str:
        return self.message


class Word(NamedTuple):
    text: str
    confidence: float  # the probability of its least likely piece


def joined(words: list[Word]) -> str:
    return " ".join([word.text for word in words])


def differences(text: str, other: str) -> Iterator[tuple[str, bool]]:
    """`text` in runs of whole words, each with whether `other` has something else there."""
    own, others = (re.findall(r"\s*(?:\w+(?:['’]\w+)*|[^\w\s]+)", each) for each in (text, other))
    matcher = SequenceMatcher(None, list(map(str.lstrip, own)), list(map(str.lstrip, others)), autojunk=False)
    for kind, start, end, _, _ in matcher.get_opcodes():
        run = "".join(own[start:end])
        if kind != "equal" and run[:1].isspace():
            yield " ", False
            run = run.lstrip()
        if run:
            yield run, kind != "equal"


@dataclass(frozen=True, slots=True)
class Candidate:
    """One way to translate a sentence."""

    text: str
    confidences: tuple[float, ...]  # one for each of `text.split(" ")`
    score: float  # mean log-probability of a piece, the end token counted
    warnings: tuple[Flag, ...] = ()

    @classmethod
    def from_words(cls, words: list[Word], score: float, warnings: tuple[Flag, ...] = ()) -> Self:
        confidences = [confidence for text, confidence in words for _ in text.split(" ")]
        return cls(joined(words), tuple(confidences), score, warnings)

    @property
    def words(self) -> list[Word]:
        return list(map(Word, self.text.split(" "), self.confidences))


@dataclass(frozen=True, slots=True)
class Sentence:
    source: str
    start: int  # where `source` begins in the whole source text
    candidates: tuple[Candidate, ...]
    choice: int = 0
    correction: str | None = None  # what the user typed in place of the chosen candidate

    @property
    def end(self) -> int:
        return self.start + len(self.source)

    @property
    def chosen(self) -> Candidate:
        return self.candidates[self.choice]

    @property
    def text(self) -> str:
        return self.chosen.text if self.correction is None else self.correction

    @property
    def is_corrected(self) -> bool:
        """Whether the user changed more than spaces."""
        return self.correction is not None and self.correction.split() != self.chosen.text.split()

    @property
    def warnings(self) -> tuple[Flag, ...]:
        return () if self.is_corrected else self.chosen.warnings

    def picked(self, candidate: int) -> Self:
        return replace(self, choice=candidate, correction=None)

    def corrected(self, text: str) -> Self:
        """With the user's text, unless that is the chosen candidate or the model's first."""
        if text == self.candidates[0].text:
            return self.picked(0)
        return replace(self, correction=None if text == self.chosen.text else text)

    def worded_like(self, other: "Sentence") -> Self:
        """With the pick and the correction that the user made in another translation of this sentence."""
        texts = [candidate.text for candidate in self.candidates]
        choice = texts.index(other.chosen.text) if other.choice and other.chosen.text in texts else 0
        return replace(self, choice=choice, correction=other.correction)


@dataclass(frozen=True, slots=True)
class Translation:
    """A text and its translated sentences. Whatever lies between them is layout, and is kept."""

    source: str
    sentences: tuple[Sentence, ...]

    @property
    def text(self) -> str:
        parts, end = [], 0
        for sentence in self.sentences:
            parts += [self.source[end : sentence.start], sentence.text]
            end = sentence.end
        return "".join(parts) + self.source[end:]

    @property
    def warnings(self) -> list[Flag]:
        return [flag for sentence in self.sentences for flag in sentence.warnings]

    def target_spans(self) -> Iterator[tuple[int, int]]:
        """Where each sentence begins and ends in `text`."""
        shift = 0
        for sentence in self.sentences:
            length = len(sentence.text)
            yield sentence.start + shift, sentence.start + shift + length
            shift += length - len(sentence.source)

    def choose(self, sentence: int, candidate: int) -> Self:
        """The same translation with another candidate for one sentence."""
        return self.with_sentence(sentence, self.sentences[sentence].picked(candidate))

    def with_sentence(self, index: int, sentence: Sentence) -> Self:
        return replace(self, sentences=(*self.sentences[:index], sentence, *self.sentences[index + 1 :]))
