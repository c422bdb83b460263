"""The sentences of a map: pairs, or text in one language."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from balm_core.config import ModelConfig
from balm_core.corpora.corpus import Corpus
from balm_core.corpora.labels import language_name
from balm_core.corpora.public import CAPTIONS
from balm_core.corpora.reader import read
from balm_core.corpora.table import NoCorpusError
from balm_core.errors import BalmError
from balm_core.maps.records import Request, Rows
from balm_core.samples import SAMPLES, means_samples, no_samples, samples
from balm_core.text.files import legible

MOST_SENTENCES = 100_000  # Their thoughts are kept in memory, at 8 kB a pair for the starter.


@dataclass(frozen=True)
class Sentences:
    name: str
    language: str  # of the first side
    sides: tuple[list[str], ...]
    topics: Sequence[str] = ()
    checks: range = range(0)  # the rows that nothing may train on
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.sides[0])


def evenly(count: int, most: int) -> Rows:
    """All of `count` rows, or exactly `most` of them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def read_sentences(request: Request, config: ModelConfig) -> Sentences:
    languages = config.direction(request.reverse)
    if len(request.corpus) == 1 and means_samples(request.corpus[0]):
        return _samples(languages)
    corpora = _corpora(request, languages)
    if not corpora:
        raise BalmError("Name a corpus to map.")
    count, notes = sum(map(len, corpora)), [f"{own.name}: {f}" for own in corpora for f in own.skipped]
    if count > MOST_SENTENCES:
        notes.append(f"Of {count:,} lines, {MOST_SENTENCES:,} are mapped, evenly spaced.")
    rows = evenly(count, MOST_SENTENCES).tolist()
    whole = (
        [text for side in sides for text in side] for sides in zip(*(c.sides for c in corpora), strict=True)
    )
    name = legible(", ".join(own.name for own in corpora))
    sides = tuple([side[row] for row in rows] for side in whole)
    return Sentences(name, corpora[0].languages[0], sides, notes=tuple(notes))


def _corpora(request: Request, languages: tuple[str, str]) -> list[Corpus]:
    """Pairs if the files hold any. Faulty pairs are refused, and not passed off as text in one language."""
    if request.corpus == (CAPTIONS,):
        return read(request.corpus, languages[:1], request.reading)
    try:
        return read(request.corpus, languages, request.reading)
    except BalmError as error:
        if not isinstance(error, NoCorpusError) and not isinstance(error.__cause__, NoCorpusError):
            raise
    with suppress(BalmError):
        return read(request.corpus, languages[:1], request.reading)
    try:
        return read(request.corpus, languages[1:], request.reading)
    except NoCorpusError as error:
        names = ", ".join(Path(name).name for name in request.corpus)
        wanted = " or ".join(map(language_name, languages))
        raise BalmError(f"There are no {wanted} sentences in {names}, so there is nothing to map.") from error


def _samples(languages: tuple[str, str]) -> Sentences:
    """A model that shares one language with the samples maps that one."""
    columns = {code: samples(code, "learn") + samples(code, "check") for code in (*languages, "topic")}
    known = [code for code in languages if columns[code]]
    if not known:
        raise no_samples(*map(language_name, languages))
    checks = range(len(samples("topic", "learn")), len(columns["topic"]))
    return Sentences(SAMPLES, known[0], tuple(columns[code] for code in known), columns["topic"], checks)
