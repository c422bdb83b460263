"""The user's pairs, and beside them general sentences on which the model must stay what it was."""

import math
from collections.abc import Iterator
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from balm_core.engines.selection import open_ready_engine
from balm_core.model import Model
from trainers.budget import MEASURED, REHEARSED, TUNING, rehearsal_size
from trainers.data.material import Texts
from trainers.data.replay import replay
from trainers.loop import curvature
from trainers.loop.plan import Batch, Course, Losses, Recipe, Task, learning, without
from trainers.loop.student import Student
from trainers.recipes.networks import Draft, Supplies
from trainers.recipes.workshop import Workshop
from trainers.settings import Finetune

LEARNT, AIM = 0.55, 0.8  # probabilities of a correction's piece: where it wins, and where pushing ends
UNLEARNT = "pieces not yet learnt"
CORPUS_PROTECTION = 10.0  # A corpus pulls for longer than corrections do, so it is held more firmly.
DRIFT = 4.0  # its weight
OWN_EVERY = 6  # batches, when curvature is measured


def draft(settings: Finetune, supplies: Supplies) -> Draft:
    source, target = supplies.material.languages
    supplies.base.manifest.config.bridge(source)
    supplies.base.manifest.config.decoder(target)
    return supplies.whole_base()


def recipe(settings: Finetune, shop: Workshop) -> Recipe:
    source, target = shop.material.languages
    student, by_heart = shop.student, not shop.material.is_held_out
    lessons = shop.lessons(source, target)
    teacher = student.frozen_copy()  # now, before a checkpoint's weights arrive
    weight = settings.protection * (1 if by_heart else CORPUS_PROTECTION)

    for text, translation in zip(*shop.material.pairs().values(), strict=True) if by_heart else ():
        if obstacle := lessons.obstacle(text, translation):
            shop.journal.note(f"“{translation}” cannot come out exactly: {obstacle}.")

    def taught(batch: Batch) -> Losses:
        thoughts = student.bridge(source, student.encode(source, batch[source]))
        if not by_heart:
            return {"translation": (1.0, student.cross_entropy(target, thoughts, batch[target]))}
        # A piece that is likely enough is left alone, so a correction changes no more than it must.
        log_probs, pieces, real = student.log_probs(target, thoughts, batch[target])
        right = log_probs.gather(1, pieces[:, None])[:, 0].where(real, 0)
        # The fewer are left, the more each counts, or the last would be lost among the general sentences.
        lacking = (math.log(AIM) - right).relu()
        return {
            "translation": (1.0, lacking.sum() / ((lacking > 0).sum().clamp(min=1) * real.sum()).sqrt()),
            UNLEARNT: (0.0, (right < math.log(LEARNT)).sum() / real.sum()),
        }

    def protected(batch: Batch) -> Losses:
        now, then = (own.encode(source, batch[source]) for own in (student, teacher))
        (mine, _, real), (theirs, _, _) = (
            own.log_probs(target, own.bridge(source, thoughts), batch[target])
            for own, thoughts in ((student, now), (teacher, then))
        )
        divergences = (theirs.exp() * (theirs - mine)).sum(dim=1)
        losses = {"forgetting": (weight, (divergences * real).sum() / real.sum())}
        if now.requires_grad:  # The source's own decoder does not learn, so its thoughts must stay.
            losses["drift"] = DRIFT * settings.protection, functional.mse_loss(now, then)
        return losses

    def tuning() -> Course:
        stint, pairs, learners = shop.stint(TUNING), shop.material.pairs(), _learners(settings, shop)
        general = shop.journal.kept("replay", Texts, partial(_rehearsal, settings, shop))
        if not general[source]:
            shop.journal.note("There are no samples in this model's languages, so it rehearses the corpus.")
            general = pairs
        tasks, inverses = [Task(shop.stream(pairs, stint.batch), taught)], None
        if settings.protection:
            tasks.append(Task(shop.stream(general, REHEARSED), protected))
        if settings.optimizer == "natural":
            names = {name for name, own in shop.network.named_parameters() if own in learners}
            layers = {
                f"{name}.weight": own
                for name, own in teacher.network.named_modules()
                if isinstance(own, nn.Linear) and f"{name}.weight" in names
            }
            drawn = partial(_drawn, shop, teacher, general)
            inverses = shop.journal.team.from_leader(lambda: curvature.measure(layers, drawn))
            learners = {shop.network.get_parameter(name): 1.0 for name in inverses}
        goal = UNLEARNT if by_heart else None
        return Course(tasks, learners, (source, target), warm_up=0.02, inverses=inverses, goal=goal)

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


def _rehearsal(settings: Finetune, shop: Workshop) -> Texts:
    assert shop.base is not None
    model = Model(shop.base, open_ready_engine(shop.base, str(shop.student.device)))
    count = rehearsal_size(shop.stint(TUNING).steps, settings)
    return replay(model, shop.material.languages[0], count, settings.seed, shop.journal.progress)


def _drawn(shop: Workshop, teacher: Student, general: Texts) -> Iterator[Tensor]:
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
