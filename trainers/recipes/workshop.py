"""What a recipe for a BALM network has to work with."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch

from balm_core.config import ModelConfig
from balm_core.engines.selection import open_ready_engine
from balm_core.engines.torch_engine import TorchEngine
from balm_core.network.balm import Balm
from balm_core.runner import Runner
from balm_core.storage.folder import StoredModel
from balm_core.storage.manifest import FORMAT_VERSION, Card, Manifest
from trainers.data.back_translation import back_translate
from trainers.data.material import Sides, Texts, some
from trainers.data.stream import Arrays, Side, Stream, thoughts_key
from trainers.loop.student import Student
from trainers.loop.workplace import Variation, Workplace


@dataclass
class Workshop(Workplace[Student]):
    base: StoredModel | None
    searches_in_int8: bool

    is_filmed: ClassVar[bool] = True  # for the window's maps

    @property
    def network(self) -> Balm:
        return self.student.network

    @property
    def config(self) -> ModelConfig:
        return self.network.config

    def runner(self) -> Runner:
        """In int8, as it will be used, if its graphs exist."""
        config, device = self.network.config, str(self.student.device)
        if self.searches_in_int8:
            return Runner(config, self.pieces, open_ready_engine(self.stored(Card("")), device))
        return Runner(config, self.pieces, TorchEngine(self.network, device))

    def stored(self, card: Card) -> StoredModel:
        """The network as it is now, as if it had been read from the run's model folder."""
        manifest = Manifest(FORMAT_VERSION, card, self.network.config, {})
        return StoredModel(self.journal.run.model_folder, manifest, self.network.weights(), self.tokenizers)

    def stream(
        self, texts: Sides, batch: float, cached: Sequence[str] = (), vary: Variation | None = None
    ) -> Stream:
        """Batches with the thoughts of the `cached` languages' frozen encoders."""

        def think(block: dict[str, Side]) -> Arrays:
            return {thoughts_key(code): self._thoughts(code, block[code]) for code in cached}

        return self.batches(texts, batch, vary, think if cached else None)

    def back_translations(self, name: str, real: str, most: int, seed: int) -> Texts | None:
        """Of at most so many monolingual lines, by the network as it is now. The run keeps them as `name`."""

        def make() -> Texts:
            texts = some({real: self.material.alone(real)}, most, np.random.default_rng(seed))[real]
            return back_translate(
                self.runner(), self.lessons(real, real), texts, real, seed, self.journal.progress
            )

        made = self.journal.kept(name, Texts, make)
        if made[real]:
            return made
        self.journal.note(f"No back-translation of the '{real}' text came to an end, so none is used.")
        return None

    @torch.no_grad()
    def _thoughts(self, code: str, side: Side) -> np.ndarray:
        thoughts = np.empty((len(side.lengths), self.network.config.languages[code].thought_size), np.float16)
        order, size = side.lengths.argsort(kind="stable"), 64 if self.student.device.type == "cpu" else 512
        for rows in np.array_split(order, -(-len(order) // size)):
            ids = torch.from_numpy(side.padded(rows)).to(self.student.device)
            with self.student.autocast():
                thoughts[rows] = self.student.encode(code, ids).cpu().numpy()
        return thoughts
