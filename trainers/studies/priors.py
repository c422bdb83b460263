"""A small BALM that knows both languages, from monolingual text and multilingual BERT, before any pair."""

from dataclasses import dataclass
from functools import cached_property, partial

import safetensors.torch
import torch
from msgspec.structs import replace
from torch import Tensor

from balm_core.engines.devices import choose_device
from balm_core.network.pretrained import load_encoder
from trainers.data.material import Material
from trainers.loop.plan import Course, Recipe, Task
from trainers.loop.student import Pupil
from trainers.recipes.networks import Draft, Seeded
from trainers.sealed import read_sealed, write_sealed
from trainers.studies import lexicon
from trainers.studies.lab import Lab
from trainers.studies.records import SOURCE, TARGET
from trainers.studies.small import Shape, learn_pieces, share_layers, small_balm, some_pairs
from trainers.studies.teaching import Teaching
from trainers.studies.trial import Bench, Trial

PRIORS, WORD_FOR_WORD = "data/priors", "Word for word"
SHAPE = Shape(4096)
BATCH = 48
EMBEDDING_SHARE = 0.3  # of the rate


@dataclass(frozen=True)
class Round:
    """One phase with pairs. Rows in a step are given for writing the target and for writing the source."""

    steps: int
    rate: float
    pairs: tuple[int, int]  # of 2,000; more of a larger corpus
    back_translations: tuple[int, int] = (0, 0)
    masking: float = 0.1


class Priors:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab

    def alone(self) -> Trial:
        """No pair is in its material."""

        def draft() -> Draft:
            made = small_balm(self._monolingual, SHAPE, is_two_way=True)
            for code, own in self._vectors.items():
                embedding, is_met = made.network.language(code).encoder.embedding.weight.data, own.any(dim=1)
                embedding[is_met] = own[is_met]
            return share_layers(made)

        def course(bench: Bench) -> Course:
            teaching = Teaching(bench, embedding_share=EMBEDDING_SHARE)
            return teaching.course(
                [teaching.word_for_word(code, BATCH, self._vectors) for code in self._vectors]
            )

        def recipe(bench: Bench) -> Recipe:
            return {WORD_FOR_WORD: partial(course, bench)}

        stint = self._lab.stint(WORD_FOR_WORD, 2000, BATCH, 3e-3, 4)
        return Trial(PRIORS, self._monolingual, [stint], draft, recipe, kept_as="joint")

    def with_pairs(self, size: int, name: str, rounds: tuple[Round, ...]) -> Trial:
        """It goes on from `alone`."""
        phases = {f"Round {number}": own for number, own in enumerate(rounds, 1)}

        def course(bench: Bench, phase: str) -> Course:
            own, tasks = phases[phase], list[Task | None]()
            teaching = Teaching(bench, own.masking, EMBEDDING_SHARE)
            for code, pairs, made_up in zip((TARGET, SOURCE), own.pairs, own.back_translations, strict=True):
                tasks += [teaching.pairs(code, pairs * (size / 2000) ** 0.4)] if pairs else []
                tasks += [teaching.back_translations(code, made_up, phase)] if made_up else []
            return teaching.course([task for task in tasks if task])

        return Trial(
            f"data/priors-{size}-{name}",
            some_pairs(self._material, size, self._lab.conditions.seed),
            [self._lab.stint(phase, own.steps, BATCH, own.rate) for phase, own in phases.items()],
            lambda: share_layers(self._lab.model(PRIORS)),
            lambda bench: {phase: partial(course, bench, phase) for phase in phases},
        )

    @cached_property
    def _material(self) -> Material:
        text = (self._lab.conditions.monolingual,)
        return self._lab.gathered(replace(self._lab.settings, source_text=text, target_text=text))

    @cached_property
    def _monolingual(self) -> Material:
        return replace(self._material, corpora=[])

    @cached_property
    def _vectors(self) -> dict[str, Tensor]:
        path = self._lab.folder / "pieces.meanings"
        if not path.exists():
            with Seeded(self._lab.conditions.seed):
                write_sealed(path, safetensors.torch.save(self._found_vectors()))
        return dict(sorted(safetensors.torch.load(read_sealed(path)).items()))

    def _found_vectors(self) -> dict[str, Tensor]:
        lab, meant, kept = self._lab, [], []
        lab.progress(f"Reading the monolingual text with {lab.conditions.source_encoders[0]}")
        reader = load_encoder(lab.conditions.source_encoders[0])
        del reader.encoder.layers[round(lexicon.DEPTH * reader.config.layers) :]
        pupil = Pupil(
            reader.encoder, torch.device(choose_device(lab.settings.device)[0]), lab.settings.precision
        )
        for code in (SOURCE, TARGET):
            texts = self._monolingual.text(code)
            pieces = learn_pieces(texts, SHAPE.pieces)
            meant.append(lexicon.meanings(reader, pupil, pieces, texts))
            kept.append(lexicon.company(pieces, texts, SHAPE.width // 2))
        return dict(zip((SOURCE, TARGET), lexicon.joined(meant, kept, SHAPE.width), strict=True))
