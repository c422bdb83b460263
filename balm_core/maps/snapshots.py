"""The joint view at moments of a training run, in a file that grows as the run does."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
import numpy as np
from msgspec import Struct

from balm_core.engines.base import Floats
from balm_core.maps.plane import best_axes, turn
from balm_core.maps.quality import retrieve
from balm_core.maps.records import COMPONENTS, Colouring, Points, Quality

SNAPSHOTS = "thoughts.jsonl"  # in a run's folder
_RANKS = ("Its own reference is nearest", "Among the five nearest", "Further off")


class Cast(Struct, frozen=True, tag="sentences", tag_field="kind"):
    """The pairs that every snapshot shows."""

    names: tuple[str, str]  # of the languages
    sources: tuple[str, ...]
    references: tuple[str, ...]
    scored: int  # The first so many are validation pairs, and a snapshot's quality is theirs alone.


class Snapshot(Struct, frozen=True, tag="snapshot", tag_field="kind"):
    step: int
    phase: str
    quality: Quality
    points: bytes  # little-endian float32 [2, pairs, 2]: the bridge's outputs, then the references
    ranks: bytes  # for each output, how many other references are nearer than its own, up to 255

    @classmethod
    def of(
        cls, step: int, phase: str, bridged: Floats, references: Floats, scored: int, last: "Snapshot | None"
    ) -> Self:
        """In two of the references' principal components, turned to resemble the last snapshot's.

        So the axes stand still while the references do, and follow them if their encoder learns.
        """
        centre = references.mean(axis=0)
        # Not scikit-learn's PCA, whose import would cost a short run more than all its snapshots.
        spread = references - centre
        axes = spread.T @ np.linalg.eigh(spread @ spread.T)[1][:, : -COMPONENTS - 1 : -1]
        axes = axes[:, list(best_axes(spread @ axes))]
        axes /= np.linalg.norm(axes, axis=0).clip(min=1e-12)
        points = np.stack([(bridged - centre) @ axes, spread @ axes])
        if last:
            points = points @ turn(points[1], last.planes()[1])
        quality, ranks = retrieve(bridged[:scored], references[:scored])[0], retrieve(bridged, references)[1]
        return cls(
            step, phase, quality, points.astype("<f4").tobytes(), ranks.clip(max=255).astype("u1").tobytes()
        )

    def planes(self) -> Points:
        return np.frombuffer(self.points, "<f4").reshape(2, -1, 2)

    def colouring(self) -> Colouring:
        classes = np.digitize(np.frombuffer(self.ranks, "u1"), (1, 5)).astype(np.int8)
        return Colouring("retrieval", _RANKS, classes, True)


class Film(NamedTuple):
    cast: Cast
    snapshots: list[Snapshot]  # at least one

    def between(self, place: float) -> Points:
        """`Snapshot.planes` at a place among the snapshots, which need not be a whole number."""
        first, share = int(place), np.float32(place % 1)
        planes = self.snapshots[first].planes()
        return (1 - share) * planes + share * self.snapshots[first + 1].planes() if share else planes


def lines(records: Sequence[Cast | Snapshot]) -> bytes:
    return msgspec.json.Encoder().encode_lines(records)


def read_film(folder: Path) -> Film | None:
    """None for a run without snapshots. It ends before a line that is unfinished or damaged."""
    snapshots: list[Snapshot] = []
    with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
        first, *rest = (folder / SNAPSHOTS).read_bytes().split(b"\n")
        cast = msgspec.json.decode(first, type=Cast)
        for line in rest:
            own, count = msgspec.json.decode(line, type=Snapshot), len(cast.sources)
            is_whole = 0 < count == len(cast.references) == len(own.ranks) == len(own.points) / 16
            if not (is_whole and np.isfinite(own.planes()).all()):
                break
            snapshots.append(own)
    return Film(cast, snapshots) if snapshots else None
