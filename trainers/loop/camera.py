"""Snapshots of where the bridge puts some fixed sentences, for the window's joint view."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from balm_core.corpora.gather import spread
from balm_core.engines.base import Floats
from balm_core.engines.torch_engine import TorchEngine
from balm_core.errors import BalmError
from balm_core.maps.snapshots import SNAPSHOTS, Cast, Snapshot, lines, read_film
from balm_core.runner import Runner
from balm_core.text.files import write_bytes
from trainers.loop.plan import Course
from trainers.loop.workplace import Workplace
from trainers.recipes.workshop import Workshop

PAIRS = 200
LONGEST = 300  # characters of a sentence
PER_DOUBLING = 4  # snapshots between validations, each time the number of steps doubles
PLENTY = 200  # snapshots, after which one is taken only when the run has grown by a fiftieth


class Camera:
    """One phase's. It only reads the network, draws no random number, and never makes a run fail."""

    def __init__(self, shop: Workshop, course: Course, phase: str, step: int) -> None:
        """Snapshots after `step` are taken back, as a resumed run's events are."""
        self._shop, self._phase, self._codes = shop, phase, course.direction
        self._path = shop.journal.run.folder / SNAPSHOTS
        self._frozen = [code for code in self._codes if not _learns_to_read(shop, code, course)]
        self._kept: dict[str, Floats] = {}
        self._is_cheap = len(self._frozen) == 2 and not course.averaged
        self._cast, self._taken = _cast(shop, self._codes, self._is_cheap), list[Snapshot]()
        if (film := read_film(self._path.parent)) and film.cast.names == self._cast.names:
            self._cast, self._taken = film.cast, [own for own in film.snapshots if own.step <= step]
        with suppress(BalmError):
            write_bytes(self._path, lines([self._cast, *self._taken]))

    @classmethod
    def of(cls, shop: Workplace[Any], course: Course, phase: str, step: int) -> "Camera | None":
        """None for a phase that crosses no bridge."""
        source, target = course.direction
        if (
            not isinstance(shop, Workshop)
            or not (shop.is_filmed and shop.journal.team.leads)
            or source == target
        ):
            return None
        return cls(shop, course, phase, step) if len(shop.material.validation[source]) > 1 else None

    def glance(self, step: int) -> None:
        """Between validations. A new bridge learns most in its first few steps, so these are seen closely."""
        before, now = (int(PER_DOUBLING * math.log2(max(own, 0.5))) for own in (step - 1, step))
        if self._is_cheap and now > before:
            self.shoot(step)

    def shoot(self, step: int) -> None:
        last = self._taken[-1] if self._taken else None
        if (
            last
            and last.phase == self._phase
            and step <= last.step * (1 + 0.02 * (len(self._taken) > PLENTY))
        ):
            return
        shop, (source, target) = self._shop, self._codes
        runner = Runner(shop.config, shop.pieces, TorchEngine(shop.network, str(shop.student.device)))
        bridged = runner.bridge(self._thoughts(runner, source, self._cast.sources), source)
        references = self._thoughts(runner, target, self._cast.references)
        if np.abs(bridged).max() < 1e12 and np.abs(references).max() < 1e12:  # Not so in a run that diverges.
            self._taken.append(Snapshot.of(step, self._phase, bridged, references, self._cast.scored, last))
            with suppress(OSError), self._path.open("ab") as file:
                file.write(lines(self._taken[-1:]))

    def _thoughts(self, runner: Runner, code: str, texts: tuple[str, ...]) -> Floats:
        if code not in self._frozen or code not in self._kept:
            longest = runner.config.language(code).longest_input
            self._kept[code] = runner.encode(
                [runner.pieces[code].split(text)[:longest] for text in texts], code
            )
        return self._kept[code]


def _cast(shop: Workshop, codes: tuple[str, str], is_cheap: bool) -> Cast:
    """The validation pairs, and training pairs to fill the picture if they are encoded only once."""
    pairs = list(zip(*(shop.material.validation[code] for code in codes), strict=True))[:PAIRS]
    scored, (sources, references) = len(pairs), (shop.material.pairs()[code] for code in codes)
    others = ((sources[row], references[row]) for row in spread(len(sources), 2 * PAIRS))
    pairs += [own for own in others if own not in pairs][: (PAIRS - scored) * is_cheap]
    first, second = (shop.config.language(code).writing.name for code in codes)
    sides = (tuple(text[:LONGEST] for text in side) for side in zip(*pairs, strict=True))
    return Cast((first, second), next(sides), next(sides), scored)


def _learns_to_read(shop: Workshop, code: str, course: Course) -> bool:
    language = shop.network.language(code)
    return any(
        own in course.learners for part in (language.encoder, language.pooling) for own in part.parameters()
    )
