"""Which language a label names, and which language a text is in."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import babel
import numpy as np
from babel.core import get_global
from babel.localedata import exists
from numpy.typing import NDArray
from py3langid.langid import MODEL_FILE, LanguageIdentifier

CLEAR = 4.0  # a lead in log-likelihood that a pair of single words seldom reaches by chance
CERTAIN = 20.0
ENOUGH = 400  # characters of one text


@cache
def _names(languages: tuple[str, ...]) -> dict[str, str]:
    """Every language's ISO 639 codes, and its name in English and in each of `languages`."""
    names = {old: new for old, new in get_global("language_aliases").items() if len(new) == 2 < len(old)}
    for locale in filter(exists, ("en", *languages)):
        for code, name in babel.Locale.parse(locale).languages.items():
            if len(code) == 2 or code in languages:
                names |= {name.casefold(): code, code: code}
    return names | {code.casefold(): code for code in languages}


def words(label: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", label).casefold())


def named_language(label: str, languages: tuple[str, ...]) -> str | None:
    """The language that a label such as `EN-gb`, `deu`, `Deutsch` or `text_de` names.

    Many short words are also some language's code, so only `languages` count inside a longer label.
    """
    names = _names(languages)
    whole = re.sub(r"^([a-z]{2,3})[-_](?:[a-z]{2}|[a-z]{4}|\d{3})$", r"\1", label.strip().casefold())
    if whole in names and names[whole] != "id":  # The commonest header of all is Indonesian's code.
        return names[whole]
    inside = set(languages_in(label, languages))
    is_label = len(words(label)) <= 4 and not label.rstrip().endswith((".", "?", "!"))
    return inside.pop() if is_label and len(inside) == 1 else None


def languages_in(label: str, languages: tuple[str, ...]) -> list[str]:
    """Those of `languages` that a label mentions, in its order."""
    names = _names(languages)
    return [names[word] for word in words(label) if names.get(word) in languages]


def language_name(code: str) -> str:
    return babel.Locale("en").languages.get(code, code)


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


def other_language(texts: Sequence[str], language: str) -> str | None:
    """The language that the texts are in, where that is certainly not `language`."""
    # Each word once: a phrase that every line repeats is no more evidence than one line.
    distinct = list(dict.fromkeys(word for text in texts for word in text[:ENOUGH].split() if word.isalpha()))
    text = " ".join(distinct[:150])
    scores = _scores(text)
    return next(iter(scores)) if -scores.get(language, 0.0) > CERTAIN + 0.1 * len(text) else None
