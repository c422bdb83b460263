"""Pairs from monolingual text, whose other side the network writes."""

from collections.abc import Sequence

import numpy as np

from balm_core.corpora.corpus import Progress
from balm_core.runner import Runner
from balm_core.text.lessons import Lessons
from trainers.data.material import Texts

ROUND = 16  # batches between two reports of progress
NOISE = 0.3  # on the thought, so that the invented side is less predictable than the likeliest one


def back_translate(
    runner: Runner, lessons: Lessons, texts: Sequence[str], real: str, seed: int, progress: Progress
) -> Texts:
    """The invented side comes first, since it is the one that will be read."""
    invented, random = runner.config.other(real), np.random.default_rng(seed)
    pairs: Texts = {invented: [], real: []}
    size = ROUND * runner.engine.batch_sentences
    for start in range(0, len(texts), size):
        progress(f"Back-translating {runner.config.language(real).writing.name}", start, len(texts))
        sentences = [ids for text in texts[start : start + size] for (ids,) in lessons.alone(text)]
        if not sentences:
            continue
        thoughts = runner.engine.bridge(real, runner.encode(sentences, real))
        thoughts += NOISE * thoughts.std() * random.standard_normal(thoughts.shape, np.float32)
        for ids, (best, *_) in zip(
            sentences, runner.decode(thoughts, invented, 1, list(map(len, sentences))), strict=True
        ):
            if best.ended:
                pairs[invented].append(runner.pieces[invented].join(best.ids))
                pairs[real].append(runner.pieces[real].join(ids))
    return pairs
