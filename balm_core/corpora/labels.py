"""What a header, a key or a file's name says about the text under it."""

import re
from functools import cache

import babel
from babel.core import get_global
from babel.localedata import exists

# They say nothing of direction: a source may be English.
ROLES = {
    "source": {"source", "src", "original", "input", "msgid", "front", "quelle", "quelltext", "ausgangstext"},
    "target": {"target", "tgt", "trg", "translation", "output", "msgstr", "back", "zieltext", "übersetzung"},
    "id": {"id", "key"},
    "text": {"text", "sentence", "segment", "satz"},
}
HEADER_WORDS = set().union(*ROLES.values())


@cache
def _names(languages: tuple[str, ...]) -> dict[str, str]:
    """Every language's ISO 639 codes, and its name in English and in each of `languages`."""
    names = {old: new for old, new in get_global("language_aliases").items() if len(new) == 2 < len(old)}
    for locale in filter(exists, ("en", *languages)):
        for code, name in babel.Locale.parse(locale).languages.items():
            if len(code) == 2 or code in languages:
                names |= {name.casefold(): code, code: code}
    # `id` is also Indonesian, and `src` Sardinian.
    names = {name: code for name, code in names.items() if name not in HEADER_WORDS}
    return names | {code.casefold(): code for code in languages}


def _words(label: str) -> list[str]:
    """None, for what ends like a sentence."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", label.rstrip())
    return [] if spaced.endswith((".", "?", "!")) else re.findall(r"[^\W\d_]+", spaced.casefold())


def role(label: str) -> str | None:
    """A key of ROLES, for a label made of nothing but the words of headers."""
    words = set(_words(label))
    return next((name for name, own in ROLES.items() if words & own and words <= HEADER_WORDS), None)


def named_language(label: str, languages: tuple[str, ...]) -> str | None:
    """The language that a label such as `EN-gb`, `deu`, `Deutsch` or `text_de` names.

    Many short words are also some language's code, so only `languages` count inside a longer label.
    """
    names = _names(languages)
    whole = re.sub(r"^([a-z]{2,3})[-_](?:[a-z]{2}|[a-z]{4}|\d{3})$", r"\1", label.strip().casefold())
    if whole in names:
        return names[whole]
    inside = set(languages_in(label, languages))
    others = [w for w in _words(label) if len(w) > 2 and w not in HEADER_WORDS and names.get(w) not in inside]
    return inside.pop() if len(inside) == 1 and len(others) <= 1 else None


def languages_in(label: str, languages: tuple[str, ...]) -> list[str]:
    """Those of `languages` that a label mentions, in its order."""
    names = _names(languages)
    return [names[word] for word in _words(label) if names.get(word) in languages]


def language_name(code: str) -> str:
    return babel.Locale("en").languages.get(code, code)
