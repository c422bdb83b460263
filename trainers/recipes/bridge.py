"""New bridges between two frozen languages, on cached thoughts."""

from functools import cache

from torch.nn import functional

from trainers.budget import MATCHING, POLISHING
from trainers.data.stream import Stream, thoughts_key
from trainers.loop.plan import Batch, Course, Losses, Recipe, Task, learning
from trainers.recipes.networks import Draft, Parts, Supplies, new_bridge
from trainers.recipes.workshop import Workshop
from trainers.settings import Bridge


def draft(settings: Bridge, supplies: Supplies) -> Draft:
    config, parts = supplies.base.manifest.config, Parts()
    config.decoder(config.target)
    parts.reuse(supplies.base, *config.languages)
    for source, own in config.languages.items():
        if (other := config.language(config.other(source))).decoder:
            parts.bridges[source] = new_bridge(settings.bridge, own, other)
    return parts.assemble(config.source, config.target)


def recipe(settings: Bridge, shop: Workshop) -> Recipe:
    student, config = shop.student, shop.network.config

    @cache
    def thoughts() -> Stream:
        return shop.stream(shop.material.pairs(), shop.stints[0].batch, cached=shop.material.languages)

    def course(name: str) -> Course:
        def losses(batch: Batch) -> Losses:
            found: Losses = {}
            for source in config.bridges:
                target = config.other(source)
                bridged = student.bridge(source, batch[thoughts_key(source)])
                distance = functional.mse_loss(bridged, batch[thoughts_key(target)].float())
                found[f"distance {source}-{target}"] = 1.0, distance
                if name == POLISHING:  # Of all thoughts equally near, the decoder prefers some.
                    found[f"translation {source}-{target}"] = (
                        0.3,
                        student.cross_entropy(target, bridged, batch[target]),
                    )
            return found

        stream = thoughts().rebatched(shop.stint(name).batch)
        return Course(
            [Task(stream, losses)],
            learning(shop.network.bridges),
            (config.source, config.target),
            weight_decay=0.05,
        )

    return {MATCHING: lambda: course(MATCHING), POLISHING: lambda: course(POLISHING)}
