"""Which piece of one tokenizer stands for the same word as which piece of another."""

from collections.abc import Iterator
from itertools import accumulate

from balm_core.geometry.splitting import Sentence, Splitter
from balm_core.text.lessons import Lesson

UNLINKED = -1


def linked(text: str, ours: Splitter, theirs: Splitter) -> Lesson | None:
    """Our ids; theirs with their control tokens; and for each of our places, their place or `UNLINKED`.

    Both read the same text, so a word is found by what precedes it, and its last piece stands for it.
    The end tokens are linked too. None if the text is empty, or too long for either.
    """
    own, other = ours(text, "word"), theirs(text, "word")
    if not own.ids or own.is_shortened or other.is_shortened:
        return None
    their_ids = [*theirs.before, *other.ids, *theirs.after]
    places = dict(_word_ends(other, theirs))
    links = [UNLINKED] * (len(ours.before) + len(own.ids)) + [len(their_ids) - 1]
    for so_far, place in _word_ends(own, ours):
        links[place] = places.get(so_far, UNLINKED)
    return own.ids, their_ids, links


def _word_ends(sentence: Sentence, splitter: Splitter) -> Iterator[tuple[str, int]]:
    """For each word, the text up to its end without spaces, and the place of its last piece."""
    texts = accumulate("".join(word.split()) for word in sentence.units)
    return zip(texts, (len(splitter.before) + end - 1 for end in accumulate(sentence.sizes)), strict=True)
