"""From the name of an encoder, whatever its kind, to the encoder."""

from pathlib import Path

from torch import nn

from balm_core.corpora.corpus import Progress
from balm_core.errors import BalmError
from balm_core.geometry.encoders import BalmLayers, Encoder
from balm_core.geometry.hub import hub_encoder, hybrid_encoder
from balm_core.geometry.lineage import expanded, manifest_of, parent_of, title_of
from balm_core.geometry.records import Source
from balm_core.geometry.splitting import Splitter, fast_cutter
from balm_core.hybrid import HybridManifest
from balm_core.network.encoder import BertEncoder
from balm_core.network.pretrained import load_encoder
from balm_core.storage.folder import StoredModel, language_prefix, read_model


def open_encoder(source: Source, language: str, progress: Progress) -> Encoder:
    name, manifest, title = expanded(source.name), manifest_of(source.name), title_of(source, language)
    progress(f"Loading {title}", 0, 0)
    if isinstance(manifest, HybridManifest):
        return hybrid_encoder(Path(name), source.part, title, language, progress)
    if manifest and source.part != "mt":
        manifest.config.language(language)
        return _balm_encoder(read_model(Path(name)), source.part == "before", title, language, progress)
    if source.part != "own":
        raise BalmError(f"{source.name} has no '{source.part}' encoder; a hybrid does.")
    return hub_encoder(name, title, language, progress)


def _balm_encoder(
    stored: StoredModel, is_before: bool, title: str, language: str, progress: Progress
) -> Encoder:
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
    found = load_encoder(name, progress)
    config, theirs, encoder = stored.manifest.config.language(language), found.tokenizer, found.encoder
    ours = stored.tokenizers[language]
    pieces = (ours.id_to_token(number) or "" for number in range(config.vocabulary.size))
    ids = [found.vocabulary.unknown if (own := theirs.token_to_id(p)) is None else own for p in pieces]
    encoder.embedding = nn.Embedding.from_pretrained(encoder.embedding.weight[ids])
    del encoder.layers[config.encoder.layers :]
    return encoder
