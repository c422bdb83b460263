"""The pairs to evaluate on, with everything that reading and checking them found."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from balm_core.corpora.check import check
from balm_core.corpora.corpus import Corpus, Progress, Reading
from balm_core.corpora.labels import language_name
from balm_core.corpora.public import PUBLISHERS
from balm_core.corpora.reader import read_pairs
from balm_core.errors import BalmError
from balm_core.evaluation.records import CorpusRead
from balm_core.limits import MOST_EVALUATED
from balm_core.samples import SAMPLES, means_samples, no_samples, samples
from balm_core.storage.manifest import Card
from balm_core.text.files import legible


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

    own = [name for name in names if not means_samples(name)]
    corpora = [_samples(languages)] if len(own) < len(names) else []
    corpora += read_pairs(own, languages, reading, watch)
    if not corpora:
        raise BalmError("Name a corpus to evaluate on.")
    _check_size(sum(map(len, corpora)))
    return [replace(own, name=legible(own.name), layout=legible(own.layout)) for own in corpora]


def pairs_of(corpora: Sequence[Corpus]) -> list[Pair]:
    return [Pair(own.name, *row) for own in corpora for row in zip(own.lines, *own.sides, strict=True)]


def described(corpus: Corpus, card: Card) -> CorpusRead:
    findings = list(map(str, check(corpus)))
    if corpus.name in PUBLISHERS and corpus.credit and corpus.credit.name in {own.name for own in card.data}:
        findings.append(f"The model was trained on {corpus.credit.name}, so its scores there flatter it.")
    return CorpusRead(corpus.name, len(corpus), corpus.layout, tuple(findings))


def _check_size(lines: int) -> None:
    if lines > MOST_EVALUATED:
        raise BalmError(
            f"An evaluation takes at most {MOST_EVALUATED:,} lines; a few thousand give close intervals."
        )


def _samples(languages: tuple[str, str]) -> Corpus:
    sides = tuple(samples(language, "check") for language in languages)
    for language, side in zip(languages, sides, strict=True):
        if not side:
            raise no_samples(language_name(language))
    layout = "Model-written pairs that ship with BALM, and that it never trains on."
    return Corpus(SAMPLES, languages, sides, range(1, len(sides[0]) + 1), layout=layout)
