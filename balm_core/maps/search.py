"""Finding sentences by their words."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from balm_core.maps.records import Rows


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


class Index:
    def __init__(self, sides: Sequence[Sequence[str]]) -> None:
        self._rows = [_folded("\n".join(texts)) for texts in zip(*sides, strict=True)]

    def find(self, query: str) -> Rows:
        """The rows that hold every word of the query, on either side, in any case, and taken literally."""
        rows: Sequence[int] = range(len(self._rows))
        for word in _folded(query).split():
            rows = [row for row in rows if word in self._rows[row]]
        return np.array(rows, np.intp)
