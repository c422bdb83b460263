"""How good the network is now: the loss, and BLEU from free-running greedy search through the pipeline."""

from typing import Any

from balm_core.scoring import bleu
from trainers.events import Pinned
from trainers.loop.plan import Course
from trainers.loop.workplace import Workplace

PINNED = 0.05, 0.25, 0.5, 0.75  # places in the validation set by length, if the user pinned none
NOISE = 5  # Below this, BLEU is mostly chance.


def merit(bleu: float, loss: float) -> tuple[float, float]:
    """Greater for the weights that are to be kept."""
    return bleu * (bleu >= NOISE), -loss


def validate(shop: Workplace[Any], course: Course) -> tuple[float, float, tuple[Pinned, ...]]:
    if course.judge:
        return course.judge(), 0.0, ()
    direction = course.direction
    texts, references = (shop.material.validation[code] for code in direction)
    pinned = list(shop.settings.pinned) if direction[0] == shop.material.languages[0] else []
    runner = shop.runner()
    outputs = [result.text for result in shop.pipeline(runner, *direction)([*texts, *pinned], 1, 0)]
    if pinned:
        shown = tuple(map(Pinned, pinned, outputs[len(texts) :]))
    else:
        rows = sorted(zip(texts, outputs, references, strict=True), key=lambda row: len(row[0]))
        shown = tuple(Pinned(*rows[n]) for n in sorted({int(share * len(rows)) for share in PINNED}))
    teach = shop.lessons(*direction)
    lessons = [(own[0], own[1]) for pair in zip(texts, references, strict=True) for own in teach(*pair)]
    log_probs = [p for scored in runner.score(lessons, *direction) for p in scored.log_probs]
    return -sum(log_probs) / max(1, len(log_probs)), bleu(outputs[: len(texts)], references), shown
