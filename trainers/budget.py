"""Each recipe's phases, with how long and how fast they learn. It needs no torch, so estimates use it too."""

import math
from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import replace

from trainers.costs import MT_ENCODER, Costs, costs_of
from trainers.options import languages_of, teachers_of
from trainers.settings import (
    Align,
    AlignTune,
    AnySettings,
    Autoencoder,
    Bridge,
    Finetune,
    HybridTune,
    Language,
    Starter,
    Thesis,
)

TUNING, AUTOENCODER, MATCHING, POLISHING, NEW_LANGUAGE = (
    "Fine-tuning", "Autoencoder", "Matching thoughts", "Learning from the decoder", "New language",
)  # fmt: skip
TARGET_AUTOENCODER, TRANSLATOR, SOURCE_DECODER = "Target autoencoder", "Translator", "Source decoder"
PAIRS, BACK_TRANSLATIONS = "Sentence pairs", "With back-translations"
ALIGNING, HYBRID_TUNING, WARM_START = "Aligning", "Fine-tuning the hybrid", "Aligning the {} encoder"
WITH_ENCODER = ", encoder too"  # ends the name of the thesis's second stage at a lower rate

REHEARSED = 32  # general sentences in a step of fine-tuning
MEASURED = 384  # sentences from which natural gradients take their curvature
FITTED = 1024  # sentences from which a projection is fitted
MOST_WARMED = 30_000  # sentences in a warm start
GENERAL_PIECES = 15  # in a sample sentence
CASUAL_SHARE, ECHO_SHARE = 0.1, 0.35  # of the starter's batch; the second is for each language
CPU_SIDE_SHARE = 0.25  # of a batch of pairs, which a CPU also translates backwards


@dataclass(frozen=True)
class Size:
    """How much text there is."""

    rows: int  # pairs, or an autoencoder's lines
    characters: float  # on one side, in all
    validated: int  # sentences
    is_held_out: bool  # whether those are apart from the rows
    source_lines: int = 0  # monolingual
    target_lines: int = 0

    @property
    def pieces(self) -> float:
        """In one sentence."""
        return self.characters / self.rows / 4 + 2


class Stint(Struct, frozen=True):
    """One phase's share of the run. Work is counted in multiply-adds."""

    name: str
    steps: int
    batch: int
    rate: float
    work: float  # of one step
    preparation: float = 0.0
    learners: float = 0.0  # parameters
    validate_every: int = 1


@dataclass(frozen=True)
class _Planner:
    settings: AnySettings
    size: Size
    costs: Costs

    def stint(
        self, name: str, rows: int, epochs: float, batch: int, rate: float, work: float, learners: float, *,
        fewest: int = 1, most: int = 10**9, preparation: float = 0.0, slower: float = 1.0,
    ) -> Stint:  # fmt: skip
        """The user's settings overrule these. `work` is that of one row; `fewest` and `most` are steps."""
        given = self.settings
        batch = min(rows, given.batch or batch)
        steps = math.ceil((given.epochs or epochs) * rows / batch)
        steps = steps if given.epochs else min(max(steps, fewest), max(most, math.ceil(rows / batch)))
        rate = (given.rate or rate * (100 if given.optimizer == "sgd" else 1)) * slower
        return Stint(name, steps, batch, rate, batch * work + 60 * learners, preparation, learners)


