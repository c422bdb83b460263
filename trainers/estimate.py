"""How long a run will take and how much memory it will need, before it starts and without torch."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import psutil

from balm_core.corpora.corpus import Preview
from balm_core.corpora.preview import preview
from balm_core.corpora.public import is_at_hand, public_name
from balm_core.engines.devices import choose_device
from balm_core.samples import samples
from trainers.budget import Size, Stint, budget
from trainers.costs import Costs, costs_of
from trainers.data.stream import FULL_LENGTH
from trainers.events import duration
from trainers.options import languages_of
from trainers.settings import AnySettings

START_UP = 12.0  # seconds, with the report at the end
EFFICIENCY = 0.6  # of a step on a CPU, against bare matrix products
GPU_SPEED = 1e13  # multiply-adds a second; a guess for a card that has not been timed
PROCESS = 600e6  # bytes, for Python and its libraries


@dataclass(frozen=True)
class Estimate:
    steps: int
    seconds: float
    memory: float  # bytes
    fits: bool  # in this computer's memory

    def __str__(self) -> str:
        return (
            f"Up to {self.steps:,} steps: about {duration(self.seconds)} and {self.memory / 1e9:.1f} GB of memory"
            f"{'' if self.fits else ', which is more than this computer has'}."
        )


def estimate(settings: AnySettings, previews: Sequence[Preview]) -> Estimate:
    """`previews` are those of the settings' corpus. Monolingual text is read here, unless that needs a download."""
    languages = languages_of(settings)
    rows, characters = sum(own.count for own in previews), sum(own.characters for own in previews)
    if not settings.corpus:
        sides = [samples(code, "learn") for code in languages]
        rows, characters = len(sides[0]), sum(len(text) for side in sides for text in side)
    lines = []
    for code, field in zip(languages, ("source_text", "target_text"), strict=False):
        names = getattr(settings, field, ())
        names = [name for name in names if not public_name(name) or is_at_hand(name, settings.reading)]
        lines.append(sum(own.count for own in preview(names, (code,), settings.reading)) if names else 0)
    size, on_gpu = (
        Size.of(rows, characters, len(languages), *lines),
        choose_device(settings.device)[0] != "cpu",
    )
    return estimate_for(budget(settings, size, on_gpu), costs_of(settings, size.pieces), size, on_gpu)


def estimate_for(stints: list[Stint], costs: Costs, size: Size, on_gpu: bool) -> Estimate:
    work = sum(
        own.steps * own.work
        + own.preparation
        + (1 + own.steps / own.validate_every) * costs.validation(size.rows)
        for own in stints
    )
    # A learner has a gradient, two moments, a best and an average value, and is copied twice for a checkpoint.
    weights = 4 * (4 * costs.language_weights + 11 * max(own.learners for own in stints))
    activations = max(own.work for own in stints) * FULL_LENGTH / size.pieces / 400
    text = (2 * size.rows + size.source_lines + size.target_lines) * (150 + 12 * size.pieces)
    memory = PROCESS + weights + activations + text
    seconds = START_UP + work / (GPU_SPEED if on_gpu else EFFICIENCY * _cpu_speed())
    return Estimate(sum(own.steps for own in stints), seconds, memory, memory < psutil.virtual_memory().total)


@cache
def _cpu_speed() -> float:
    """Multiply-adds a second, in float32."""
    left, right = np.ones((512, 384), np.float32), np.ones((384, 1536), np.float32)
    times = []
    for _ in range(12):
        start = time.perf_counter()
        left @ right
        times.append(time.perf_counter() - start)
    return left.size * right.shape[1] / min(times)
