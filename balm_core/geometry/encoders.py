"""An encoder of any origin, reduced to what geometry needs: sentences in, every layer's states out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import torch
from torch import Tensor, nn

from balm_core.errors import BalmError, first_line
from balm_core.geometry.splitting import Splitter
from balm_core.network.encoder import BertEncoder


class BalmLayers(nn.Module):
    def __init__(self, encoder: BertEncoder) -> None:
        super().__init__()
        self.encoder = encoder
        self._states: list[Tensor] = []
        states = self._states  # The hooks do not hold `self`, so that it is freed as soon as it is dropped.
        for part in (encoder.norm, *encoder.layers):
            part.register_forward_hook(lambda module, inputs, output: states.append(output))

    def forward(self, ids: Tensor) -> list[Tensor]:
        self._states.clear()
        self.encoder(ids, ids >= 0)
        return list(self._states)


class HubLayers(nn.Module):
    """One of transformers' encoders, and after it a hybrid's projection."""

    def __init__(self, encoder: Any, projection: nn.Module | None = None) -> None:
        super().__init__()
        self.encoder, self.projection = encoder, projection

    def forward(self, ids: Tensor) -> list[Tensor]:
        read = self.encoder(input_ids=ids, attention_mask=torch.ones_like(ids), output_hidden_states=True)
        states = list(read.hidden_states)
        return states if self.projection is None else [*states, self.projection(states[-1])]


@dataclass
class Encoder:
    name: str
    split: Splitter
    layers: nn.Module  # from ids [n, length] to a list of [n, length, width], the embeddings first
    is_projected: bool = False
    is_rounded: bool = False  # matrix products are in bfloat16; all else stays float32

    def to(self, device: str) -> Self:
        self.layers.to(device).eval()
        return self

    def round_weights(self) -> None:
        """Once, rather than for every batch."""
        for module in self.layers.modules():
            if isinstance(module, nn.Linear):
                module.weight = nn.Parameter(module.weight.bfloat16(), requires_grad=False)

    @cached_property
    def widths(self) -> list[int]:
        return [states.shape[1] for states in self.states([[0]])]

    def states(self, sentences: list[list[int]]) -> list[Tensor]:
        """For each layer [pieces, width], on the CPU, without special tokens. All must be equally long."""
        before, after, device = self.split.before, self.split.after, next(self.layers.parameters()).device
        ids = torch.tensor([[*before, *own, *after] for own in sentences], device=device)
        try:
            with torch.autocast("cpu", torch.bfloat16, enabled=self.is_rounded):
                layers = self.layers(ids)
            if any(own.shape[:2] != ids.shape for own in layers):
                raise ValueError("it does not give one vector for each piece")
        except (RuntimeError, ValueError, IndexError, TypeError, AttributeError) as error:
            raise BalmError(f"{self.name} could not encode the text: {first_line(error)}.") from error
        return [own[:, len(before) : ids.shape[1] - len(after)].flatten(0, 1).float().cpu() for own in layers]
