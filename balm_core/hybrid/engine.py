"""A hybrid under BALM's own search. Where a BALM model passes a thought, it passes the source's ids."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from balm_core.engines.base import Stage
from balm_core.engines.stages import best, scored
from balm_core.engines.torch_engine import TorchRunning
from balm_core.hybrid.network import Cache, Hybrid
from balm_core.runner import Runner


class HybridEngine(TorchRunning[Hybrid]):
    def run(self, stage: Stage, language: str, inputs: list[Any]) -> list[Any]:
        work: Any = {Stage.START: self._start, Stage.STEP: self._step, Stage.SCORE: self._score}[stage]
        with self._memory_explained(), torch.inference_mode():
            return work(
                *(x if isinstance(x, dict) else torch.as_tensor(x, device=self.device) for x in inputs)
            )

    def _start(self, ids: Tensor) -> list[Any]:
        return [2, *self.network.memory(ids), {}]

    def _step(
        self, parents: Tensor, pieces: Tensor, seats: Tensor, rows: Tensor, ranks: Tensor,
        memory: Tensor, real: Tensor, cache: Cache,
    ) -> list[Any]:  # fmt: skip
        for own in cache.values():
            own.reorder_cache(parents)
        sentences = seats // rows.shape[1]
        hidden, cache = self.network.advance(pieces[:, None], memory[sentences], real[sentences], cache)
        log_probs = self.network.output(hidden[:, 0]).log_softmax(dim=1, dtype=torch.float32)
        return [*reversed(best(log_probs, len(ranks))), cache]

    def _score(self, source: Tensor, ids: Tensor, following: Tensor) -> list[Tensor]:
        return scored(self.network(source, ids).float(), following)


class HybridRunner(Runner):
    def _thoughts(self, sentences: Sequence[list[int]], source: str, target: str) -> Any:
        own, longest = self.pieces[source].vocabulary, max(map(len, sentences))
        return np.array([[own.start, *ids, own.end, *[own.pad] * (longest - len(ids))] for ids in sentences])
