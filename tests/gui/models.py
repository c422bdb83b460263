"""Other models of the starter's shape, which load as quickly as it does."""

import numpy as np
from msgspec.structs import replace

from balm_core import paths
from balm_core.storage.folder import bridge_prefix, read_model, write_model
from balm_core.storage.weights import SCALE, Weights


def with_a_bad_bridge(folder):
    """The starter, with noise in its bridge from German."""
    stored, random = read_model(paths.starter()), np.random.default_rng(0)
    tensors = dict(stored.weights.tensors)
    for name, shape in sorted(stored.weights.shapes().items()):
        if name.startswith(bridge_prefix("de")) and len(shape) == 2:
            matrix = stored.weights.float32(name)
            tensors[name] = matrix + 3 * matrix.std() * random.standard_normal(shape, np.float32)
            tensors.pop(name + SCALE, None)
    card = replace(stored.manifest.card, name=folder.name)
    write_model(folder, card, stored.manifest.config, Weights(tensors), stored.tokenizers)
    return folder


def one_way(folder):
    """The starter, without its bridge from English."""
    stored = read_model(paths.starter())
    config = replace(stored.manifest.config, bridges={"de": stored.manifest.config.bridges["de"]})
    write_model(
        folder, replace(stored.manifest.card, name=folder.name), config, stored.weights, stored.tokenizers
    )
    return folder
