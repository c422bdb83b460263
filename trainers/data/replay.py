"""Text for a model to rehearse, with no download: the samples, and its own inventions."""

from collections.abc import Sequence

import numpy as np

from balm_core.corpora.corpus import Progress
from balm_core.model import Model
from balm_core.samples import samples
from balm_core.text.layout import sentence_spans
from trainers.data.material import Texts

WRITING = "Writing sentences to rehearse"
ROUND = 1000  # sentences between two reports of progress
DISTANCES = 0.4, 0.6  # of a neighbour's thought, on the way from a sentence to a general one


def replay(model: Model, source: str, count: int, seed: int, progress: Progress) -> Texts:
    """At least `count` pairs, or as many as there are. It takes samples in one of the model's languages."""
    config, random = model.config, np.random.default_rng(seed)
    target = config.other(source)
    texts, translations = samples(source, "learn"), samples(target, "learn")
    progress(WRITING, 0, count)
    if not texts and config.translates_from(target):
        texts = _translated(model, translations, target)
    if not texts or not translations:
        translations = _translated(model, texts, source)
    if texts and len(texts) < count and config.languages[source].decoder:
        thoughts = model.encode(texts, source)
        while (done := len(texts)) < count:
            progress(WRITING, done, count)
            invented = model.decode(_like(thoughts, min(ROUND, count - done), random), source, beam=1)
            texts, translations = texts + invented, translations + _translated(model, invented, source)
    return {source: texts, target: translations}


def neighbours(
    model: Model, source: str, texts: Sequence[str], general: list[str], count: int, seed: int
) -> Texts:
    """Up to `count` pairs that share something with one of `texts` without being it.

    These are what a correction breaks first: teach "Twp children dig", and "Zwei Hunde" would be "Twp dogs".
    """
    language, random = model.config.language(source), np.random.default_rng(seed)
    sentences = [text[start:end] for text in texts for start, end in sentence_spans(text, source)]
    invented: list[str] = []
    # A piece has a character at least, so these fit the encoder.
    near, far = ([text[: language.longest_input - 2] for text in own] for own in (sentences, general))
    if language.decoder and near and far and count:
        starts = model.encode(near, source)[np.arange(count) % len(near)]
        ends = model.encode([far[index] for index in random.integers(len(far), size=count)], source)
        mixed = starts + random.uniform(*DISTANCES, (count, 1)) * (ends - starts)
        mixed *= starts.std(axis=1, keepdims=True) / mixed.std(axis=1, keepdims=True)
        invented = sorted(set(model.decode(mixed, source, beam=1)) - set(sentences))
    return {source: invented, model.config.other(source): _translated(model, invented, source)}


def _translated(model: Model, texts: list[str], source: str) -> list[str]:
    return [result.text for result in model.translate(texts, beam=1, reverse=source == model.config.target)]


def _like(thoughts: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Random thoughts with the mean and the covariance of these."""
    centre = thoughts.mean(axis=0)
    return centre + random.normal(size=(count, len(thoughts))) @ (thoughts - centre) / np.sqrt(len(thoughts))
