"""What the loop has to work with, whatever kind of network learns."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from tokenizers import Tokenizer

from balm_core.config import ModelConfig
from balm_core.runner import Runner
from balm_core.text.lessons import Lesson, Lessons
from balm_core.text.parts import LONGEST_PART
from balm_core.text.pipeline import Pipeline
from balm_core.text.tokenizer import Pieces
from trainers.budget import Stint
from trainers.data.ahead import workers_at_hand
from trainers.data.material import Material, Sides
from trainers.data.stream import BLOCK, Stream, Think
from trainers.journal import Journal
from trainers.loop.student import Pupil
from trainers.settings import AnySettings, Starter

LONGEST_LESSON = 72  # pieces
Variation = Callable[[tuple[str, ...], np.random.Generator], Iterable[tuple[str, ...]]]


@dataclass
class Workplace[AnyPupil: Pupil[Any]](ABC):
    settings: AnySettings
    material: Material
    stints: list[Stint]
    student: AnyPupil
    tokenizers: dict[str, Tokenizer]
    journal: Journal

    pipeline: ClassVar[type[Pipeline]] = Pipeline

    @property
    @abstractmethod
    def config(self) -> ModelConfig:
        """For its languages, vocabularies and lengths."""

    @abstractmethod
    def runner(self) -> Runner:
        """The network as it is now, ready to search."""

    @cached_property
    def pieces(self) -> dict[str, Pieces]:
        languages = self.config.languages
        return {code: Pieces(self.tokenizers[code], own.vocabulary) for code, own in languages.items()}

    def stint(self, name: str) -> Stint:
        return next(stint for stint in self.stints if stint.name == name)

    def lessons(self, source: str, target: str) -> Lessons:
        # Cutting a translation is guesswork. It is worth it only for a few pairs that must come out exactly.
        longest = LONGEST_LESSON if self.material.is_held_out else LONGEST_PART
        return Lessons(self.config, self.pieces, source, target, longest)

    def batches(
        self, texts: Sides, batch: float, vary: Variation | None = None, think: Think | None = None
    ) -> Stream:
        """Of one language or of pairs. `vary` gives the texts that are taught in place of a row."""
        codes, sides = list(texts), list(texts.values())
        lessons, languages = self.lessons(codes[0], codes[-1]), self.config.languages
        of_row: Callable[..., list[Lesson]] = lessons if len(codes) == 2 else lessons.alone
        limit = min(languages[code].longest_lesson for code in codes)

        def teach(indices: Iterable[int], random: np.random.Generator) -> list[Lesson]:
            rows = (tuple(side[index] for side in sides) for index in indices)
            varied = (own for row in rows for own in vary(row, random)) if vary else rows
            return [lesson for row in varied for lesson in of_row(*row) if max(map(len, lesson)) <= limit]

        on_cuda = self.student.device.type == "cuda"
        # The starter's batches are large enough for a GPU to wait on short ones, and on the tokenizer.
        is_large = on_cuda and isinstance(self.settings, Starter) and len(sides[0]) > BLOCK
        return Stream(
            len(sides[0]),
            teach,
            {code: languages[code].vocabulary for code in codes},
            max(1, round(batch)),
            zlib.crc32(f"{self.settings.seed} {codes} {len(sides[0])} {batch}".encode()),
            limit + 2 if on_cuda else 0,
            think,
            is_varied=vary is not None,
            is_even=is_large,
            workers=workers_at_hand() // self.journal.team.size if is_large else 0,
        )
