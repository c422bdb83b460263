"""The network itself, in float32, on CUDA, MPS or the CPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from numpy.typing import NDArray

from balm_core.engines.base import Engine, Stage
from balm_core.engines.stages import build_stage
from balm_core.errors import BalmError
from balm_core.network.balm import Balm


class TorchRunning[Network: torch.nn.Module](Engine):
    """What every engine on a torch module has."""

    precision = "float32"
    workers = 1

    def __init__(self, network: Network, device: str) -> None:
        self.device = device
        with self._memory_explained():
            self.network = network.to(device).eval()
        self.batch_sentences, self.batch_pieces = (64, 256) if device == "cpu" else (1024, 8192)

    def fetch(self, tensor: Any) -> NDArray[Any]:
        return tensor.cpu().numpy()

    @contextmanager
    def _memory_explained(self) -> Iterator[None]:
        try:
            yield
        except torch.OutOfMemoryError as error:
            raise BalmError(f"The device {self.device} ran out of memory; the CPU may have more.") from error


class TorchEngine(TorchRunning[Balm]):
    def run(self, stage: Stage, language: str, inputs: list[Any]) -> list[Any]:
        with self._memory_explained(), torch.inference_mode():
            tensors = [torch.as_tensor(value, device=self.device) for value in inputs]
            return build_stage(self.network, stage, language)(*tensors)
