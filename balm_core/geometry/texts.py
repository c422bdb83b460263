"""The sentences to measure on."""

import random
from collections.abc import Sequence

from balm_core.corpora.corpus import Progress, Reading
from balm_core.corpora.labels import language_name
from balm_core.corpora.reader import read_texts
from balm_core.samples import means_samples, no_samples, samples


def read_sentences(
    names: Sequence[str], language: str, reading: Reading, most: int, progress: Progress
) -> list[str]:
    """Unless `most` is 0, that many at random: the same lines in each language of a parallel corpus."""
    own = [name for name in names if not means_samples(name)]
    texts = [text for corpus in read_texts(own, language, reading, progress) for text in corpus.sides[0]]
    if len(own) < len(names):
        if not (shipped := samples(language, "learn") + samples(language, "check")):
            raise no_samples(language_name(language))
        texts += shipped
    return random.Random(0).sample(texts, most) if 0 < most < len(texts) else texts
