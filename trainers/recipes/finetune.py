"""The user's pairs, and beside them general sentences on which the model must stay what it was."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from balm_core.engines.selection import open_ready_engine
from balm_core.model import Model
from balm_core.text.checks.base import LEARNT
from trainers.budget import MEASURED, REHEARSED, TUNING, rehearsal_size
from trainers.data.material import Sides, Texts, some
from trainers.data.replay import neighbours, replay
from trainers.loop import curvature
from trainers.loop.plan import Batch, Course, Losses, Recipe, Task, learning, without
from trainers.loop.student import Student
from trainers.recipes.networks import Draft, Supplies
from trainers.recipes.workshop import Workshop
from trainers.settings import Finetune

FORGETTING, DRIFT = 10.0, 4.0  # weights, beside translation's 1
OWN_EVERY = 6  # batches, when curvature is measured

# For pairs that are learnt by heart.
AIM = 0.8  # the probability of a piece at which pushing ends
UPSET = 0.75  # the divergence at which a rehearsed piece counts as changed
GOALS = "pieces not yet learnt", "general pieces changed"
LENIENCY = 0.3  # times the weight of forgetting
NEAR = 0.4  # the share of the rehearsal that is like the pairs
# A bridge tells whole sentences apart, and the decoder's last layer can reach a rare piece.
FAVOURED = {"bridges.": 10.0, "decoder.head.": 5.0}
MOST_OBSTACLES = 10  # that get a note each


def draft(settings: Finetune, supplies: Supplies) -> Draft:
    source, target = supplies.material.languages
    supplies.base.manifest.config.bridge(source)
    supplies.base.manifest.config.decoder(target)
    return supplies.whole_base()


def recipe(settings: Finetune, shop: Workshop) -> Recipe:
    source, target = shop.material.languages
    student, by_heart = shop.student, not shop.material.is_held_out
    teacher = student.frozen_copy()  # now, before a checkpoint's weights arrive

    def taught(batch: Batch) -> Losses:
        thoughts = student.bridge(source, student.encode(source, batch[source]))
        if not by_heart:
            return {"translation": (1.0, student.cross_entropy(target, thoughts, batch[target]))}
        log_probs, pieces, real = student.log_probs(target, thoughts, batch[target])
        right = log_probs.gather(1, pieces[:, None])[:, 0].where(real, 0)
        # A piece that is likely enough is left alone, so a correction changes no more than it must. The
        # fewer are left, the more each counts, or the last would be lost among the general sentences.
        lacking = (math.log(AIM) - right).relu()
        return {
            "translation": (1.0, lacking.sum() / ((lacking > 0).sum().clamp(min=1) * real.sum()).sqrt()),
            GOALS[0]: (0.0, (right < math.log(LEARNT)).sum() / real.sum()),
        }

    def protected(batch: Batch) -> Losses:
        now, then = (own.encode(source, batch[source]) for own in (student, teacher))
        (mine, _, real), (theirs, _, _) = (
            own.log_probs(target, own.bridge(source, thoughts), batch[target])
            for own, thoughts in ((student, now), (teacher, then))
        )
        divergences = (theirs.exp() * (theirs - mine)).sum(dim=1) * real
        weight = settings.protection * FORGETTING * (LENIENCY if by_heart else 1)
        losses = {"forgetting": (weight, divergences.sum() / real.sum())}
        if by_heart:
            losses[GOALS[1]] = 0.0, (divergences > UPSET).sum() / real.sum()
        if now.requires_grad:  # The source's own decoder does not learn, so its thoughts must stay.
            losses["drift"] = DRIFT * settings.protection, functional.mse_loss(now, then)
        return losses

    def tuning() -> Course:
        pairs, learners = shop.material.pairs(), _learners(settings, shop)
        if by_heart:
            _note_obstacles(shop)
        general: Sides = shop.journal.kept("replay", Texts, partial(_rehearsal, settings, shop))
        tasks, inverses = [Task(shop.stream(pairs, shop.stint(TUNING).batch), taught)], None
        if not general[source]:  # To rehearse the pairs themselves would undo what they teach.
            shop.journal.note("There are no samples that this model can read, so it rehearses nothing.")
            general = pairs
        elif settings.protection:
            tasks.append(Task(shop.stream(general, REHEARSED), protected))
        if settings.optimizer == "natural":
            inverses = shop.journal.team.from_leader(lambda: _inverses(shop, teacher, learners, general))
            learners = {shop.network.get_parameter(name): 1.0 for name in inverses}
        goals = GOALS[: len(tasks)] if by_heart else ()
        return Course(tasks, learners, (source, target), warm_up=0.02, inverses=inverses, goals=goals)

    return {TUNING: tuning}


def _learners(settings: Finetune, shop: Workshop) -> dict[nn.Parameter, float]:
    source, target = shop.material.languages
    reader, writer = shop.network.language(source), shop.network.language(target)
    parts: dict[str, list[nn.Module | None]] = {
        "encoder": [reader.encoder, reader.pooling],
        "bridge": [shop.network.bridges[source]],
        "decoder": [writer.decoder],
    }
    learners = learning(*(module for stage in settings.stages for module in parts[stage]))
    # The embeddings serve the other direction too, and most of their rows would only be pushed down.
    return without(learners, learning(reader.encoder.embedding, writer.encoder.embedding))


def _note_obstacles(shop: Workshop) -> None:
    lessons, pairs = shop.lessons(*shop.material.languages), zip(*shop.material.pairs().values(), strict=True)
    found = [(pair[1], obstacle) for pair in pairs if (obstacle := lessons.obstacle(*pair))]
    for translation, obstacle in found[:MOST_OBSTACLES]:
        shop.journal.note(f"“{translation}” cannot come out exactly: {obstacle}.")
    if others := found[MOST_OBSTACLES:]:
        shop.journal.note(f"Nor can {len(others):,} more, for such reasons.")


def _rehearsal(settings: Finetune, shop: Workshop) -> Texts:
    assert shop.base is not None
    model = Model(shop.base, open_ready_engine(shop.base, str(shop.student.device)))
    source, count = shop.material.languages[0], rehearsal_size(shop.stint(TUNING).steps, settings)
    share = 0 if shop.material.is_held_out else round(NEAR * count)
    general = replay(model, source, count - share, settings.seed, shop.journal.progress)
    if not share:
        return general
    near = neighbours(model, source, shop.material.side(source), general[source], share, settings.seed)
    general = some(general, max(MEASURED, count - len(near[source])), np.random.default_rng(settings.seed))
    return {code: general[code] + near[code] for code in general}


def _inverses(
    shop: Workshop, teacher: Student, learners: dict[nn.Parameter, float], general: Sides
) -> curvature.Inverses:
    names = {name for name, own in shop.network.named_parameters() if own in learners}
    modules = ((f"{name}.weight", own) for name, own in teacher.network.named_modules())
    layers = {name: own for name, own in modules if isinstance(own, nn.Linear) and name in names}
    inverses = curvature.measure(layers, partial(_drawn, shop, teacher, general))
    for name, (outputs, _) in () if shop.material.is_held_out else inverses.items():
        outputs *= math.prod(favour for part, favour in FAVOURED.items() if part in name)
    return inverses


def _drawn(shop: Workshop, teacher: Student, general: Sides) -> Iterator[Tensor]:
    """Mostly on general text. Without some of the user's own, steps would overshoot on it."""
    (source, target), batches = shop.material.languages, MEASURED // REHEARSED
    streams = [shop.stream(own, REHEARSED) for own in (general, shop.material.pairs())]
    teacher.seed(shop.settings.seed)
    for number in range(batches):
        shop.journal.progress("Finding what may change freely", number * REHEARSED, MEASURED)
        arrays = next(streams[number % OWN_EVERY == 1])
        batch = {code: torch.from_numpy(ids).to(teacher.device) for code, ids in arrays.items()}
        with teacher.autocast():
            thoughts = teacher.bridge(source, teacher.encode(source, batch[source]))
            log_probs, _, real = teacher.log_probs(target, thoughts, batch[target])
        yield teacher.drawn(log_probs[real])
