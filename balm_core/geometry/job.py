"""Measuring an encoder on some text."""

import random
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from os import PathLike, fspath
from typing import get_args

import numpy as np
import torch

from balm_core.corpora.corpus import Progress, silently
from balm_core.engines.bfloat16 import has_bfloat16
from balm_core.engines.devices import choose_device
from balm_core.errors import BalmError
from balm_core.geometry.census import Census, take_census
from balm_core.geometry.encoders import Encoder
from balm_core.geometry.opening import open_encoder
from balm_core.geometry.records import FEWEST_OCCURRENCES, Geometry, Measure, Source, Unit
from balm_core.geometry.tally import Tally, batches, cosine_shares
from balm_core.limits import listed
from balm_core.text.placeholders import tidy

PRECISIONS = ("auto", "float32")
MAPPED = 300  # of the sample's vectors are kept for maps
LARGEST_SUMS = 1_500_000_000  # bytes for SelfSim; beyond that, a random part of the words is followed
TRIAL_PIECES = 800
WORTH_A_TRIAL = 8 * TRIAL_PIECES
TOLERANCE = 0.005
MANY_UNKNOWN = 0.02


def measure(
    encoder: str | PathLike[str] | Source,
    texts: Iterable[str],
    *,
    unit: Unit = "word",
    language: str = "en",
    device: str = "auto",
    precision: str = "auto",
    progress: Progress | None = None,
) -> Geometry:
    """Every layer of an encoder, given by hub name, by folder or as "starter", on sentences in `language`.

    `progress` may raise to cancel.
    """
    if unit not in get_args(Unit):
        raise BalmError(f"The unit must be word or piece, not '{unit}'.")
    if precision not in PRECISIONS:
        raise BalmError(f"The precision for geometry must be auto or float32, not '{precision}'.")
    report = progress or silently
    # A sentence that is repeated counts each time, but is encoded once.
    counted = Counter(filter(None, (" ".join(tidy(text).split()) for text in listed(texts))))
    if not counted:
        raise BalmError("There is no sentence to measure.")
    chosen, notes = choose_device(device)
    source = encoder if isinstance(encoder, Source) else Source(fspath(encoder))
    opened = open_encoder(source, language, report).to(chosen)
    with torch.inference_mode():
        return _measured(opened, counted, unit, precision == "auto" and chosen == "cpu", notes, report)


def _measured(
    encoder: Encoder, texts: Counter[str], unit: Unit, may_round: bool, notes: list[str], report: Progress
) -> Geometry:
    census = take_census(texts, encoder.split, unit, lambda n: report(f"Counting {unit}s", n, len(texts)))
    if not census.sentences:
        raise BalmError(f"{encoder.name} finds nothing to read in this text.")
    words = census.frequent()
    if len(words) > (most := LARGEST_SUMS // (4 * sum(encoder.widths))):
        notes.append(f"SelfSim is that of {most:,} {unit}s, drawn at random from {len(words):,}.")
        words = random.Random(0).sample(words, most)
    activity, done = f"Measuring {encoder.name}", 0
    report(activity, done, census.work)
    if may_round and census.work >= WORTH_A_TRIAL and has_bfloat16():
        _try_bfloat16(encoder, texts, unit, census)
    tally = Tally(encoder, census, words)
    for batch in batches(texts, encoder.split, unit):
        tally.add(batch)
        done += len(batch) * len(batch[0].sentence.ids)
        report(activity, done, census.work)
    return Geometry(
        encoder.name,
        unit,
        census.sentences,
        census.counts.total(),
        "bfloat16" if encoder.is_rounded else "float32",
        tally.layers(),
        {word: census.counts[word] for word in words},
        tally.self_sims(),
        np.stack([cosine_shares(own) for own in tally.samples]),
        tuple(census.sample[:MAPPED]),
        tuple(own[:MAPPED].half().numpy() for own in tally.samples),
        (*notes, *_notes(encoder, census, unit)),
    )


def _try_bfloat16(encoder: Encoder, texts: Counter[str], unit: Unit, census: Census) -> None:
    """It is several times as fast, and is used if on a part of the text it hardly moves any measure."""
    wanted = max(2, TRIAL_PIECES * len(texts) // census.work)
    trial = Counter(islice(texts, 0, None, max(1, len(texts) // wanted)))
    part = take_census(trial, encoder.split, unit, lambda done: None)
    repeated = [word for word, count in part.counts.items() if count > 1]
    found = []
    for encoder.is_rounded in (False, True):
        tally = Tally(encoder, part, repeated)
        for batch in batches(trial, encoder.split, unit):
            tally.add(batch)
        found.append([layer.value(name) or 0.0 for layer in tally.layers() for name in get_args(Measure)])
    encoder.is_rounded = bool(np.allclose(found[0], found[1], rtol=0, atol=TOLERANCE))
    if encoder.is_rounded:
        encoder.round_weights()


def _notes(encoder: Encoder, census: Census, unit: Unit) -> list[str]:
    notes = []
    if census.shortened:
        notes.append(
            f"{encoder.name} reads at most {encoder.split.longest} pieces, "
            f"which cut {census.shortened:,} of the sentences."
        )
    if (share := census.unknown / census.pieces) >= MANY_UNKNOWN:
        notes.append(f"{share:.0%} of this text's pieces are unknown to {encoder.name}.")
    if not census.frequent():
        notes.append(f"No {unit} occurs {FEWEST_OCCURRENCES} times, so SelfSim is not defined.")
    return notes
