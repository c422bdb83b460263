"""From a request to an atlas, a step at a time."""

import time
from collections.abc import Generator

import numpy as np

from balm_core.engines.base import Floats
from balm_core.errors import BalmError
from balm_core.maps.atlas import Atlas
from balm_core.maps.records import SOURCE, TARGET, Request, Step
from balm_core.maps.sentences import Sentences, read_sentences
from balm_core.maps.space import Space, blocks
from balm_core.model import Model

STEP_TIME = 0.3  # seconds
FIRST_BLOCK, LARGEST_BLOCK = 64, 4096  # sentences


def chart(model: Model, request: Request) -> Generator[Step, None, Atlas]:
    """The steps carry the texts."""
    yield Step("Reading the corpus")
    sentences = read_sentences(request, model.config)
    if len(sentences) == 1:
        raise BalmError(f"{sentences.name} has only one sentence, and a map needs at least two.")
    if len(set(sentences.sides[SOURCE])) == 1:
        raise _all_alike(sentences)
    thoughts = yield from _encode(model, sentences)
    yield Step("Finding the axes")
    if len(thoughts) == 1 and sentences.language in model.config.bridges:
        reverse = sentences.language != model.config.source
        thoughts.append(np.concatenate([model.bridge(own, reverse=reverse) for own in blocks(thoughts[0])]))
    spaces = list(map(Space, thoughts))
    if not spaces[SOURCE].shares.any():
        raise _all_alike(sentences)
    for space in spaces[TARGET:]:
        space.face(spaces[SOURCE])
    return Atlas(model, sentences, spaces)


def _encode(model: Model, sentences: Sentences) -> Generator[Step, None, list[Floats]]:
    total, done, size = len(sentences), 0, FIRST_BLOCK
    codes = (sentences.language, model.config.other(sentences.language))[: len(sentences.sides)]
    thoughts = [np.empty((total, model.config.language(code).thought_size), np.float32) for code in codes]
    while done < total:
        began, rows = time.perf_counter(), slice(done, done + size)
        texts = tuple(side[rows] for side in sentences.sides)
        for code, own, into in zip(codes, texts, thoughts, strict=True):
            into[rows] = model.encode(own, code, cut=True)
            if not np.isfinite(into[rows]).all():
                raise BalmError("This model's thoughts are not finite numbers, so they cannot be mapped.")
        done += len(texts[0])
        size = min(max(8, round(size * STEP_TIME / (time.perf_counter() - began))), LARGEST_BLOCK)
        yield Step("Encoding", done, total, texts)
    return thoughts


def _all_alike(sentences: Sentences) -> BalmError:
    return BalmError(
        f"All {len(sentences):,} sentences of {sentences.name} are the same to the model, so they would lie "
        "on one point."
    )
