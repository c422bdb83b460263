"""A map's sentences as files: with their coordinates for a spreadsheet, or as a corpus."""

import time
from pathlib import Path

import msgspec
import numpy as np

from balm_core import paths
from balm_core.diagnosis.trace import VERDICTS
from balm_core.errors import BalmError, explained
from balm_core.evaluation.spreadsheet import as_csv
from balm_core.maps.atlas import Atlas
from balm_core.maps.records import COMPONENTS, UNKNOWN, Rows
from balm_core.text.files import write_text


def write_rows(atlas: Atlas, rows: Rows, path: Path) -> None:
    """CSV, or a corpus if the suffix is `.jsonl`."""
    write_text(path, (_corpus if path.suffix.lower() == ".jsonl" else _coordinates)(atlas, rows))


def write_lessons(atlas: Atlas, rows: Rows) -> tuple[Path, int]:
    """A corpus to fine-tune on, in the user's data folder, and how many rows were held back from it."""
    kept = np.array([row for row in rows.tolist() if row not in atlas.sentences.checks], np.intp)
    if not len(kept):
        raise BalmError("These samples are kept for checking models, so nothing is trained on them.")
    path = paths.data_home() / "groups" / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{len(kept)}-pairs.jsonl"
    with explained(f"save {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_rows(atlas, kept, path)
    return path, len(rows) - len(kept)


def _corpus(atlas: Atlas, rows: Rows) -> str:
    sides = list(zip(atlas.languages, atlas.sentences.sides, strict=False))
    records = [{"translation": {code: side[row] for code, side in sides}} for row in rows.tolist()]
    return msgspec.json.Encoder().encode_lines(records).decode()


def _coordinates(atlas: Atlas, rows: Rows) -> str:
    """Every component, and whatever else has been worked out so far."""
    picked, codes, judged = rows.tolist(), atlas.languages, atlas.judgements
    columns: dict[str, list[object]] = {}
    for code, side in zip(codes, atlas.sentences.sides, strict=False):
        columns[code] = [side[row] for row in picked]
    for scheme, colouring in atlas.colourings.items():
        columns[scheme] = [colouring.labels[own] for own in colouring.classes[rows]]
    if (judged.verdicts != UNKNOWN).any():
        columns["risk"] = [None if np.isnan(own) else own for own in judged.risks[rows].tolist()]
        columns["verdict"] = [None if own == UNKNOWN else VERDICTS[own] for own in judged.verdicts[rows]]
    # Without references, the second side is where the bridge put the first.
    names = [code if side < len(atlas.sentences.sides) else "bridged" for side, code in enumerate(codes)]
    arrays = {name: space.coordinates for name, space in zip(names, atlas.spaces, strict=True)}
    if atlas.bridged is not None:
        arrays["bridged"] = atlas.bridged
    for name, array in arrays.items():
        columns |= {f"{name} PC{own + 1}": array[rows, own].tolist() for own in range(COMPONENTS)}
    for name, embedding in zip(names, atlas.embeddings, strict=False):
        columns |= {f"{name} t-SNE{own + 1}": embedding.points[rows, own].tolist() for own in (0, 1)}
    return as_csv(list(columns), zip(*columns.values(), strict=True))
