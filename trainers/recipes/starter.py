"""Both languages and bridges together: translation each way, two autoencoders, and a pull between them."""

import math
from functools import partial

from torch import Tensor
from torch.nn import functional

from balm_core import paths
from balm_core.storage.manifest import read_manifest
from trainers.budget import (
    BACK_TRANSLATIONS,
    CASUAL_SHARE,
    CPU_SIDE_SHARE,
    ECHO_SHARE,
    PAIRS,
    back_translated_share,
)
from trainers.data.augment import Salter, Varier, casual, word_list
from trainers.data.material import Sides
from trainers.data.names import Names
from trainers.data.packed import END, Packed
from trainers.loop.plan import Batch, Course, Losses, Recipe, Task, learning
from trainers.recipes.autoencoder import PRETRAINED_SHARE
from trainers.recipes.networks import Draft, Parts, Supplies, new_bridge
from trainers.recipes.workshop import Workshop
from trainers.settings import Starter

AUTOENCODING, DISTANCE = 0.3, 0.3  # weights, beside translation's 1
SMOOTHING, MASKING, NOISE = 0.1, 0.04, 0.1
# Until a decoder reads its thoughts, the quickest way to bring them together is to make them all alike.
UNREAD = 5.0  # a translation loss, below which the distance begins to count
NEW_SHARE = 0.15  # of the rate, for new pooling and bridges in a CPU's short run
PLENTY = 10_000  # lines
DROPOUT = 0.1  # On a GPU only: a CPU never runs for long enough to need it.


def draft(settings: Starter, supplies: Supplies) -> Draft:
    if supplies.stored:
        config = supplies.base.manifest.config
        for code in config.languages:
            config.bridge(code)
            config.decoder(code)
        return supplies.whole_base()
    shape, parts = read_manifest(paths.starter()).config, Parts()
    for code in supplies.material.languages:
        encoder = supplies.encoder(settings.encoder, code, settings.vocabulary, settings.layers)
        parts.add(code, encoder, shape.language(shape.target))
    parts.bridges = {code: new_bridge("residual", own, own) for code, own in parts.languages.items()}
    return parts.assemble(settings.source, settings.target)


def recipe(settings: Starter, shop: Workshop) -> Recipe:
    (source, target), student, material = shop.material.languages, shop.student, shop.material
    on_cpu = student.device.type == "cpu"
    side, masking = (CPU_SIDE_SHARE, 0.0) if on_cpu else (1.0, MASKING)
    if not on_cpu:
        student.add_dropout(DROPOUT)

    def both_ways(batch: Batch) -> Losses:
        """A CPU computes all but the forward translation on a part of the batch."""
        few = max(1, round(len(batch[source]) * side))
        ids = {source: batch[source], target: batch[target][:few]}
        thoughts = {code: student.encode(code, own, masking) for code, own in ids.items()}
        losses: Losses = {}
        for one, other, weight in ((source, target, 1.0), (target, source, side**0.5)):
            bridged, meant = student.bridge(one, thoughts[one]), thoughts[other][:few].detach()
            loss = said(other, bridged, batch[other][: len(bridged)])
            distance = functional.mse_loss(bridged[:few], meant) * (UNREAD - loss.detach()).clamp(0, 1)
            losses[f"translation {one}-{other}"] = weight, loss
            losses[f"distance {one}-{other}"] = DISTANCE, distance
        return losses

    def echoing(code: str, batch: Batch) -> Losses:
        return {
            f"autoencoder {code}": (AUTOENCODING, said(code, student.encode(code, batch[code]), batch[code]))
        }

    def synthetic(name: str, one: str, other: str, weight: float, batch: Batch) -> Losses:
        """Only the real side is decoded."""
        bridged = student.bridge(one, student.encode(one, batch[one], MASKING))
        return {name: (weight, said(other, bridged, batch[other]))}

    def said(code: str, thoughts: Tensor, ids: Tensor) -> Tensor:
        return student.cross_entropy(code, student.noised(thoughts, NOISE), ids, SMOOTHING)

    def course(name: str) -> Course:
        stint, pairs = shop.stint(name), _balanced(material.corpora)
        words = {code: word_list(material.text(code)) for code in (source, target)}
        names, batch = Names.of(words[target], settings.seed), stint.batch
        tasks = [
            Task(shop.stream(pairs, batch, vary=Varier.of(pairs, names)), both_ways),
            Task(
                shop.stream(pairs, batch * CASUAL_SHARE, vary=casual),
                partial(synthetic, "casual", source, target, CASUAL_SHARE),
            ),
        ]
        for real in material.monolingual if name == BACK_TRANSLATIONS else ():
            share = back_translated_share(len(material.side(source)), len(material.alone(real)))
            share *= side if real == source else 1
            most = math.ceil(share * batch * stint.steps)  # No more than the phase will get through.
            if made := shop.back_translations(f"back-translated-{real}", real, most, settings.seed):
                one = shop.network.config.other(real)
                losses = partial(synthetic, f"back-translation {one}-{real}", one, real, share)
                tasks.append(Task(shop.stream(made, batch * share), losses))
        for code in (source, target):
            salted = shop.stream(
                {code: material.text(code)},
                batch * ECHO_SHARE,
                vary=Salter(words[code], names, len(material.text(code)) > PLENTY),
            )
            tasks.append(Task(salted, partial(echoing, code)))
        encoders = (shop.network.language(code).encoder for code in (source, target))
        learners = learning(shop.network) | learning(*encoders, share=PRETRAINED_SHARE)
        if on_cpu and not shop.base and name == PAIRS:
            poolings = (shop.network.language(code).pooling for code in (source, target))
            learners |= learning(*poolings, shop.network.bridges, share=NEW_SHARE)
        return Course(tasks, learners, (source, target), weight_decay=0.05, averaged=True)

    return {name: partial(course, name) for name in (PAIRS, BACK_TRANSLATIONS)}


def _balanced(corpora: list[dict[str, bytes]]) -> Sides:
    """A smaller corpus is repeated by the square root of how much smaller it is, up to four times."""
    sizes = [next(iter(corpus.values())).count(END) for corpus in corpora]
    repeats = [min(4, round((max(sizes) / size) ** 0.5)) for size in sizes]
    return {
        code: Packed(own[code] * times for own, times in zip(corpora, repeats, strict=True))
        for code in corpora[0]
    }
