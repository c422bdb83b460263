"""The one training loop."""

import math
import time
from typing import Any

import torch

from balm_core.errors import BalmError
from trainers.budget import Stint
from trainers.events import Phase, Step, Validation
from trainers.loop.camera import Camera
from trainers.loop.checkpoints import Checkpoint, Position
from trainers.loop.gradients import Gradients
from trainers.loop.learner import Learner, assign
from trainers.loop.pace import Pace
from trainers.loop.plan import Recipe
from trainers.loop.validation import merit, validate
from trainers.loop.workplace import Workplace

SAVE_EVERY = 60  # seconds, or longer where saving would take more than a twentieth of the time


class Loop:
    """Between two calls of `advance`, a run can be saved, and later go on as if it had not been."""

    def __init__(self, shop: Workplace[Any], recipe: Recipe, checkpoint: Checkpoint) -> None:
        self.shop, self._recipe, self._journal = shop, recipe, shop.journal
        self.position = checkpoint.position
        self._parameters = dict(shop.student.network.named_parameters())
        self._trained = set(checkpoint.groups.get("weights", ()))  # The others are still the recipe's own.
        assign(self._parameters, checkpoint.groups.pop("weights", {}))
        self._restored = checkpoint.groups
        self._learner: Learner | None = None
        self._pace = Pace(shop.stints)
        self._saved_step, self._save_due = self.position.step, time.monotonic() + SAVE_EVERY

    @property
    def is_done(self) -> bool:
        return self.position.phase == len(self.shop.stints)

    @property
    def _stint(self) -> Stint:
        return self.shop.stints[self.position.phase]

    def advance(self) -> None:
        """Begin a phase, or take one of its steps."""
        if self._learner is None:
            self._begin()
            return
        settings, position = self.shop.settings, self.position
        self._step(self._learner)
        is_learnt = self._course.tasks[0].stream.place.epoch > position.learning_epoch + 1
        is_last = is_learnt or position.taken == self._stint.steps
        if is_last or position.taken % self._stint.validate_every == 0:
            self._validate(self._learner)
        elif self._camera:
            self._camera.glance(position.step)
        if is_last or position.stale >= settings.patience:
            if not is_last:
                self._journal.note(
                    f"{self._stint.name} ended early, at step {position.step:,}: it no longer improved."
                )
            self._end(self._learner)
        every = settings.save_every
        if position.step % every == 0 if every else time.monotonic() > self._save_due:
            self.save()

    def finish(self) -> None:
        """End now, with the best weights so far."""
        if self._learner:
            if self.position.taken % self._stint.validate_every:
                self._validate(self._learner)
            self._end(self._learner)
        self.position.phase = len(self.shop.stints)

    def save(self) -> None:
        position, start = self.position, time.monotonic()
        if position.step == self._saved_step or not self._journal.team.leads:
            return
        self._journal.update(activity="Saving a checkpoint")
        groups = {"weights": {name: self._parameters[name].data for name in self._trained}}
        if self._learner:
            groups |= self._learner.groups()
            position.places = [task.stream.place for task in self._course.tasks]
        position.written = self._journal.written
        Checkpoint(position, groups).save(self._journal.work)
        now = time.monotonic()
        self._saved_step, self._save_due = position.step, now + max(SAVE_EVERY, 20 * (now - start))

    def _begin(self) -> None:
        shop, stint, position = self.shop, self._stint, self.position
        self._journal.is_preparing = position.step == self._saved_step
        self._course = self._recipe[stint.name]()
        for task in self._course.tasks:
            task.stream.warm(lambda done, total: self._journal.progress("Caching thoughts", done, total))
        self._journal.is_preparing = False
        self._learner = Learner(shop.student, self._course, stint, shop.settings.optimizer)
        self._gradients = Gradients(shop.student, self._course, self._journal.team)
        self._camera = Camera.of(shop, self._course, stint.name, position.step)
        self._trained |= self._learner.weights.keys()
        if position.best_bleu is None:
            self._journal.say(Phase(position.step, stint.name))
            self._validate(self._learner)
        else:
            self._learner.restore(self._restored)
            for task, place in zip(self._course.tasks, position.places, strict=False):  # New tasks come last.
                task.stream.place = place
        self._restored = {}

    def _step(self, learner: Learner) -> None:
        shop, position, start = self.shop, self.position, time.monotonic()
        batches = [next(task.stream) for task in self._course.tasks]
        shop.student.network.train()
        shop.student.seed(shop.settings.seed, position.step, self._journal.team.rank)
        values = self._gradients(batches)
        rate, norm = 0.0, torch.zeros((), device=shop.student.device)
        if not self._course.goals or any(values[name] for name in self._course.goals):
            rate, norm = learner.step(position.taken)
            position.learning_epoch = self._course.tasks[0].stream.place.epoch
        *losses, size = torch.stack([*values.values(), norm]).tolist()
        position.step, position.taken = position.step + 1, position.taken + 1
        if not all(map(math.isfinite, [*losses, size])):
            raise BalmError(
                f"The loss became NaN or infinite at step {position.step:,}; "
                "start again with a lower learning rate."
            )
        self._journal.say(
            Step(position.step, {n: round(v, 6) for n, v in zip(values, losses, strict=True)}, rate)
        )
        pads = {code: own.vocabulary.pad for code, own in shop.config.languages.items()}
        pieces = sum(
            int((own[code] != pad).sum()) for own in batches for code, pad in pads.items() if code in own
        )
        self._pace.stepped(time.monotonic() - start, pieces)
        self._journal.update(**self._pace.status(position))

    def _validate(self, learner: Learner) -> None:
        position, start = self.position, time.monotonic()
        self._journal.update(**self._pace.status(position) | {"activity": f"{self._stint.name}: validating"})
        with learner.averaged():
            loss, bleu, pinned = self._journal.team.from_leader(lambda: validate(self.shop, self._course))
            if self._camera:
                self._camera.shoot(position.step)
            best = position.best_bleu
            # Scores on the training data say nothing about overfitting, so there the last weights are kept.
            is_held_out = self.shop.material.is_held_out
            is_best = best is None or not is_held_out or merit(bleu, loss) > merit(best, position.best_loss)
            if is_best:
                learner.keep_as_best()
                position.best_bleu, position.best_loss, position.best_step = bleu, loss, position.step
        position.stale = 0 if is_best or loss < position.least_loss else position.stale + 1
        position.least_loss = loss if best is None else min(loss, position.least_loss)
        self._journal.say(Validation(position.step, round(loss, 6), round(bleu, 2), is_best, pinned))
        self._pace.validated(time.monotonic() - start)
        self._journal.update(bleu=position.best_bleu, **self._pace.status(position))

    def _end(self, learner: Learner) -> None:
        position = self.position
        if position.taken and position.best_step == position.step - position.taken:
            advice = ": check the corpus, or try another learning rate"
            self._journal.note(
                f"{self._stint.name} never beat its first validation, so its changes were dropped"
                f"{'' if position.phase else advice}."
            )
        assign(self._parameters, learner.best)
        self.position = Position(position.step, position.phase + 1)
        self._learner, self._pace = None, Pace(self.shop.stints)
        del self._course, self._gradients
        if not self.is_done:
            self.save()
