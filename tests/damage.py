"""Planted faults: a model with one stage's weights damaged, and the healthy model's calibration."""

from dataclasses import replace

import numpy as np

from balm_core.engines.selection import open_ready_engine
from balm_core.model import Model
from balm_core.storage.weights import SCALE, Weights


def noise(matrix, strength, random):
    return matrix + random.normal(0, 8 * strength**2 * matrix.std(), matrix.shape)


def pruning(matrix, strength, random):
    return matrix * (random.random(matrix.shape) >= strength)


def drift(matrix, strength, random):
    """One direction added, as a few steps of training on the wrong thing would."""
    rows, columns = (random.normal(size=size) for size in matrix.shape)
    return matrix + 8 * strength**2 * matrix.std() * np.outer(rows, columns)


def dead_units(matrix, strength, random):
    return matrix * (random.random((len(matrix), 1)) >= strength)


def crossed_wires(matrix, strength, random):
    """Some of a layer's inputs trade places."""
    moved = np.flatnonzero(random.random(matrix.shape[1]) < strength)
    crossed = matrix.copy()
    crossed[:, moved] = matrix[:, random.permutation(moved)]
    return crossed


def flipped_signs(matrix, strength, random):
    return np.where(random.random(matrix.shape) < strength / 2, -matrix, matrix)


def wrong_gains(matrix, strength, random):
    return matrix * np.exp(random.normal(0, 3 * strength, (len(matrix), 1)))


def rounding(matrix, strength, random):
    step = 6 * strength * matrix.std()
    return (np.floor(matrix / step) + 0.5) * step


FOR_RULES = (noise, pruning, drift)  # The verdict's rules were set on these, and never on the others.
HELD_OUT = (dead_units, crossed_wires, flipped_signs, wrong_gains, rounding)


def damaged(stored, stage, way, strength, seed=0):
    """`strength` is from 0 to 1. An embedding is spared, since an encoder and a decoder may share it."""
    config, random = stored.manifest.config, np.random.default_rng(seed)
    prefixes = {
        "encoder": tuple(f"languages.{config.source}.{part}." for part in ("encoder", "pooling")),
        "bridge": f"bridges.{config.source}.",
        "decoder": f"languages.{config.target}.decoder.",
    }[stage]
    tensors = dict(stored.weights.tensors)
    for name, shape in sorted(stored.weights.shapes().items()):
        if name.startswith(prefixes) and len(shape) == 2 and "weight" in name and "embedding" not in name:
            tensors[name] = way(stored.weights.float32(name), strength, random).astype(np.float32)
            tensors.pop(name + SCALE, None)
    broken = replace(stored, weights=Weights(tensors))
    return Model(broken, open_ready_engine(broken, "cpu"))
