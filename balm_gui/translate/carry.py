"""Carrying the user's wording over when a passage is translated again."""

from collections import deque
from dataclasses import replace

from balm_core.results import Sentence, Translation


class Carry:
    """Holds edits and picks between the old translation and the new, and gives each out once.

    It is no look-up: a sentence that is typed a second time, or deleted and typed again, gets nothing.
    """

    def __init__(self) -> None:
        self._text = ""
        self._held: dict[str, deque[Sentence]] = {}  # by source, every occurrence in order

    def set_source(self, text: str) -> None:
        # Being in the text is enough, because a sentence runs into a neighbour that is half typed.
        self._text = text
        self._held = {source: own for source, own in self._held.items() if source in text}

    def forget(self) -> None:
        self._held.clear()

    def take(self, old: list[Translation]) -> None:
        sentences = [sentence for translation in old for sentence in translation.sentences]
        reworded = {s.source for s in sentences if s.choice or s.correction is not None}
        wanted = {source for source in reworded if source in self._text}
        for sentence in reversed(sentences if wanted else ()):
            if sentence.source in wanted:
                self._held.setdefault(sentence.source, deque()).appendleft(sentence)

    def give(self, new: Translation) -> Translation:
        return replace(new, sentences=tuple(map(self._reworded, new.sentences))) if self._held else new

    def _reworded(self, sentence: Sentence) -> Sentence:
        held = self._held.get(sentence.source)
        return sentence.worded_like(held.popleft()) if held else sentence
