"""A translation model's frozen encoder, and the losses that pull another encoder's words onto its own."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from balm_core.config import Vocabulary
from balm_core.geometry.splitting import Splitter, cutter, fast_cutter
from balm_core.hybrid.network import last_layer
from balm_core.hybrid.pretrained import Translator
from balm_core.text.layout import sentence_spans
from balm_core.text.lessons import Lesson
from balm_core.text.placeholders import tidy
from trainers.alignment.links import UNLINKED, linked
from trainers.budget import FITTED
from trainers.data.stream import Padding, Stream
from trainers.loop.plan import Batch, Losses
from trainers.loop.workplace import Workplace

ANCHOR = 0.25  # the weight of the distance from the encoder's starting point
RIDGE = 1e-3  # of the states' mean variance, so that a few sentences give a projection too
LONGEST = 128  # pieces
BATCH = 64  # where nothing learns
THEIRS, LINKS = "teacher's ids", "links"


class Teacher:
    """`read(pad, encoder, ids)` gives states [n, length, width].

    Make it before a checkpoint's weights arrive, because it keeps a copy of `encoder` as the starting point.
    """

    def __init__(
        self, shop: Workplace[Any], code: str, translator: Translator, encoder: nn.Module,
        read: Callable[[int, Any, Tensor], Tensor],
    ) -> None:  # fmt: skip
        self._shop, self._code, self._encoder = shop, code, encoder
        self._origin, self._teacher = map(self._frozen, (encoder, translator.model.get_encoder()))
        language, tokenizer = shop.config.language(code), translator.tokenizer
        self._own, self._pad = language.vocabulary, tokenizer.pad_token_id
        self._read = partial(read, self._own.pad)
        self._ours = Splitter(
            fast_cutter(shop.tokenizers[code]),
            [self._own.start],
            [self._own.end],
            min(LONGEST, language.encoder.positions),
            self._own.unknown,
        )
        self._theirs = Splitter(
            cutter(tokenizer), translator.task, [tokenizer.eos_token_id], translator.positions, None
        )
        for note in translator.notes:
            shop.journal.note(note)

    def stream(self, batch: int) -> Stream:
        """All the run's text in this language."""
        return self._stream(self._shop.material.text(self._code), batch)

    def fitted(self) -> dict[str, Tensor]:
        """The least-squares `weight` and `bias`, and the teacher's mean states on its `task` prefix."""
        kept = self._shop.journal.kept(f"fitted-{self._code}", bytes, self._fit)
        return {name: own.to(self._shop.student.device) for name, own in safetensors.torch.load(kept).items()}

    def losses(self, weight: Tensor, bias: Tensor) -> Callable[[Batch], Losses]:
        """For this projection, which may learn. The starting point is projected as it is now."""
        first = weight.detach().clone(), bias.detach().clone()

        def losses(batch: Batch) -> Losses:
            ids = batch[self._code]
            states = functional.linear(self._read(self._encoder, ids), weight, bias).float()
            with torch.no_grad():
                origin = functional.linear(self._read(self._origin, ids), *first)
                meant = self._meant(batch)[0]
            words, real = batch[LINKS] != UNLINKED, ids != self._own.pad
            return {
                "alignment": (1.0, (states - meant)[words].square().sum(dim=1).mean()),
                "distance from the start": (ANCHOR, (states - origin)[real].square().sum(dim=1).mean()),
            }

        return losses

    @torch.no_grad()
    def distance(self, weight: Tensor, bias: Tensor) -> float:
        """The mean squared distance of a word, on the validation text."""
        texts, found = self._shop.material.validation[self._code], []
        for ours, theirs, _ in self._words(self._encoder, self._stream(texts, BATCH), len(texts)):
            found.append((functional.linear(ours, weight, bias) - theirs).square().sum(dim=1))
        return torch.cat(found).mean().item()

    @torch.no_grad()
    def _fit(self) -> bytes:
        count, found = min(FITTED, len(self._shop.material.text(self._code))), []
        for words in self._words(self._origin, self.stream(BATCH), count):
            found.append([own.cpu() for own in words])
            self._shop.journal.progress("Fitting the projection", min(count, BATCH * len(found)), count)
        ours, theirs, tasks = (torch.cat(own) for own in zip(*found, strict=True))
        weight, bias = least_squares(ours, theirs)
        return safetensors.torch.save({"weight": weight, "bias": bias, "task": tasks.mean(dim=0)})

    def _words(self, encoder: nn.Module, stream: Stream, sentences: int) -> Iterator[tuple[Tensor, ...]]:
        """Batch by batch: our and their states of the linked words, and theirs of the task prefix."""
        student = self._shop.student
        while sentences > 0:
            batch = {name: torch.from_numpy(own).to(student.device) for name, own in next(stream).items()}
            with student.autocast():
                ours, (theirs, task) = self._read(encoder, batch[self._code]), self._meant(batch)
            words = batch[LINKS] != UNLINKED
            yield ours[words].float(), theirs[words], task
            sentences -= len(words)

    def _meant(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The teacher's states in our places [n, length, width], and on its task prefix."""
        states = last_layer(self._pad, self._teacher, batch[THEIRS]).float()
        ours = states.take_along_dim(batch[LINKS].clamp(min=0)[..., None], dim=1)
        return ours, states[:, : len(self._theirs.before)]

    def _stream(self, texts: Sequence[str], batch: int) -> Stream:
        def teach(indices: Iterable[int], _: np.random.Generator) -> list[Lesson]:
            lines = (" ".join(tidy(texts[index]).split()) for index in indices)
            sentences = (line[start:end] for line in lines for start, end in sentence_spans(line, self._code))
            return [own for text in sentences if (own := linked(text, self._ours, self._theirs))]

        sides: dict[str, Vocabulary | Padding] = {self._code: self._own}
        sides |= {THEIRS: Padding(self._pad), LINKS: Padding(UNLINKED)}
        return Stream(len(texts), teach, sides, batch, self._shop.settings.seed)

    def _frozen[Frozen: nn.Module](self, module: Frozen) -> Frozen:
        """A copy whose matrices are already in the precision of their products."""
        student = self._shop.student
        copy = deepcopy(module).to(student.device).requires_grad_(False).eval()
        for own in copy.modules():
            if isinstance(own, nn.Linear):
                own.to(getattr(torch, student.precision))
        return copy


def least_squares(inputs: Tensor, outputs: Tensor) -> tuple[Tensor, Tensor]:
    """The weight and the bias of the linear layer that best gives each row of `outputs`."""
    centre = inputs.mean(dim=0)
    centred = inputs - centre
    products = (centred.T @ centred).double()
    products.diagonal().add_(RIDGE * products.diagonal().mean().clamp(min=1e-6))
    weight = torch.linalg.solve(products, (centred.T @ outputs).double()).T.float().contiguous()
    return weight, outputs.mean(dim=0) - weight @ centre
