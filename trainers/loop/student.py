"""The network as training runs it, and the losses that recipes are made of."""

from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from balm_core.engines.bfloat16 import has_bfloat16
from balm_core.network.balm import Balm
from balm_core.network.decoder import Decoder
from balm_core.network.layers import CrossAttention, FeedForward, SelfAttention
from trainers.loop import cpu, entropy


def chosen_precision(precision: str, device: torch.device) -> str:
    if precision != "auto":
        return precision
    on_cuda = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return "bfloat16" if on_cuda or (device.type == "cpu" and has_bfloat16()) else "float32"


class Pupil[Network: nn.Module]:
    """A network of any kind on its device, in its precision."""

    def __init__(self, network: Network, device: torch.device, precision: str) -> None:
        self.network, self.device = network.to(device), device
        self.precision = chosen_precision(precision, device)
        # Its own generator, which other threads do not draw from. A CUDA graph can only use the device's.
        is_cuda = device.type == "cuda"
        self._random = torch.cuda.default_generators[device.index] if is_cuda else torch.Generator(device)

    def frozen_copy(self) -> Self:
        copy = deepcopy(self, {id(self._random): self._random})
        copy.network.requires_grad_(False).eval()
        return copy

    def seed(self, *numbers: int) -> None:
        """Each step is seeded anew, so a checkpoint needs no generator's state."""
        self._random.manual_seed(int(np.random.SeedSequence(numbers).generate_state(1)[0]))

    def autocast(self) -> AbstractContextManager[object]:
        if self.precision == "float32":
            return nullcontext()
        return torch.autocast(self.device.type, torch.bfloat16, cache_enabled=self.device.type != "cuda")

    def _places(self, hidden: Tensor, targets: Tensor, pad: int) -> tuple[Tensor, Tensor]:
        """The output layer's input [places, width] and the right pieces; on a CPU, without padding."""
        if self.device.type != "cpu":
            return hidden.flatten(0, 1), targets.flatten()
        real = targets != pad
        hidden = hidden.flatten(0, 1).index_select(0, real.flatten().nonzero()[:, 0])
        return hidden.to(getattr(torch, self.precision)), targets[real]

    def _loss(self, output: nn.Linear, hidden: Tensor, targets: Tensor, pad: int, smoothing: float) -> Tensor:
        hidden = hidden.to(getattr(torch, self.precision))
        return entropy.cross_entropy(hidden, output.weight, output.bias, targets, targets != pad, smoothing)


class Student(Pupil[Balm]):
    """On a GPU every shape is fixed and no value is read, so that a pass can be captured in a graph."""

    def __init__(self, network: Balm, device: torch.device, precision: str) -> None:
        super().__init__(network, device, precision)
        self._shortcuts = cpu.Shortcuts(network) if device.type == "cpu" else None

    def add_dropout(self, share: float) -> None:
        """On what each attention and feed-forward block adds to its input."""

        def drop(module: nn.Module, _: object, output: Tensor) -> Tensor:
            if not (module.training and output.requires_grad):
                return output
            if output.is_cuda:  # One kernel, which draws from the same generator.
                return functional.dropout(output, share)
            return output * ~self._chance(output, share) / (1 - share)

        for name, module in self.network.named_modules():
            if isinstance(module, SelfAttention | CrossAttention | FeedForward) and "coder.layers" in name:
                module.register_forward_hook(drop)

    def encode(self, code: str, ids: Tensor, masking: float = 0.0) -> Tensor:
        """`masking` is the share of the pieces that are replaced by the unknown one."""
        real = ids != self.network.config.languages[code].vocabulary.pad
        ids = self._masked(code, ids, masking)
        with self._only(real):
            return self.network.language(code).encode(ids, real).float()

    def bridge(self, source: str, thoughts: Tensor) -> Tensor:
        return self.network.bridges[source](thoughts.float()).float()

    def noised(self, thoughts: Tensor, deviation: float) -> Tensor:
        return thoughts + deviation * torch.randn(thoughts.shape, generator=self._random, device=self.device)

    def cross_entropy(
        self, code: str, thoughts: Tensor, ids: Tensor, smoothing: float = 0.0, forcing: float = 1.0,
        masking: float = 0.0,
    ) -> Tensor:  # fmt: skip
        """Of a piece, in the mean. `forcing` is how often the decoder reads the right piece, not its own."""
        thoughts, output = thoughts.float(), self._decoder(code).output
        inputs = ids[:, :-1] if forcing == 1 else self._half_forced(code, thoughts, ids[:, :-1], forcing)
        inputs = self._masked(code, inputs, masking)
        pad = self.network.config.languages[code].vocabulary.pad
        return self._loss(output, *self._states(code, thoughts, inputs, ids[:, 1:]), pad, smoothing)

    def log_probs(self, code: str, thoughts: Tensor, ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Of every piece at each place [places, vocabulary]; the right pieces; which places are real."""
        hidden, targets = self._states(code, thoughts, ids[:, :-1], ids[:, 1:])
        real = targets != self.network.config.languages[code].vocabulary.pad
        return self._decoder(code).output(hidden).log_softmax(dim=1, dtype=torch.float32), targets, real

    def drawn(self, log_probs: Tensor) -> Tensor:
        """That of one piece for each place, drawn by these log-probabilities."""
        chance = torch.rand(len(log_probs), 1, generator=self._random, device=self.device)
        pieces = torch.searchsorted(log_probs.detach().exp().cumsum(dim=1), chance)
        return log_probs.gather(1, pieces.clamp(max=log_probs.shape[1] - 1))

    def _states(self, code: str, thoughts: Tensor, inputs: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        decoder, pad = self._decoder(code), self.network.config.languages[code].vocabulary.pad
        with self._only(targets != pad):
            hidden, _ = decoder.advance(inputs, *decoder.start(thoughts))
        return self._places(hidden, targets, pad)

    @torch.no_grad()
    def _half_forced(self, code: str, thoughts: Tensor, ids: Tensor, forcing: float) -> Tensor:
        """The decoder's inputs, found a piece at a time. No gradient passes through a choice of piece."""
        decoder, forced = self._decoder(code), self._chance(ids, forcing)
        (memory, state), inputs = decoder.start(thoughts), [ids[:, 0]]
        for place in range(1, ids.shape[1]):
            hidden, state = decoder.advance(inputs[-1][:, None], memory, state)
            inputs.append(ids[:, place].where(forced[:, place], decoder.output(hidden[:, 0]).argmax(dim=1)))
        return torch.stack(inputs, dim=1)

    def _masked(self, code: str, ids: Tensor, share: float) -> Tensor:
        if not share:
            return ids
        own = self.network.config.languages[code].vocabulary
        is_text = (ids != own.pad) & (ids != own.start) & (ids != own.end)
        return ids.masked_fill(is_text & self._chance(ids, share), own.unknown)

    def _decoder(self, code: str) -> Decoder:
        decoder = self.network.language(code).decoder
        assert decoder is not None
        return decoder

    def _chance(self, like: Tensor, share: float) -> Tensor:
        return torch.rand(like.shape, generator=self._random, device=self.device) < share

    def _only(self, real: Tensor) -> AbstractContextManager[None]:
        return self._shortcuts.only(real) if self._shortcuts else nullcontext()
