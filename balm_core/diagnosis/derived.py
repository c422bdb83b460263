"""What the debugger works out once for a model. It is kept in the cache, under the model's fingerprint."""

import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import safetensors.numpy

from balm_core import paths
from balm_core.corpora.corpus import Progress
from balm_core.diagnosis.calibrating import calibrate_alone
from balm_core.diagnosis.calibration import VERSION, Calibration, from_stored
from balm_core.diagnosis.probe import Probe
from balm_core.diagnosis.trace import Neighbour
from balm_core.engines.base import Floats
from balm_core.samples import samples
from balm_core.storage.folder import staged_folder
from balm_core.storage.manifest import Manifest
from balm_core.whitening import Whitening, unit

NEIGHBOURS = 3
DIRECTIONS = 256  # of the thought-space, in which neighbours are sought
CONTENT = "content"


class Known(NamedTuple):
    """The sample sentences' thoughts, whitened: otherwise a sentence's form would outweigh its words."""

    texts: list[str]
    centre: Floats
    whitening: Floats  # [thought size, directions]
    thoughts: Floats  # [texts, directions], at unit length

    def nearest(self, thought: Floats) -> tuple[Neighbour, ...]:
        # Unlike `@`, einsum wakes no threads, which would go on spinning while the model needs the cores.
        own = unit(np.einsum("i,ij->j", thought - self.centre, self.whitening))
        cosines = np.einsum("ij,j->i", self.thoughts, own)
        best = (-cosines).argsort()[:NEIGHBOURS]
        return tuple(Neighbour(self.texts[index], round(float(cosines[index]), 3)) for index in best)


def known_sentences(probe: Probe, manifest: Manifest) -> Known | None:
    """None for a language without samples."""
    runner, source = probe.runner, probe.source
    if not (texts := samples(source, "learn")):
        return None
    folder = _folder(manifest, f"known-{source}-{zlib.crc32(msgspec.json.encode(texts)):x}")
    with suppress(OSError, safetensors.SafetensorError):
        return Known(texts, **safetensors.numpy.load((folder / CONTENT).read_bytes()))
    longest = runner.config.language(source).longest_input
    thoughts = runner.encode([runner.pieces[source].split(text)[:longest] for text in texts], source)
    own = Whitening.of(thoughts).strongest(DIRECTIONS)
    arrays = {"centre": own.centre, "whitening": own.matrix, "thoughts": unit(own.apply(thoughts))}
    _keep(folder, safetensors.numpy.save(arrays))
    return Known(texts, **arrays)


def calibration_of(probe: Probe, manifest: Manifest, progress: Progress | None) -> Calibration:
    """The model's own, or else one from the sample pairs."""
    if own := from_stored(manifest.card.calibration.get(probe.source)):
        return own
    folder = _folder(manifest, f"calibration-{probe.source}-{VERSION}")
    with suppress(OSError, msgspec.DecodeError):
        if kept := from_stored(msgspec.json.decode((folder / CONTENT).read_bytes())):
            return kept
    made = calibrate_alone(probe, progress)
    _keep(folder, msgspec.json.encode(made))
    return made


def _folder(manifest: Manifest, name: str) -> Path:
    return paths.cache_home() / "debugger" / f"{manifest.fingerprint[:16]}-{name}"


def _keep(folder: Path, content: bytes) -> None:
    with suppress(OSError):  # Without a cache, starting is only slower.
        (folder / CONTENT).unlink(missing_ok=True)
        with staged_folder(folder) as staging:
            (staging / CONTENT).write_bytes(content)
