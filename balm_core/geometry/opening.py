"""From the name of an encoder, whatever its kind, to the encoder."""

import os
from pathlib import Path

from torch import nn

from balm_core import hub, paths
from balm_core.corpora.corpus import Progress
from balm_core.errors import BalmError
from balm_core.geometry.encoders import BalmLayers, Encoder
from balm_core.geometry.hub import hub_encoder, whole
from balm_core.geometry.lineage import parent_of
from balm_core.geometry.records import STARTER, Source
from balm_core.geometry.splitting import Splitter, fast_cutter
from balm_core.network.encoder import BertEncoder
from balm_core.network.pretrained import converted
from balm_core.storage.folder import StoredModel, language_prefix, read_model
from balm_core.storage.manifest import MANIFEST


def open_encoder(source: Source, language: str, progress: Progress) -> Encoder:
    progress(f"Loading {hub.title(source.name)}", 0, 0)
    name = os.path.expanduser(source.name)  # noqa: PTH111 - pathlib's raises on a name such as `~old`
    folder = paths.starter() if name == STARTER else Path(name)
    if os.path.isfile(folder / MANIFEST):  # noqa: PTH113 - pathlib's raises on a name that is too long
        return _balm_encoder(read_model(folder), language, source.part == "before", progress)
    if source.part != "own":
        raise BalmError(f"{source.name} is neither a BALM model nor a hybrid, so it has no “before”.")
    return hub_encoder(name, language, progress)


def _balm_encoder(stored: StoredModel, language: str, is_before: bool, progress: Progress) -> Encoder:
    stored.manifest.config.language(language)
    title = f"{stored.manifest.card.name} ({language})" + ", before training" * is_before
    parent = parent_of(stored.folder, stored.manifest, language) if is_before else None
    if isinstance(parent, Path):
        stored = read_model(parent)
        if language not in stored.manifest.config.languages:
            raise BalmError(f"{stored.manifest.card.name}, which it was trained from, has no '{language}'.")
    config = stored.manifest.config.language(language)
    encoder = _pretrained(stored, language, parent, progress) if isinstance(parent, str) else None
    own, cut = config.vocabulary, fast_cutter(stored.tokenizers[language])
    split = Splitter(cut, [own.start], [own.end], config.encoder.positions, own.unknown)
    return Encoder(title, split, BalmLayers(encoder or _stored(stored, language)))


def _stored(stored: StoredModel, language: str) -> BertEncoder:
    config = stored.manifest.config.language(language)
    encoder = BertEncoder(config.encoder, config.vocabulary.size)
    prefix = f"{language_prefix(language)}encoder."
    parameters = dict(encoder.named_parameters(prefix[:-1]))
    others = {name: shape for name, shape in stored.weights.shapes().items() if not name.startswith(prefix)}
    stored.check_shapes(others | {name: tuple(own.shape) for name, own in parameters.items()})
    for name, parameter in parameters.items():
        parameter.detach().numpy()[...] = stored.weights.float32(name)
    return encoder


def _pretrained(stored: StoredModel, language: str, name: str, progress: Progress) -> BertEncoder:
    """As training found it: cut down to the model's own layers and pieces."""
    found = converted(name, *hub.load(name, whole, progress))
    config, theirs, encoder = stored.manifest.config.language(language), found.tokenizer, found.encoder
    ours = stored.tokenizers[language]
    pieces = (ours.id_to_token(number) or "" for number in range(config.vocabulary.size))
    ids = [found.vocabulary.unknown if (own := theirs.token_to_id(p)) is None else own for p in pieces]
    encoder.embedding = nn.Embedding.from_pretrained(encoder.embedding.weight[ids])
    del encoder.layers[config.encoder.layers :]
    return encoder
