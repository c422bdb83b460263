"""How long a run will take and how much memory it will need, before it starts."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import psutil

from balm_core.corpora.corpus import Preview
from balm_core.corpora.preview import preview
from balm_core.corpora.public import is_at_hand, public_name
from balm_core.engines.devices import choose_device
from balm_core.samples import samples
from trainers.budget import Size, Stint, budget
from trainers.costs import costs_of
from trainers.data.material import learns_every_line, validation_size
from trainers.data.stream import FULL_LENGTH
from trainers.events import duration
from trainers.options import languages_of
from trainers.settings import AnyHybrid, AnySettings

START_UP = 8.0  # seconds
BETWEEN_PRODUCTS = 0.45  # the rest of a step on a CPU, against its matrix products in float32
BETWEEN_WIDE_PRODUCTS = 0.17  # the same for a hybrid, whose matrices are twice as wide
REPORT = 2  # takes about as long as this many validations
GPU_SPEED = 1e13  # multiply-adds a second; a guess for a card that has not been timed
PROCESS = 1.2e9  # bytes, for Python, its libraries, and the two models of the report


@dataclass(frozen=True)
class Estimate:
    steps: int
    seconds: float
    memory: float  # bytes
    fits: bool  # in this computer's memory

    def __str__(self) -> str:
        return (
            f"Up to {self.steps:,} steps: about {duration(self.seconds)} and {self.memory / 1e9:.1f} GB "
            f"of memory{'' if self.fits else ', which is more than this computer has'}."
        )


def estimate(settings: AnySettings, previews: Sequence[Preview]) -> Estimate:
    """`previews` are those of the corpus. Monolingual text is read here, unless that needs a download."""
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
    is_held_out = bool(settings.validation) or not learns_every_line(settings, rows)
    size = Size(
        max(1, rows), characters / len(languages), validation_size(rows, is_held_out), is_held_out, *lines
    )
    on_gpu = choose_device(settings.device)[0] != "cpu"
    return estimate_for(settings, budget(settings, size, on_gpu), size, on_gpu)


def estimate_for(settings: AnySettings, stints: list[Stint], size: Size, on_gpu: bool) -> Estimate:
    costs = costs_of(settings, size.pieces)
    search = costs.validation(size.validated)
    validating, reporting = (
        search * sum(1 + own.steps / own.validate_every for own in stints),
        search * REPORT,
    )
    learning = sum(own.steps * own.work + own.preparation for own in stints)
    if on_gpu:
        seconds = (learning + validating + reporting) / GPU_SPEED
    else:  # A lower precision speeds up the products, and not what lies between them.
        exact, products = _cpu_speed("float32"), _cpu_speed(settings.precision)
        is_hybrid = isinstance(settings, AnyHybrid)  # It validates in the precision that it trains in.
        between = BETWEEN_WIDE_PRODUCTS if is_hybrid else BETWEEN_PRODUCTS
        seconds = learning / products + (between * learning + reporting) / exact
        seconds += validating / (products if is_hybrid else exact)
    # A learner has a gradient, two moments, a best and an average value, and a checkpoint copies them.
    weights = 4 * (4 * costs.language_weights + 11 * max(own.learners for own in stints))
    activations = max(own.work for own in stints) * FULL_LENGTH / size.pieces / 400
    text = (2 * size.rows + size.source_lines + size.target_lines) * (20 + 5 * size.pieces)
    memory = PROCESS + weights + activations + text
    steps = sum(own.steps for own in stints)
    return Estimate(steps, START_UP + seconds, memory, memory < psutil.virtual_memory().total)


@cache
def _cpu_speed(precision: str) -> float:
    """Multiply-adds a second."""
    import torch

    from trainers.loop.student import chosen_precision

    kind = getattr(torch, chosen_precision(precision, torch.device("cpu")))
    left, right = torch.ones(512, 384, dtype=kind), torch.ones(384, 1536, dtype=kind)
    times = []
    for _ in range(12):
        start = time.perf_counter()
        left @ right
        times.append(time.perf_counter() - start)
    return left.numel() * right.shape[1] / min(times)
