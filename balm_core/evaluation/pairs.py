"""The pairs to evaluate on, with everything that reading and checking them found."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from balm_core.corpora.check import check
from balm_core.corpora.corpus import Corpus, Progress, Reading
from balm_core.corpora.labels import language_name
from balm_core.corpora.public import PUBLISHERS
from balm_core.corpora.reader import read_pairs
from balm_core.errors import BalmError
from balm_core.evaluation.records import SAMPLES, CorpusRead
from balm_core.limits import check_length
from balm_core.samples import samples
from balm_core.storage.manifest import Card

MOST_PAIRS = 500_000  # Every row is kept in memory, at about 1 kB.


class Pair(NamedTuple):
    corpus: str
    line: int
    source: str
    reference: str


def read_corpora(
    names: Sequence[str], languages: tuple[str, str], reading: Reading, progress: Progress
) -> list[Corpus]:
    def watch(what: str, done: int, total: int) -> None:
        if what.startswith("Reading"):  # A download counts bytes.
            _check_size(done)
        progress(what, done, total)

    own = [name for name in names if name != SAMPLES or Path(name).is_file()]
    corpora = [_samples(languages)] if len(own) < len(names) else []
    corpora += read_pairs(own, languages, reading, watch)
    if not corpora:
        raise BalmError("Name a corpus to evaluate on.")
    _check_size(sum(map(len, corpora)))
    return [replace(own, name=_legible(own.name), layout=_legible(own.layout)) for own in corpora]


def pairs_of(corpora: Sequence[Corpus]) -> list[Pair]:
    pairs = [Pair(own.name, *row) for own in corpora for row in zip(own.lines, *own.sides, strict=True)]
    longest = max(pairs, key=lambda pair: max(len(pair.source), len(pair.reference)))
    check_length(max(len(longest.source), len(longest.reference)), f"Line {longest.line} of {longest.corpus}")
    return pairs


def described(corpus: Corpus, card: Card) -> CorpusRead:
    findings = list(map(str, check(corpus)))
    if corpus.name in PUBLISHERS and corpus.credit and corpus.credit.name in {own.name for own in card.data}:
        findings.append(f"The model was trained on {corpus.credit.name}, so its scores there flatter it.")
    return CorpusRead(corpus.name, len(corpus), corpus.layout, tuple(findings))


def _legible(text: str) -> str:
    """A file's name need not be valid Unicode, and an export must be."""
    return text.encode(errors="replace").decode()


def _check_size(lines: int) -> None:
    if lines > MOST_PAIRS:
        raise BalmError(
            f"An evaluation takes at most {MOST_PAIRS:,} lines; a few thousand already give close intervals."
        )


def _samples(languages: tuple[str, str]) -> Corpus:
    sides = tuple(samples(language, "check") for language in languages)
    for language, side in zip(languages, sides, strict=True):
        if not side:
            raise BalmError(f"BALM's samples have no {language_name(language)}; choose a corpus of your own.")
    layout = "Model-written pairs that ship with BALM, and that it never trains on."
    return Corpus(SAMPLES, languages, sides, range(1, len(sides[0]) + 1), layout=layout)
