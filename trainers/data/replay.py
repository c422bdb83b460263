"""General text for a model to rehearse, with no download: the samples, and its own inventions."""

import numpy as np

from balm_core.corpora.corpus import Progress
from balm_core.model import Model
from balm_core.samples import samples
from trainers.data.material import Texts

ROUND = 1000  # sentences between two reports of progress


def replay(model: Model, source: str, count: int, seed: int, progress: Progress) -> Texts:
    """About `count` pairs, or as many as there are. It takes samples in one of the model's two languages."""
    config, random = model.config, np.random.default_rng(seed)
    target, reverse = config.other(source), source == config.target
    texts, translations = samples(source, "learn"), samples(target, "learn")

    def translated(own: list[str], reverse: bool) -> list[str]:
        return [result.text for result in model.translate(own, beam=1, reverse=reverse)]

    progress("Writing sentences to rehearse", 0, count)
    if not texts and config.translates_from(target):
        texts = translated(translations, not reverse)
    if not texts or not translations:
        translations = translated(texts, reverse)
    if texts and len(texts) < count and config.languages[source].decoder:
        thoughts = model.encode(texts, source)
        while (done := len(texts)) < count:
            progress("Writing sentences to rehearse", done, count)
            invented = model.decode(_like(thoughts, min(ROUND, count - done), random), source, beam=1)
            texts, translations = texts + invented, translations + translated(invented, reverse)
    return {source: texts, target: translations}


def _like(thoughts: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Random thoughts with the mean and the covariance of these."""
    centre = thoughts.mean(axis=0)
    return centre + random.normal(size=(count, len(thoughts))) @ (thoughts - centre) / np.sqrt(len(thoughts))
