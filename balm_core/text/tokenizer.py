"""Text to pieces and back, for one language."""

import re
import unicodedata
from functools import lru_cache

from tokenizers import Regex, Tokenizer, pre_tokenizers
from tokenizers.decoders import DecodeStream

from balm_core.config import Vocabulary


def literal(stored: Tokenizer) -> Tokenizer:
    """A copy for which typed text is only ever text. It neither pads nor truncates."""
    tokenizer = Tokenizer(stored.model)
    for step in ("normalizer", "pre_tokenizer", "decoder"):
        setattr(tokenizer, step, getattr(stored, step))
    tokenizer.add_tokens([token for _, token in sorted(stored.get_added_tokens_decoder().items())])
    # A typed "<s>" has two ways to become a control token: as an added token, and as an ordinary entry
    # of the vocabulary. The flag closes the first, and a cut after its first character the second.
    tokenizer.encode_special_tokens = True
    controls = [token.content for token in tokenizer.get_added_tokens_decoder().values() if token.special]
    if controls:
        first = Regex("|".join(f"{re.escape(text[0])}(?={re.escape(text[1:])})" for text in controls))
        steps = [tokenizer.pre_tokenizer, pre_tokenizers.Split(first, "merged_with_previous")]
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([step for step in steps if step])
    return tokenizer


class Pieces:
    """A tokenizer for which typed text is only ever text. Threads may share it: no call changes it."""

    def __init__(self, stored: Tokenizer, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._tokenizer = literal(stored)  # Its own, because `stored` may yet be saved.
        self.count = lru_cache(maxsize=1 << 16)(self._count)
        self.rarity = lru_cache(maxsize=1 << 14)(self._rarity)
        self.spell_alone = lru_cache(maxsize=1 << 14)(self._spell_alone)
        self._knows = lru_cache(maxsize=1 << 12)(self._is_known)

    def split(self, text: str) -> list[int]:
        """The ids of `text`, without control tokens."""
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def join(self, ids: list[int]) -> str:
        return self._tokenizer.decode(ids)

    def spell(self, ids: list[int]) -> list[str]:
        """Each piece's share of `join(ids)`."""
        step = DecodeStream(skip_special_tokens=True).step
        return [step(self._tokenizer, piece) or "" for piece in ids]

    def knows_all(self, text: str) -> bool:
        """Whether the model can read every character of `text`, and could write it again."""
        return all(map(self._knows, set(text)))

    def _spell_alone(self, piece: int) -> str:
        """As it would be spelled in the middle of a sentence."""
        return self.spell([*self.split("a"), piece])[-1]

    def _count(self, word: str) -> int:
        return len(self.split(word))

    def _rarity(self, word: str) -> tuple[int, int]:
        """Orders words from common to rare: by their pieces, then by ids, which follow frequency."""
        ids = self.split(word)
        return len(ids), sum(ids)

    def _is_known(self, character: str) -> bool:
        # The tokenizer would silently make "2" of "²" and "TM" of "™".
        if unicodedata.category(character) in ("No", "So") and not unicodedata.is_normalized(
            "NFKC", character
        ):
            return False
        # A WordPiece vocabulary may have a letter, such as ß, only inside a word.
        return character == " " or any(
            self.vocabulary.unknown not in (ids := self.split(before + character))
            and self.join(ids).strip() != before
            for before in ("", "a")
        )