def budget(settings: AnySettings, size: Size, on_gpu: bool) -> list[Stint]:
    plan = _Planner(settings, size, costs_of(settings, size.pieces))
    match settings:
        case Finetune():
            stints = _finetune(plan, settings)
        case Autoencoder():
            stints = _autoencoder(plan, settings)
        case Bridge():
            stints = _bridge(plan)
        case Thesis():
            stints = _thesis(plan, settings)
        case Starter():
            stints = _starter(plan, settings, on_gpu)
        case Language():
            stints = _language(plan, on_gpu)
        case Align():
            stints = [_aligning(plan, ALIGNING, size.rows + size.source_lines, 2)]
        case HybridTune():
            stints = [_hybrid_tuning(plan)]
        case AlignTune():
            stints = [_aligning(plan, ALIGNING, size.rows + size.source_lines, 2), _hybrid_tuning(plan)]
    stints = _warm_starts(plan) + stints
    if settings.steps:
        ends, planned = [0], sum(stint.steps for stint in stints)
        for number in range(1, len(stints) + 1):
            share = sum(stint.steps for stint in stints[:number]) / planned
            room = settings.steps - (len(stints) - number)  # Each phase gets a step, if there are enough.
            ends.append(min(settings.steps, max(ends[-1] + 1, min(room, round(share * settings.steps)))))
        stints = [
            replace(own, steps=b - a) for own, a, b in zip(stints, ends, ends[1:], strict=False) if b > a
        ]
    return [replace(own, validate_every=settings.validate_every or _interval(own, plan)) for own in stints]


def _interval(stint: Stint, plan: _Planner) -> int:
    """About 20 validations and one an epoch, or fewer if they would take over a fifth of the time."""
    affordable = 4 * plan.costs.validation(plan.size.validated) / stint.work
    steps = max(affordable, min(stint.steps / 20, plan.size.rows / stint.batch))
    return math.ceil(stint.steps / max(min(4, stint.steps), round(stint.steps / steps)))


def rehearsal_size(steps: int, settings: Finetune) -> int:
    """How many general sentences fine-tuning needs. One that soon comes round again makes steps overshoot."""
    return min(20_000, steps * REHEARSED) * (settings.protection > 0)


def _finetune(plan: _Planner, settings: Finetune) -> list[Stint]:
    """A corpus too small to validate on is learnt by heart, and that ends as soon as it is."""
    costs, rows, is_natural = plan.costs, plan.size.rows, settings.optimizer == "natural"
    forward = costs.encode + costs.bridge + costs.decode
    by_heart = 0.005 * min(1.0, max(0.4, math.sqrt(rows / 30)))  # A few pairs need less of a change.
    rate = (0.006 if plan.size.is_held_out else by_heart) if is_natural else 2e-4
    general = forward * GENERAL_PIECES / plan.size.pieces
    learners = costs.encoder_weights + costs.decoder_weights
    if plan.size.is_held_out:
        stint = plan.stint(TUNING, rows, 4, 48, rate, 3 * forward, learners, fewest=60, most=240)
    else:
        stint = plan.stint(TUNING, rows, 40, 64, rate, 3 * forward, learners)
        stint = replace(stint, batch=settings.batch or 64)  # A pair may make several lessons.
    work = stint.work + 4 * REHEARSED * general * (settings.protection > 0) + 1000 * learners * is_natural
    preparation = (rehearsal_size(stint.steps, settings) + 6 * MEASURED * is_natural) * general
    return [replace(stint, work=work, preparation=preparation)]


def _autoencoder(plan: _Planner, settings: Autoencoder) -> list[Stint]:
    costs, rows = plan.costs, plan.size.rows
    if settings.encoder:
        work, learners, cache = 3 * (costs.encode + costs.decode), costs.language_weights, 0.0
    else:
        work, learners, cache = 3 * costs.decode, costs.decoder_weights, rows * costs.encode
    return [plan.stint(AUTOENCODER, rows, 3, 64, 5e-4, work, learners, fewest=200, preparation=cache)]


def _bridge(plan: _Planner) -> list[Stint]:
    costs, rows = plan.costs, plan.size.rows
    weights, cache = 2 * costs.bridge, 2 * rows * costs.encode
    polishing = 3 * weights + 4 * costs.decode
    return [
        plan.stint(
            MATCHING, rows, 20, 256, 1e-3, 3 * weights, weights, fewest=600, most=3000, preparation=cache
        ),
        plan.stint(POLISHING, min(rows, 3200), 1, 32, 1e-3, polishing, weights, slower=0.1),
    ]


