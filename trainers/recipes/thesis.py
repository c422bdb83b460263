"""Cheng's two stages, at a constant rate, and then the source's decoder, which the paper does not have."""

from dataclasses import replace
from functools import partial

from torch.nn import functional

from balm_core.network.pretrained import thesis_model
from trainers.budget import SOURCE_DECODER, TARGET_AUTOENCODER, TRANSLATOR, WITH_ENCODER
from trainers.data.stream import thoughts_key
from trainers.loop.plan import Batch, Course, Losses, Recipe, Task, learning
from trainers.recipes.autoencoder import autoencoder
from trainers.recipes.networks import Draft, Supplies, writing
from trainers.recipes.workshop import Workshop
from trainers.settings import Thesis


def draft(settings: Thesis, supplies: Supplies) -> Draft:
    names = {settings.source: settings.source_encoder, settings.target: settings.target_encoder}
    encoders = {code: supplies.encoder(name, code, settings.vocabulary) for code, name in names.items()}
    network = thesis_model({code: (writing(code), own) for code, own in encoders.items()})
    return Draft(network, {code: own.tokenizer for code, own in encoders.items()})


def recipe(settings: Thesis, shop: Workshop) -> Recipe:
    source, target, student, forcing = (
        settings.source,
        settings.target,
        shop.student,
        settings.teacher_forcing,
    )

    def translator(batch: int, tuned: bool) -> Course:
        def losses(own: Batch) -> Losses:
            bridged = student.bridge(
                source, student.encode(source, own[source]) if tuned else own[thoughts_key(source)]
            )
            meant = own[thoughts_key(target)].float()
            # The last two are not the paper's. They keep the bridge's output in the target encoder's space,
            # and the decoder able to read that space.
            return {
                "translation": (1.0, student.cross_entropy(target, bridged, own[target], forcing=forcing)),
                "distance": (1.0, functional.mse_loss(bridged, meant) / meant.var(correction=0)),
                f"autoencoder {target}": (
                    0.5,
                    student.cross_entropy(target, meant, own[target], forcing=forcing),
                ),
            }

        network = shop.network
        stream = shop.stream(shop.material.pairs(), batch, cached=(target,) if tuned else (source, target))
        encoder = network.language(source).encoder if tuned else None
        learners = learning(encoder, network.bridges[source], network.language(target).decoder)
        return Course([Task(stream, losses)], learners, (source, target))

    def course(name: str) -> Course:
        stage, batch = name.removesuffix(WITH_ENCODER), shop.stint(name).batch
        tuned = stage != SOURCE_DECODER and (settings.encoders == "tuned" or stage != name)
        if stage == TRANSLATOR:
            made = translator(batch, tuned)
        else:
            made = autoencoder(
                shop, target if stage == TARGET_AUTOENCODER else source, batch, tuned, forcing=forcing
            )
        return replace(made, warm_up=0, decays=False, betas=(0.9, 0.999))

    return {stint.name: partial(course, stint.name) for stint in shop.stints}
