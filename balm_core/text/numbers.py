"""Numbers: how two languages write them, in digits and in words."""

import ipaddress
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

import regex

from balm_core.config import Writing


def localize(number: str, source: Writing, target: Writing) -> str:
    """3.400,5 becomes 3,400.5. Dates, versions, addresses and anything else stay as typed."""
    if not (source.decimal_mark and source.group_mark and target.decimal_mark and target.group_mark):
        return number
    if ends := regex.fullmatch(r"([^–-]+)([–-])([^–-]+)", number):  # a range
        return localize(ends[1], source, target) + ends[2] + localize(ends[3], source, target)
    with suppress(ValueError):
        return str(ipaddress.IPv4Address(number))
    group, decimal = regex.escape(source.group_mark), regex.escape(source.decimal_mark)
    if not regex.fullmatch(rf"(?:[1-9]\d{{0,2}}(?:(?:{group}| )\d{{3}})+|\d+)(?:{decimal}\d+)?", number):
        return number
    marks = {source.group_mark: target.group_mark, source.decimal_mark: target.decimal_mark}
    return "".join(marks.get(character, character) for character in number)


def is_spelled_out(digits: str, text: str, language: str) -> bool:
    """Whether `text` has the number as a word, cardinal or ordinal."""
    spellings = _spellings(int(digits), language) if len(digits) < 10 else None
    return bool(spellings and spellings.search(text))


@lru_cache(maxsize=1024)
def _spellings(number: int, language: str) -> regex.Pattern[str] | None:
    speller = _speller(language)
    if speller is None:
        return None
    from unicode_rbnf import FormatPurpose

    words: set[str] = set()
    for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL):
        with suppress(Exception):  # The rules lack ordinals for some languages, and say so in several ways.
            words.update(speller.format_number(number, purpose).text_by_ruleset.values())
    return regex.compile(r"\b\L<words>", regex.IGNORECASE, words=words) if words else None


@cache
def _speller(language: str) -> Any:
    from unicode_rbnf import RbnfEngine

    base = language.partition("-")[0]
    return RbnfEngine.for_language(base) if base in RbnfEngine.get_supported_languages() else None