def _thesis(plan: _Planner, settings: Thesis) -> list[Stint]:
    costs, size = plan.costs, plan.size
    decode = (3 + (settings.teacher_forcing < 1)) * costs.decode
    stints = []
    for name, rows, decodings, cached in (
        (TARGET_AUTOENCODER, size.rows + size.target_lines, 1, 0),
        (TRANSLATOR, size.rows, 2, 1),
        (SOURCE_DECODER, size.rows + size.source_lines, 1, 0),
    ):
        mode = "frozen" if name == SOURCE_DECODER else settings.encoders
        for tuned in {"frozen": (False,), "tuned": (True,), "later": (False, True)}[mode]:
            is_second = tuned and mode == "later"
            stints.append(
                plan.stint(
                    name + WITH_ENCODER * is_second, rows, 200, 40, 1e-4,
                    decodings * decode + 3 * costs.encode * tuned,
                    costs.language_weights if tuned else costs.decoder_weights,
                    preparation=rows * costs.encode * (cached + (not tuned)),
                    slower=0.2 if is_second else 1.0,
                )
            )  # fmt: skip
    return stints


def _starter(plan: _Planner, settings: Starter, on_gpu: bool) -> list[Stint]:
    costs, size = plan.costs, plan.size
    side, batch, rate = (
        (1.0, 768, 1e-3) if on_gpu else (CPU_SIDE_SHARE, 128, 2e-4 if settings.model else 8e-4)
    )
    one_way = 3 * (costs.encode + costs.bridge + costs.decode)
    work = one_way * (1 + side + CASUAL_SHARE + 2 * ECHO_SHARE)
    learners, lines = 2 * costs.language_weights, size.source_lines + size.target_lines
    first = plan.stint(PAIRS, size.rows, 9 if on_gpu else 2, batch, rate, work, learners, fewest=200)
    if not lines:
        return [first]
    shares = [back_translated_share(size.rows, own) for own in (size.source_lines, size.target_lines)]
    work += one_way * (side * shares[0] + shares[1])
    second = plan.stint(
        BACK_TRANSLATIONS, size.rows, 18 if on_gpu else 3, batch, rate, work, learners, fewest=200
    )
    second = replace(second, preparation=lines * one_way)
    return [second] if settings.model else [first, second]  # A trained model can back-translate at once.


def back_translated_share(pairs: int, lines: int) -> float:
    """Of a batch of real pairs. A back-translation is seen half as often as a real pair, at most."""
    return min(0.5, lines / pairs / 2)


def _aligning(plan: _Planner, name: str, rows: int, epochs: float) -> Stint:
    """Each sentence also goes through the teacher, and through the encoder as it was at the start."""
    costs = plan.costs
    frozen = costs.encode + 1.5 * plan.size.pieces * MT_ENCODER
    return plan.stint(
        name, rows, epochs, 32, 2e-4, 3 * costs.encode + frozen, costs.encoder_weights, fewest=100,
        most=20_000, preparation=min(rows, FITTED) * frozen,
    )  # fmt: skip


def _warm_starts(plan: _Planner) -> list[Stint]:
    size, teachers = plan.size, teachers_of(plan.settings)
    sides = zip(languages_of(plan.settings), (size.source_lines, size.target_lines), strict=False)
    return [
        _aligning(plan, WARM_START.format(code), min(MOST_WARMED, size.rows + lines), 1)
        for code, lines in sides
        if code in teachers
    ]


def _hybrid_tuning(plan: _Planner) -> Stint:
    costs = plan.costs
    work, learners = 3 * (costs.encode + costs.decode), costs.encoder_weights + costs.decoder_weights
    return plan.stint(HYBRID_TUNING, plan.size.rows, 2, 32, 1e-4, work, learners, fewest=100, most=20_000)


def _language(plan: _Planner, on_gpu: bool) -> list[Stint]:
    costs, rows = plan.costs, plan.size.rows
    side = 1.0 if on_gpu else 0.5
    work = 3 * (costs.encode + costs.bridge) * (1 + side) + costs.decode * (2 + 6 * side)
    return [
        plan.stint(
            NEW_LANGUAGE, rows, 12, 32, 5e-4, work, costs.language_weights, fewest=200, most=20_000,
            preparation=rows * costs.encode,
        )
    ]  # fmt: skip
