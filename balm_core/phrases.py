"""Counts and users' text, as messages and labels show them."""

from collections.abc import Iterable

LONGEST_SHOWN = 600  # characters


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def shortened(text: str, most: int = LONGEST_SHOWN) -> str:
    return text[:most] + "…" * (len(text) > most)


def on_one_line(text: str, most: int) -> str:
    return shortened(" ".join(text.split()), most)


def quoted(texts: Iterable[str]) -> str:
    shown = [f"“{shortened(text, 40) if len(text) > 60 else text}”" for text in dict.fromkeys(texts)]
    return ", ".join(shown[:8]) + (f" and {len(shown) - 8} more" if len(shown) > 8 else "")
