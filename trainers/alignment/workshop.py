"""A hybrid as the loop trains, validates and hands it over."""

from copy import deepcopy
from dataclasses import dataclass

import torch
from msgspec.structs import replace
from torch import Tensor

from balm_core.config import ModelConfig
from balm_core.hybrid.engine import HybridEngine, HybridRunner
from balm_core.hybrid.folder import StoredHybrid, read_hybrid
from balm_core.hybrid.manifest import FORMAT_VERSION, HybridManifest, Method
from balm_core.hybrid.model import HybridModel, HybridPipeline
from balm_core.hybrid.network import Hybrid
from balm_core.runner import Runner
from balm_core.storage.manifest import Card
from trainers.budget import ALIGNING, HYBRID_TUNING
from trainers.handover import name_of, reported
from trainers.loop.student import Pupil
from trainers.loop.workplace import Workplace

METHODS: dict[tuple[bool, bool], tuple[Method, str]] = {  # by whether it was aligned, and fine-tuned
    (False, False): ("unaligned", "put together"),
    (True, False): ("M1", "aligned"),
    (False, True): ("M2", "fine-tuned"),
    (True, True): ("M3", "aligned and then fine-tuned"),
}


class HybridStudent(Pupil[Hybrid]):
    def cross_entropy(self, source: Tensor, ids: Tensor, smoothing: float) -> Tensor:
        network, pad = self.network, self.network.config.translator.vocabulary.pad
        hidden, _ = network.advance(ids[:, :-1], *network.memory(source))
        return self._loss(network.output, *self._places(hidden, ids[:, 1:], pad), pad, smoothing)


@dataclass
class HybridWorkshop(Workplace[HybridStudent]):
    base: StoredHybrid | None  # its network is the student's, and so changes

    pipeline = HybridPipeline

    @property
    def config(self) -> ModelConfig:
        return self.student.network.config.outline

    def runner(self) -> Runner:
        network = self.student.network
        if self.student.precision == "bfloat16":
            network = deepcopy(network).to(torch.bfloat16)
        return HybridRunner(self.config, self.pieces, HybridEngine(network, str(self.student.device)))

    def mark(self, phase: str) -> None:
        """A run may be finished before its last phase, and the method is named by what was done."""
        self.journal.kept(f"began {phase}", bool, lambda: True)

    def stored(self, scores: dict[str, float] | None = None) -> StoredHybrid:
        """The network as it is now, as if it had been read from the run's model folder."""
        network, (method, card) = self.student.network, self._card()
        card = replace(card, scores=scores or {})
        manifest = HybridManifest(FORMAT_VERSION, card, method, network.config, {})
        return StoredHybrid(self.journal.run.model_folder, manifest, network, self.tokenizers)

    def hand_over(self) -> None:
        device = str(self.student.device)
        before = HybridModel(read_hybrid(self.base.folder), device) if self.base else None
        scores = reported(self, before, HybridModel(self.stored(), device))
        self.journal.progress("Saving the model")
        with self.journal.handing_over():
            self.stored(scores).write()

    def _card(self) -> tuple[Method, Card]:
        old, config = self.base.manifest if self.base else None, self.student.network.config
        is_aligned, is_tuned = (self.journal.has_kept(f"began {own}") for own in (ALIGNING, HYBRID_TUNING))
        earlier = old.method if old else ""
        method, done = METHODS[is_aligned or earlier in ("M1", "M3"), is_tuned or earlier in ("M2", "M3")]
        data = tuple(dict.fromkeys((*(old.card.data if old else ()), *self.material.credits)))
        return method, Card(
            name=name_of(self.journal.run),
            description=f"A hybrid of {config.encoder.name} and the decoder of {config.translator.name}, "
            f"{done} ({method}) on {', '.join(own.name for own in data)}.",
            training="hybrid",
            parent=old.name if old else f"{config.encoder.name}, {config.translator.name}",
            data=data,
        )
