"""How good the network is now: the loss, and BLEU from free-running greedy search through the pipeline."""

from balm_core.scoring import bleu
from trainers.events import Pinned
from trainers.recipes.workshop import Workshop

PINNED = 4  # sentences of the validation set, if the user pinned none


def validate(shop: Workshop, direction: tuple[str, str]) -> tuple[float, float, tuple[Pinned, ...]]:
    texts, references = (shop.material.validation[code] for code in direction)
    pinned = list(shop.settings.pinned) if direction[0] == shop.material.languages[0] else []
    outputs = shop.translate([*texts, *pinned], *direction)
    if pinned:
        shown = tuple(map(Pinned, pinned, outputs[len(texts) :]))
    else:
        shown = tuple(map(Pinned, texts[:PINNED], outputs, references))
    teach = shop.lessons(*direction)
    lessons = [(own[0], own[1]) for pair in zip(texts, references, strict=True) for own in teach(*pair)]
    log_probs = [p for scored in shop.runner().score(lessons, *direction) for p in scored.log_probs]
    return -sum(log_probs) / max(1, len(log_probs)), bleu(outputs[: len(texts)], references), shown
