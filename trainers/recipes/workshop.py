"""What a recipe has to work with."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from tokenizers import Tokenizer

from balm_core.engines.selection import open_ready_engine
from balm_core.engines.torch_engine import TorchEngine
from balm_core.network.balm import Balm
from balm_core.runner import Runner
from balm_core.storage.folder import StoredModel
from balm_core.storage.manifest import FORMAT_VERSION, Card, Manifest
from balm_core.text.lessons import Lesson, Lessons
from balm_core.text.parts import LONGEST_PART
from balm_core.text.tokenizer import Pieces
from trainers.budget import Stint
from trainers.data.material import Material, Sides
from trainers.data.stream import Arrays, Side, Stream, thoughts_key
from trainers.journal import Journal
from trainers.loop.student import Student
from trainers.settings import AnySettings

LONGEST_LESSON = 72  # pieces
Variation = Callable[[tuple[str, ...], np.random.Generator], Iterable[tuple[str, ...]]]


@dataclass
class Workshop:
    settings: AnySettings
    material: Material
    stints: list[Stint]
    base: StoredModel | None
    student: Student
    tokenizers: dict[str, Tokenizer]
    journal: Journal
    searches_in_int8: bool

    @property
    def network(self) -> Balm:
        return self.student.network

    @cached_property
    def pieces(self) -> dict[str, Pieces]:
        languages = self.network.config.languages
        return {code: Pieces(self.tokenizers[code], own.vocabulary) for code, own in languages.items()}

    def stint(self, name: str) -> Stint:
        return next(stint for stint in self.stints if stint.name == name)

    def runner(self) -> Runner:
        """The network as it is now, ready to search: in int8, as it will be used, if its graphs exist."""
        config, device = self.network.config, str(self.student.device)
        if self.searches_in_int8:
            return Runner(config, self.pieces, open_ready_engine(self.stored(Card("")), device))
        return Runner(config, self.pieces, TorchEngine(self.network, device))

    def stored(self, card: Card) -> StoredModel:
        """The network as it is now, as if it had been read from the run's model folder."""
        manifest = Manifest(FORMAT_VERSION, card, self.network.config, {})
        return StoredModel(self.journal.run.model_folder, manifest, self.network.weights(), self.tokenizers)

    def lessons(self, source: str, target: str) -> Lessons:
        # Cutting a translation is guesswork. It is worth it only for a few pairs that must come out exactly.
        longest = LONGEST_LESSON if self.material.is_held_out else LONGEST_PART
        return Lessons(self.network.config, self.pieces, source, target, longest)

    def stream(
        self, texts: Sides, batch: float, cached: Sequence[str] = (), vary: Variation | None = None
    ) -> Stream:
        """Batches of one language or of pairs, with the thoughts of the `cached` languages' frozen encoders.

        `vary` gives the texts that are taught in place of a row.
        """
        codes, sides = list(texts), list(texts.values())
        lessons, languages = self.lessons(codes[0], codes[-1]), self.network.config.languages
        of_row: Callable[..., list[Lesson]] = lessons if len(codes) == 2 else lessons.alone
        limit = min(languages[code].longest_lesson for code in codes)

        def teach(indices: Iterable[int], random: np.random.Generator) -> list[Lesson]:
            rows = (tuple(side[index] for side in sides) for index in indices)
            varied = (own for row in rows for own in vary(row, random)) if vary else rows
            return [lesson for row in varied for lesson in of_row(*row) if max(map(len, lesson)) <= limit]

        def think(block: dict[str, Side]) -> Arrays:
            return {thoughts_key(code): self._thoughts(code, block[code]) for code in cached}

        return Stream(
            len(sides[0]),
            teach,
            {code: languages[code].vocabulary for code in codes},
            max(1, round(batch)),
            zlib.crc32(f"{self.settings.seed} {codes} {len(sides[0])} {batch}".encode()),
            limit + 2 if self.student.device.type == "cuda" else 0,
            think if cached else None,
        )

    @torch.no_grad()
    def _thoughts(self, code: str, side: Side) -> np.ndarray:
        thoughts = np.empty((len(side.lengths), self.network.config.languages[code].thought_size), np.float16)
        order, size = side.lengths.argsort(kind="stable"), 64 if self.student.device.type == "cpu" else 512
        for rows in np.array_split(order, -(-len(order) // size)):
            ids = torch.from_numpy(side.padded(rows)).to(self.student.device)
            with self.student.autocast():
                thoughts[rows] = self.student.encode(code, ids).cpu().numpy()
        return thoughts
