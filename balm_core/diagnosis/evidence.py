"""One thought's joints as evidence: how unusual each measure is, and which words went missing where."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from balm_core.diagnosis.calibration import Calibration
from balm_core.diagnosis.measures import Values, firmness
from balm_core.diagnosis.probe import Joints, Trip
from balm_core.diagnosis.trace import ReadWord
from balm_core.results import joined
from balm_core.samples import samples
from balm_core.search import Reading
from balm_core.text.parts import Part, words_of
from balm_core.text.patterns import LETTER, TERM
from balm_core.text.placeholders import find
from balm_core.text.tokenizer import Pieces

UNUSUAL, EXTREME = 2.0, 3.0  # strains, in standard deviations
LOST, FAR, GONE = 4e-3, 3e-4, 2e-5  # probabilities of a source word, carried back
FEEBLE = 0.8  # a firmness
COMMON = 0.005  # the share of the sample sentences that a common word is in
UNLIKELY = 0.01  # the probability of a piece that is all but ruled out
SHORTEST = 4  # letters; a shorter word is seldom more than grammar
SHATTERED = 3  # pieces in a word, if they are of no more letters than this on average


@dataclass(frozen=True)
class Evidence:
    joints: Joints
    source: Pieces
    target: Pieces
    calibration: Calibration
    values: Values
    common: frozenset[str]  # the commonest words of the source language
    shown: str  # the whole translation, as the user saw it

    @cached_property
    def strains(self) -> Values:
        return self.calibration.strains(self.values)

    @cached_property
    def risk(self) -> float:
        return self.calibration.risk(self.values)

    def strain(self, name: str) -> float:
        return self.strains.get(name, 0.0)

    @cached_property
    def output(self) -> str:
        """What the model wrote, and any name that the pipeline put back."""
        names = set(TERM.findall(self.joints.part.source)) & set(TERM.findall(self.shown))
        return " ".join([self.target.join(self.joints.written), *filter(str.istitle, names)])

    @cached_property
    def shattered(self) -> tuple[str, ...]:
        words = (word.text for word in read_words(self.joints.part, self.source) if word.mark == "shattered")
        return tuple(max(TERM.findall(text), key=len) for text in words)

    @cached_property
    def unechoed(self) -> tuple[str, ...]:
        """Source words that their own thought does not give back."""
        return self._shown(dropped(self.joints.echo, self.source))

    @cached_property
    def lost(self) -> tuple[str, ...]:
        """Source words that are neither copied nor to be had back from the translation, the worst first."""
        return self._lost_by(LOST)

    @cached_property
    def reworded(self) -> tuple[str, ...]:
        """The same, however narrowly they miss."""
        return self._lost_by(0.1)

    @cached_property
    def far_lost(self) -> tuple[str, ...]:
        return self._lost_by(FAR)

    @cached_property
    def gone(self) -> tuple[str, ...]:
        return self._lost_by(GONE)

    @cached_property
    def unreached(self) -> tuple[str, ...]:
        """Words of the reference that the output lacks, and that the bridge's thought all but rules out."""
        reading = self.joints.reference
        return self._shown(absent(_below(reading, self.target, UNLIKELY), self.output)) if reading else ()

    @cached_property
    def unsaid(self) -> tuple[str, ...]:
        """Words of the reference that the output lacks, and that even their own thought does not give."""
        if not (swap := self.joints.swap):
            return ()
        said = f"{self.output} {self.target.join(swap.returned)}"
        return self._shown(absent(_below(swap.reading, self.target, UNLIKELY), said))

    @cached_property
    def lacking(self) -> tuple[str, ...]:
        """Words of the reference that the output does not have."""
        return self._shown(absent(self.target.join(self.joints.meant or []), self.output))

    @cached_property
    def unrepeated(self) -> tuple[str, ...]:
        """Words of the reference, or else of the output, that their own thought does not give back."""
        return self._shown(dropped(self.joints.swap or self.joints.round_trip, self.target))

    @cached_property
    def shaky(self) -> tuple[str, ...]:
        """The output's least likely word, if it is in doubt."""
        return self._shown(tuple(TERM.findall(_below(self.joints.output, self.target, 0.5))[:1]))

    @property
    def is_feeble(self) -> bool:
        """Whether the decoder can hardly repeat its own output, however usual that is for it."""
        return firmness(self.joints.round_trip) < min(FEEBLE, self.values.get("echo firmness", 1.0) - 0.1)

    @property
    def reference_wins(self) -> bool:
        reference, output = self.joints.reference, self.joints.output
        return reference is not None and reference.hypothesis.score > output.hypothesis.score

    def _lost_by(self, probability: float) -> tuple[str, ...]:
        """Languages differ in their commonest words, so one of those counts only when it is quite gone."""
        if not (back := self.joints.carried_back):
            return ()
        kept = f"{self.output} {self.source.join(back.returned)}"
        weak, gone = (absent(_below(back.reading, self.source, own), kept) for own in (probability, GONE))
        return self._shown(tuple(own for own in weak if own in gone or own.casefold() not in self.common))

    def _shown(self, words: tuple[str, ...]) -> tuple[str, ...]:
        """With what the user typed in place of each stand-in."""
        originals = {own.stand_in: own.original for own in self.joints.part.protected.placeholders}
        return tuple(originals.get(word, word) for word in words)


@cache
def common_words(language: str) -> frozenset[str]:
    texts = samples(language, "learn")
    counts = Counter(word for text in texts for word in set(TERM.findall(text)))
    return frozenset(
        word for word, count in counts.items() if count >= COMMON * len(texts) and word.islower()
    )


def absent(text: str, other: str) -> tuple[str, ...]:
    """The telling words of `text` that `other` does not have."""
    there = set(TERM.findall(other.casefold()))
    telling = (word for word in TERM.findall(text) if len(word) >= SHORTEST or not word.islower())
    return tuple(dict.fromkeys(word for word in telling if word.casefold() not in there))


def _below(reading: Reading, pieces: Pieces, probability: float) -> str:
    """The words with a piece less likely than this, the least likely first."""
    words = words_of(pieces.spell(reading.ids), reading.log_probs.tolist())
    return joined(
        sorted((word for word in words if word.confidence < probability), key=lambda own: own.confidence)
    )


def dropped(trip: Trip | None, pieces: Pieces) -> tuple[str, ...]:
    if trip is None or trip.returned == trip.reading.ids:
        return ()
    return absent(pieces.join(trip.reading.ids), pieces.join(trip.returned))


def read_words(part: Part, pieces: Pieces) -> Iterator[ReadWord]:
    words: list[list[str]] = []
    for piece in pieces.spell(part.ids):
        if piece[:1] == " " or not words:
            words.append([])
        words[-1] += filter(None, [piece.strip()])
    for word in filter(None, words):
        text = "".join(word)
        count = sum(bool(LETTER.search(piece)) for piece in word)
        if any(find(own, text) for own in part.protected.placeholders):
            yield ReadWord(tuple(word), "stand-in")
        else:
            is_shattered = count >= SHATTERED and len(LETTER.findall(text)) <= SHATTERED * count
            yield ReadWord(tuple(word), "shattered" if is_shattered else "")
