"""Many texts as one string of bytes, which takes far less memory than a list of them."""

from collections.abc import Iterable, Sequence
from typing import overload

import numpy as np

END = b"\xff"  # of each text. UTF-8 has no such byte.


def pack(texts: Iterable[str]) -> bytes:
    """Packed texts are joined and repeated as bytes are."""
    return END.join([*map(str.encode, texts), b""])


class Packed(Sequence[str]):
    def __init__(self, parts: Iterable[bytes]) -> None:
        self._content = b"".join(parts)
        self._starts = np.append(0, np.flatnonzero(np.frombuffer(self._content, np.uint8) == END[0]) + 1)

    def __len__(self) -> int:
        return len(self._starts) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        found = range(len(self))[index]
        if isinstance(found, range):
            return [self[own] for own in found]
        return self._content[self._starts[found] : self._starts[found + 1] - 1].decode()
