"""The user's pairs, and beside them general sentences on which the model must stay what it was."""

import os

from torch import nn
from torch.nn import functional

from balm_core.engines.selection import open_ready_engine
from balm_core.model import Model
from trainers.budget import TUNING, rehearsed
from trainers.data.material import Texts
from trainers.data.replay import replay
from trainers.loop.plan import Batch, Course, Losses, Recipe, Task, learning, without
from trainers.recipes.networks import Draft, Supplies
from trainers.recipes.workshop import Workshop
from trainers.settings import Finetune

X = lambda k, d: float(os.environ.get(k, d))
MOST_REHEARSED = 20_000


def draft(settings: Finetune, supplies: Supplies) -> Draft:
    source, target = supplies.material.languages
    supplies.base.manifest.config.bridge(source)
    supplies.base.manifest.config.decoder(target)
    return supplies.whole_base()


def recipe(settings: Finetune, shop: Workshop) -> Recipe:
    source, target = shop.material.languages
    student, stint = shop.student, shop.stint(TUNING)
    teacher = student.frozen_copy()  # now, before a checkpoint's weights arrive

    def taught(batch: Batch) -> Losses:
        thoughts = student.bridge(source, student.encode(source, batch[source]))
        if X("NOISE", 0):
            thoughts = student.noised(thoughts, X("NOISE", 0))
        return {"translation": (1.0, student.cross_entropy(target, thoughts, batch[target], X("LS", 0)))}

    def protected(batch: Batch) -> Losses:
        now, then = (own.encode(source, batch[source]) for own in (student, teacher))
        (mine, real), (theirs, _) = (
            own.log_probs(target, own.bridge(source, thoughts), batch[target])
            for own, thoughts in ((student, now), (teacher, then))
        )
        divergences = (theirs.exp() * (theirs - mine)).sum(dim=1)
        return {
            "forgetting": (X("KL", 4) * settings.protection, (divergences * real).sum() / real.sum()),
            # The source's own decoder does not learn, so the thoughts that it reads must stay where they are.
            "drift": (X("DRIFT", 4) * settings.protection, functional.mse_loss(now, then)),
        }

    def rehearsal() -> Texts:
        assert shop.base is not None
        model = Model(shop.base, open_ready_engine(shop.base, str(student.device)))
        count = min(int(X("MOST", MOST_REHEARSED)), stint.steps * rehearsed(stint, settings))
        return replay(model, source, count, settings.seed, shop.journal.progress)

    def tuning() -> Course:
        tasks = [Task(shop.stream(shop.material.pairs(), stint.batch), taught)]
        if settings.protection:
            general = shop.journal.kept("replay", Texts, rehearsal)
            if not general[source]:
                shop.journal.note(
                    "There are no samples in this model's languages, so it rehearses the corpus."
                )
            rows = general if general[source] else shop.material.pairs()
            tasks.append(Task(shop.stream(rows, rehearsed(stint, settings) * X("RB", 1)), protected))
        reader, writer = shop.network.language(source), shop.network.language(target)
        parts: dict[str, list[nn.Module | None]] = {
            "encoder": [reader.encoder, reader.pooling],
            "bridge": [shop.network.bridges[source]],
            "decoder": [writer.decoder],
        }
        learners = learning(*(module for stage in settings.stages for module in parts[stage]))
        # The embeddings serve the other direction too, and most of their rows would only be pushed down.
        embeddings = [reader.encoder.embedding.weight, writer.encoder.embedding.weight]
        if X("EMB", 0):
            learners[embeddings.pop(0)] = X("EMB", 0)
        return Course(
            tasks, without(learners, embeddings), (source, target), warm_up=0.1, betas=(X("B1", 0.9), 0.98)
        )

    return {TUNING: tuning}
