"""One language's decoder learns to say its thoughts again."""

from balm_core.config import GruDecoderConfig
from trainers.budget import AUTOENCODER
from trainers.data.stream import thoughts_key
from trainers.loop.plan import Batch, Course, Losses, Recipe, Task, learning, without
from trainers.recipes.networks import Draft, Parts, Supplies, fitted
from trainers.recipes.workshop import Workshop
from trainers.settings import Autoencoder

PRETRAINED_SHARE = 0.4  # of the learning rate


def draft(settings: Autoencoder, supplies: Supplies) -> Draft:
    (code,), config, parts = supplies.material.languages, supplies.base.manifest.config, Parts()
    base, own = parts.reuse(supplies.base, *config.languages), config.language(code)
    decoder = (
        own.decoder or config.language(config.other(code)).decoder or GruDecoderConfig(own.encoder.width)
    )
    parts.languages[code] = fitted(own, decoder=decoder) if own.decoder is None else own
    if settings.encoder:
        parts.add(
            code,
            supplies.encoder(settings.encoder, code, settings.vocabulary, settings.layers),
            parts.languages[code],
        )
    else:
        parts.bridges = config.bridges
        parts.modules |= {f"bridges.{source}": bridge for source, bridge in base.bridges.items()}
    return parts.assemble(config.source, config.target)


def recipe(settings: Autoencoder, shop: Workshop) -> Recipe:
    (code,) = shop.material.languages
    batch = shop.stint(AUTOENCODER).batch
    return {
        AUTOENCODER: lambda: autoencoder(shop, code, batch, PRETRAINED_SHARE * bool(settings.encoder), 0.1)
    }


def autoencoder(
    shop: Workshop, code: str, batch: int, encoder_share: float, smoothing: float = 0.0, forcing: float = 1.0
) -> Course:
    """With an `encoder_share` of zero, encoder and pooling are frozen and their thoughts are cached."""
    student, language = shop.student, shop.network.language(code)

    def losses(own: Batch) -> Losses:
        thoughts = student.encode(code, own[code]) if encoder_share else own[thoughts_key(code)]
        return {
            f"autoencoder {code}": (1.0, student.cross_entropy(code, thoughts, own[code], smoothing, forcing))
        }

    if encoder_share:
        learners = learning(language) | learning(language.encoder, share=encoder_share)
    else:  # A Transformer decoder's embedding is the encoder's.
        learners = without(learning(language.decoder), language.encoder.parameters())
    stream = shop.stream({code: shop.material.text(code)}, batch, cached=() if encoder_share else (code,))
    return Course([Task(stream, losses)], learners, (code, code))
