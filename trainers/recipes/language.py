"""A new source language learns to think what a model's frozen target half can say."""

from torch.nn import functional

from balm_core.config import ResidualBridgeConfig
from trainers.budget import NEW_LANGUAGE
from trainers.data.stream import thoughts_key
from trainers.loop.plan import Batch, Course, Losses, Recipe, Task, learning
from trainers.recipes.autoencoder import PRETRAINED_SHARE
from trainers.recipes.networks import Draft, Parts, Supplies, new_bridge
from trainers.recipes.starter import MASKING, SMOOTHING
from trainers.recipes.workshop import Workshop
from trainers.settings import Language


def draft(settings: Language, supplies: Supplies) -> Draft:
    (code, target), config, parts = supplies.material.languages, supplies.base.manifest.config, Parts()
    config.decoder(target)
    base = parts.reuse(supplies.base, target)
    parts.add(
        code,
        supplies.encoder(settings.encoder, code, settings.vocabulary, settings.layers),
        config.language(target),
    )
    new, old = parts.languages[code], parts.languages[target]
    is_residual = (
        isinstance(config.bridges.get(config.source), ResidualBridgeConfig)
        and new.thought_size == old.thought_size
    )
    kind = "residual" if is_residual else "thesis"
    parts.bridges = {code: new_bridge(kind, new, old), target: new_bridge(kind, old, new)}
    made = parts.assemble(code, target)

    # The old source language is a far better start than random weights, wherever its shapes fit. Its encoder
    # is too, if it grew from the same pretrained one. Only what depends on the vocabulary is never taken.
    is_sibling = supplies.base.manifest.card.parent == settings.encoder
    theirs = {
        name.replace(f".{config.source}.", f".{code}.", 1): own for name, own in base.named_parameters()
    }
    for name, parameter in made.network.named_parameters():
        is_own = "embedding" in name or "output" in name or (".encoder." in name and not is_sibling)
        if not is_own and name in theirs and theirs[name].shape == parameter.shape:
            parameter.data.copy_(theirs[name])
    return made


def recipe(settings: Language, shop: Workshop) -> Recipe:
    (code, target), student, network = shop.material.languages, shop.student, shop.network
    side = 0.5 if student.device.type == "cpu" else 1.0

    def translating(batch: Batch) -> Losses:
        bridged = student.bridge(code, student.encode(code, batch[code], MASKING))
        meant, few = batch[thoughts_key(target)].float(), max(1, round(side * len(bridged)))
        back = student.bridge(target, meant[:few])
        return {
            f"translation {code}-{target}": (
                1.0,
                student.cross_entropy(target, bridged, batch[target], SMOOTHING),
            ),
            "distance": (3.0, functional.mse_loss(bridged, meant)),
            f"translation {target}-{code}": (
                0.5,
                student.cross_entropy(code, back, batch[code][:few], SMOOTHING),
            ),
        }

    def echoing(batch: Batch) -> Losses:
        thoughts = student.encode(code, batch[code], MASKING)
        return {f"autoencoder {code}": (0.25, student.cross_entropy(code, thoughts, batch[code], SMOOTHING))}

    def course() -> Course:
        batch, language = shop.stint(NEW_LANGUAGE).batch, network.language(code)
        tasks = [
            Task(shop.stream(shop.material.pairs(), batch, cached=(target,)), translating),
            Task(shop.stream({code: shop.material.text(code)}, batch * side), echoing),
        ]
        learners = learning(language, network.bridges) | learning(language.encoder, share=PRETRAINED_SHARE)
        return Course(tasks, learners, (code, target), weight_decay=0.05)

    return {NEW_LANGUAGE: course}
