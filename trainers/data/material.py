"""A run's text: read, checked, and split into training and validation."""

from collections.abc import Mapping, Sequence
from itertools import compress
from pathlib import Path

import numpy as np
from msgspec import Struct

from balm_core import paths
from balm_core.corpora.check import check, sentence_hashes
from balm_core.corpora.corpus import Corpus, Progress
from balm_core.corpora.reader import read_pairs, read_texts
from balm_core.errors import BalmError
from balm_core.limits import FEWEST_TO_SPLIT
from balm_core.samples import samples
from balm_core.storage.manifest import TrainingData
from trainers.data.packed import Packed, pack
from trainers.settings import AnySettings

Texts = dict[str, list[str]]  # by language; of equal length where they are pairs
Sides = Mapping[str, Sequence[str]]  # the same, packed or not

VALIDATION_SHARE, MOST_VALIDATED = 0.05, 500
FEWEST_VALIDATED = 50
# Probable faults are left out only of a corpus too large for its owner to have read.
LEFT_OUT, LEFT_OUT_IF_LARGE = ("duplicate", "overlap"), ("misaligned", "swapped")


class Material(Struct, frozen=True):
    languages: tuple[str, ...]
    corpora: list[dict[str, bytes]]  # packed, as is the next
    monolingual: dict[str, bytes]
    validation: Texts
    is_held_out: bool  # If not, `validation` is a part of the training data.
    test: Texts
    credits: tuple[TrainingData, ...]
    notes: tuple[str, ...]

    def side(self, code: str) -> Packed:
        return Packed(corpus[code] for corpus in self.corpora)

    def alone(self, code: str) -> Packed:
        return Packed([self.monolingual.get(code, b"")])

    def pairs(self) -> Sides:
        return {code: self.side(code) for code in self.languages}

    def text(self, code: str) -> Packed:
        """Everything there is to train on in one language."""
        return Packed(own.get(code, b"") for own in (*self.corpora, self.monolingual))


def gather(settings: AnySettings, languages: tuple[str, ...], progress: Progress) -> Material:
    notes: list[str] = []

    def read(names: Sequence[str], own: tuple[str, ...] = languages) -> list[Corpus]:
        if not names:
            return []
        if len(own) == 1:
            return read_texts(names, own[0], settings.reading, progress)
        return read_pairs(names, (own[0], own[1]), settings.reading, progress)

    def cleaned(corpus: Corpus, is_vetted: bool) -> Texts:
        progress(f"Checking {corpus.name}", 0, 0)
        notes.append(
            f"{corpus.name}: {len(corpus):,} {'pairs' if corpus.sides[1:] else 'lines'}. {corpus.layout}"
        )
        wanted = np.ones(len(corpus), np.bool_)
        for finding in check(corpus, [*tests, *validations]):
            goes = finding.kind in LEFT_OUT or (finding.kind in LEFT_OUT_IF_LARGE and not is_vetted)
            notes.append(f"{corpus.name}: {finding}{' Left out of training.' * goes}")
            wanted[np.array(finding.rows if goes else [], np.int64)] = False
        return _rows(_joined([corpus], corpus.languages), wanted.tolist())

    tests, validations = read(settings.test), read(settings.validation)
    read_corpora = read(settings.corpus) or [_sample_corpus(languages)]
    is_small = learns_every_line(settings, sum(map(len, read_corpora)))
    corpora = [cleaned(corpus, is_small) for corpus in read_corpora]
    monolingual: Texts = {}
    for code, field in zip(languages, ("source_text", "target_text"), strict=False):
        for corpus in read(getattr(settings, field, ()), (code,)):
            monolingual.setdefault(code, []).extend(cleaned(corpus, False)[code])
            read_corpora.append(corpus)

    everything = {code: [text for corpus in corpora for text in corpus[code]] for code in languages}
    random, count = np.random.default_rng(settings.seed), len(everything[languages[0]])
    if validations:
        validation = some(_joined(validations, languages), 4 * MOST_VALIDATED, random)
    elif is_small or count < FEWEST_TO_SPLIT:
        is_small, validation = True, some(everything, validation_size(count, False), random)
        notes.append(
            "No validation set is split off: every line is learnt, and validation scores are on those."
        )
    else:
        size = validation_size(count, True)
        validation = some(everything, size, random)
        corpora = [_apart(corpus, validation) for corpus in corpora]
        monolingual = {code: _apart({code: texts}, validation)[code] for code, texts in monolingual.items()}
        notes.append(
            f"{size:,} lines are split off for validation, with any that share a sentence with them."
        )
    corpora = [corpus for corpus in corpora if corpus[languages[0]]]
    if not corpora:
        raise BalmError("Nothing is left to train on: every sentence is also in the validation or test data.")
    kept = {Path(name).name: "your corrections" for name in settings.corpus if _is_corrections(name)}
    credits = (own.credit or TrainingData(kept.get(own.name, own.name), "", "") for own in read_corpora)
    return Material(
        languages,
        [_packed(corpus) for corpus in corpora],
        _packed(monolingual),
        validation,
        bool(validations) or not is_small,
        _joined(tests, languages),
        tuple(dict.fromkeys(credits)),
        tuple(notes),
    )


def learns_every_line(settings: AnySettings, count: int) -> bool:
    """A small corpus cannot spare a validation set, and corrections are there to be learnt, each of them."""
    return count < FEWEST_TO_SPLIT or all(map(_is_corrections, settings.corpus or [""]))


def validation_size(count: int, is_held_out: bool) -> int:
    """For a corpus of `count` lines that came without a validation set."""
    if not is_held_out:
        return min(count, MOST_VALIDATED // 2)
    return min(MOST_VALIDATED, max(FEWEST_VALIDATED, round(VALIDATION_SHARE * count)))


def _is_corrections(name: str) -> bool:
    return Path(name).parent == paths.corrections().absolute()


def some(texts: Sides, most: int, random: np.random.Generator) -> Texts:
    """At most this many rows, in their order."""
    count = len(next(iter(texts.values())))
    return _rows(texts, (random.permutation(count) < most).tolist())


def _rows(texts: Sides, wanted: list[bool]) -> Texts:
    return {code: [side[row] for row in compress(range(len(side)), wanted)] for code, side in texts.items()}


def _packed(texts: Texts) -> dict[str, bytes]:
    return {code: pack(side) for code, side in texts.items()}


def _joined(corpora: list[Corpus], languages: tuple[str, ...]) -> Texts:
    return {code: [text for own in corpora for text in own.sides[n]] for n, code in enumerate(languages)}


def _apart(texts: Texts, held_out: Texts) -> Texts:
    shared = [np.isin(sentence_hashes(side), sentence_hashes(held_out[code])) for code, side in texts.items()]
    return _rows(texts, (~np.logical_or.reduce(shared)).tolist())


def _sample_corpus(languages: tuple[str, ...]) -> Corpus:
    sides = tuple(samples(code, "learn") for code in languages)
    if not all(sides):
        raise BalmError(f"There are no sample pairs for {' and '.join(languages)}, so please name a corpus.")
    credit = TrainingData("BALM's sample pairs", "Model-written", "MIT")
    return Corpus(
        credit.name, languages, sides, range(1, len(sides[0]) + 1), layout="Built in.", credit=credit
    )
