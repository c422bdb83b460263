"""Where sentences are in the two panes. Qt counts UTF-16 units, in which an emoji takes two."""

from collections.abc import Iterator
from dataclasses import dataclass

from balm_core.results import Sentence, Translation

SOURCE, TARGET = 0, 1


def units(text: str) -> int:
    """A text's length as Qt counts it."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def cut(text: str, start: int, end: int = 1 << 30) -> str:
    """A slice as Qt counts it."""
    part = text.encode("utf-16-le", "surrogatepass")[2 * max(0, start) : 2 * max(0, end)]
    return part.decode("utf-16-le", "surrogatepass")


@dataclass(frozen=True)
class Place:
    """A translated sentence, and its span on each side."""

    passage: int
    index: int
    sentence: Sentence
    spans: tuple[tuple[int, int], tuple[int, int]]

    @property
    def start(self) -> int:
        """In the translation, like `end`."""
        return self.spans[TARGET][0]

    @property
    def end(self) -> int:
        return self.spans[TARGET][1]


def places_in(translation: Translation, passage: int, starts: tuple[int, int]) -> Iterator[Place]:
    (source_end, target_end), seen = starts, 0
    for index, sentence in enumerate(translation.sentences):
        gap = units(translation.source[seen : sentence.start])
        source_start, target_start = source_end + gap, target_end + gap
        source_end, target_end = source_start + units(sentence.source), target_start + units(sentence.text)
        seen = sentence.end
        yield Place(passage, index, sentence, ((source_start, source_end), (target_start, target_end)))
