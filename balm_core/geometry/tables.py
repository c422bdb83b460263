"""The numbers, as records and as CSV."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from balm_core.evaluation.spreadsheet import as_csv
from balm_core.geometry.records import COSINE_EDGES, Geometry

Chosen = Sequence[tuple[Geometry, int]]  # each with one of its layers


def layer_records(found: Geometry) -> Iterator[dict[str, object]]:
    for own in found.layers:
        yield {
            "encoder": found.encoder,
            "layer": own.layer,
            "avg_sim": own.avg_sim,
            "self_sim": own.self_sim,
            "intra_sim": own.intra_sim,
            "self_sim_corrected": own.value("self_sim", corrected=True),
            "intra_sim_corrected": own.value("intra_sim", corrected=True),
            "is_projection": own.is_projection,
            "unit": found.unit,
            "sentences": found.sentences,
        }


def layers_csv(results: Iterable[Geometry]) -> str:
    records = [record for found in results for record in layer_records(found)]
    return as_csv(list(records[0]), (record.values() for record in records))


def cosines_csv(chosen: Chosen) -> str:
    rows = (
        (found.encoder, layer, low, high, 100 * share)
        for found, layer in chosen
        for (low, high), share in zip(pairwise(COSINE_EDGES), found.cosines[layer], strict=True)
    )
    return as_csv(["encoder", "layer", "cosine_from", "cosine_to", "percent_of_pairs"], rows)


def words_csv(chosen: Chosen, pause: Callable[[], None] = lambda: None) -> str:
    """Every word that has a SelfSim, the most contextual first. `pause` is called between two rows."""

    def rows() -> Iterator[tuple[object, ...]]:
        for found, layer in chosen:
            for word in found.ranked(layer):
                pause()
                yield found.encoder, layer, *word, word.self_sim - (found.layers[layer].avg_sim or 0)

    return as_csv(["encoder", "layer", "word", "occurrences", "self_sim", "self_sim_corrected"], rows())


def map_csv(chosen: Chosen, points: Sequence[NDArray[np.float32]]) -> str:
    rows = (
        (found.encoder, layer, *occurrence, *point)
        for (found, layer), own in zip(chosen, points, strict=True)
        for occurrence, point in zip(found.sample, own.tolist(), strict=True)
    )
    return as_csv(["encoder", "layer", "word", "sentence", "x", "y"], rows)
