"""What the debugger works out once for a model. It is kept in the cache, under the model's fingerprint."""

import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from balm_core import paths
from balm_core.corpora.corpus import Progress
from balm_core.diagnosis.calibration import Calibration, from_stored
from balm_core.diagnosis.probe import Probe
from balm_core.diagnosis.trace import Neighbour
from balm_core.engines.base import Floats
from balm_core.limits import DEFAULT_BEAM
from balm_core.samples import samples
from balm_core.storage.folder import staged_folder
from balm_core.storage.manifest import Manifest
from balm_core.text.pipeline import Pipeline

NEIGHBOURS = 3
SAMPLES = "BALM's sample pairs"


class Known(NamedTuple):
    """Sample sentences, with their thoughts at unit length."""

    texts: list[str]
    thoughts: Floats

    def nearest(self, thoughts: list[Floats]) -> list[tuple[Neighbour, ...]]:
        if not (self.texts and thoughts):
            return [()] * len(thoughts)
        # One thought at a time, a matrix library would wake all its threads for each.
        cosines = _unit(np.array(thoughts)) @ self.thoughts.T
        return [
            tuple(Neighbour(self.texts[index], round(float(row[index]), 3)) for index in best)
            for row, best in zip(cosines, (-cosines).argsort(axis=1)[:, :NEIGHBOURS], strict=True)
        ]


def known_sentences(probe: Probe, manifest: Manifest) -> Known:
    runner, source = probe.runner, probe.source
    texts = samples(source, "learn")
    if not texts:
        return Known([], np.zeros((0, 0), np.float32))
    folder = _folder(manifest, f"known-{source}-{zlib.crc32(msgspec.json.encode(texts)):x}")
    with suppress(OSError, ValueError, EOFError):
        return Known(texts, np.load(folder / "thoughts.npy").astype(np.float32))
    longest = runner.config.language(source).longest_input
    read = [runner.pieces[source].split(text)[:longest] for text in texts]
    thoughts = _unit(runner.encode(read, source)).astype(np.float16)
    with suppress(OSError), staged_folder(folder) as staging:  # Without a cache it is only slower.
        np.save(staging / "thoughts.npy", thoughts)
    return Known(texts, thoughts.astype(np.float32))


def calibration_of(probe: Probe, manifest: Manifest, progress: Progress | None) -> Calibration:
    """The model's own, or else one from the sample pairs."""
    if own := from_stored(manifest.card.calibration.get(probe.source)):
        return own
    from balm_core.diagnosis.calibrating import calibrate

    folder = _folder(manifest, f"calibration-{probe.source}-{Calibration().version}")
    with suppress(OSError, msgspec.DecodeError):
        if kept := from_stored(msgspec.json.decode((folder / "calibration.json").read_bytes())):
            return kept
    made = calibrate(probe, sample_pairs(probe), SAMPLES, progress)
    with suppress(OSError), staged_folder(folder) as staging:
        (staging / "calibration.json").write_bytes(msgspec.json.encode(made))
    return made


def sample_pairs(probe: Probe) -> list[tuple[str, str]]:
    """Those that nothing trains on. For a source language without samples, the model writes that side."""
    sources, targets = (samples(code, "check") for code in (probe.source, probe.target))
    if targets and not sources and probe.runner.config.translates_from(probe.target):
        back = Pipeline(probe.runner, probe.target, probe.source)
        sources = [own.text for own in back(targets, DEFAULT_BEAM, 0)]
    return list(zip(sources, targets, strict=False))


def _folder(manifest: Manifest, name: str) -> Path:
    return paths.cache_home() / "debugger" / f"{manifest.fingerprint[:16]}-{name}"


def _unit(thoughts: Floats) -> Floats:
    return thoughts / np.linalg.norm(thoughts, axis=1, keepdims=True).clip(min=1e-12)
