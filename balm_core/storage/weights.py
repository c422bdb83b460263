"""Named tensors, where a matrix is either float32 or int8 with a scale for each row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

SCALE = ".scale"


@dataclass(frozen=True)
class Weights:
    """Gives any matrix in either form, whichever way it was stored."""

    tensors: dict[str, NDArray[Any]]

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: tensor.shape for name, tensor in self.tensors.items() if not name.endswith(SCALE)}

    def float32(self, name: str) -> NDArray[np.float32]:
        tensor = self.tensors[name]
        return tensor * self.tensors[name + SCALE] if tensor.dtype == np.int8 else tensor

    def compacted(self, original: "Weights") -> "Weights":
        """These weights, with each matrix that still equals an int8 one of `original` in that form."""
        tensors = dict(self.tensors)
        for name, tensor in self.tensors.items():
            if name + SCALE in original.tensors and np.array_equal(tensor, original.float32(name)):
                tensors[name], tensors[name + SCALE] = original.int8(name)
        return Weights(tensors)

    def int8(self, name: str) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
        """The matrix `[rows, columns]` and its scales `[rows, 1]`."""
        tensor = self.tensors[name]
        if tensor.dtype == np.int8:
            return tensor, self.tensors[name + SCALE]
        scale = np.abs(tensor).max(axis=1, keepdims=True).clip(min=1e-12) / 127
        return np.rint(tensor / scale).astype(np.int8), scale
