"""How unfamiliar a thought is.

A trained encoder leaves many directions of its space almost unused, and a thought that strays into them is
unlike those that the decoders learnt from. The plain distance to other thoughts does not show that.
"""

from typing import Self

import numpy as np
from msgspec import Struct

from balm_core.config import LanguageConfig, QueryPoolingConfig
from balm_core.engines.base import Floats

DIRECTIONS = 16
FLOOR = 1e-3  # of the mean variance: more than int8 adds, so that one calibration serves every precision


class Space(Struct, frozen=True):
    """The quietest directions of some thoughts, which all slots share. Both arrays are float32."""

    centre: bytes  # [slots, directions]
    directions: bytes  # [slot width, directions], each scaled to unit variance
    slots: int

    @classmethod
    def of(cls, thoughts: Floats, language: LanguageConfig) -> Self:
        slots = language.pooling.slots if isinstance(language.pooling, QueryPoolingConfig) else 1
        cut = thoughts.reshape(len(thoughts), slots, -1).astype(np.float64)
        centre = cut.mean(axis=0)
        rows = (cut - centre).reshape(-1, cut.shape[2])
        variances, directions = np.linalg.eigh(rows.T @ rows / len(rows))
        floor = max(FLOOR * variances.mean(), 1e-12)
        quiet = (directions / np.sqrt(variances.clip(min=0) + floor))[:, :DIRECTIONS]
        return cls((centre @ quiet).astype("<f4").tobytes(), quiet.astype("<f4").tobytes(), slots)

    def distance(self, thought: Floats) -> float:
        cut = thought.reshape(self.slots, -1)
        along = cut @ np.frombuffer(self.directions, "<f4").reshape(cut.shape[1], -1)
        return float(np.sqrt(np.square(along.ravel() - np.frombuffer(self.centre, "<f4")).mean()))
