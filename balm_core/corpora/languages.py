"""Which language a text is in."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from py3langid.langid import MODEL_FILE, LanguageIdentifier

CLEAR = 8.0  # a lead in log-likelihood that a pair of single words seldom reaches by chance
CERTAIN = 20.0
ENOUGH = 400  # characters of one text


@cache
def _identifier() -> Any:
    return LanguageIdentifier.from_model_file(MODEL_FILE)


def _scores(text: str) -> dict[str, float]:
    """Each language's log-likelihood, less the best one's."""
    ranking = _identifier().rank(text)
    return {language: score - ranking[0][1] for language, score in ranking}


def fit(texts: Sequence[str], languages: Sequence[str]) -> NDArray[np.float64]:
    """[languages]: 0 for the likeliest language of all, or one unknown to the identifier; else negative."""
    total: dict[str, float] = {}
    for text in texts:
        for language, score in _scores(text[:ENOUGH]).items():
            total[language] = total.get(language, 0.0) + score
    best = max(total.values(), default=0.0)
    return np.array([total.get(language, best) - best for language in languages])


def lead(source: str, target: str, languages: Sequence[str]) -> float:
    """How much likelier a pair is as it stands than the other way round."""
    first, second = _scores(source[:ENOUGH]), _scores(target[:ENOUGH])
    one, other = (first.get(language, 0.0) - second.get(language, 0.0) for language in languages)
    return one - other


def likelier_language(text: str, language: str) -> str | None:
    """The language of one sentence, where that is clearly not `language`."""
    scores = _scores(text[:ENOUGH])
    return next(iter(scores)) if -scores.get(language, 0.0) > CLEAR else None


def other_language(texts: Sequence[str], language: str) -> str | None:
    """The language that the texts are in, where that is certainly not `language`."""
    # Each word once: a phrase that every line repeats is no more evidence than one line.
    distinct = list(dict.fromkeys(word for text in texts for word in text[:ENOUGH].split() if word.isalpha()))
    text = " ".join(distinct[:150])
    scores = _scores(text)
    return next(iter(scores)) if -scores.get(language, 0.0) > CERTAIN + 0.1 * len(text) else None
