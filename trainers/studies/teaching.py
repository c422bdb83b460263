"""How the small networks learn: from pairs, and from monolingual text whose other side is made up."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from torch import Tensor

from balm_core.text.lessons import Lesson
from trainers.data.stream import Stream
from trainers.loop.plan import Batch, Course, Losses, Task, learning
from trainers.studies.lexicon import affinities
from trainers.studies.records import SOURCE, TARGET
from trainers.studies.trial import Bench

SMOOTHING, WEIGHT_DECAY = 0.1, 0.1
RIVALS, TEMPERATURE = 4, 0.05  # of the pieces that may stand for one of the other language
REACH, DROPPED = 3, 0.1  # how far a piece may move in a word-for-word sentence, and how many are left out


@dataclass(frozen=True)
class Teaching:
    bench: Bench
    masking: float = 0.0  # the share of the pieces that encoder and decoder read as the unknown one
    embedding_share: float = 1.0  # of the rate
    thought_share: float = 1.0  # the same, for pooling and bridges

    def course(self, tasks: list[Task]) -> Course:
        network = self.bench.network
        embeddings = (network.language(code).encoder.embedding for code in (SOURCE, TARGET))
        learners = learning(network) | learning(*embeddings, share=self.embedding_share)
        learners |= learning(network.language(SOURCE).pooling, network.bridges, share=self.thought_share)
        return Course(tasks, learners, (SOURCE, TARGET), warm_up=0.1, weight_decay=WEIGHT_DECAY)

    def pairs(self, written: str, batch: float) -> Task:
        return self._task("translation", written, self.bench.stream(self.bench.material.pairs(), batch))

    def back_translations(self, written: str, batch: float, phase: str) -> Task | None:
        """As many lines as the phase can use, translated by the network as it is when the phase begins."""
        bench, stint = self.bench, self.bench.stint(phase)
        seed = bench.settings.seed + bench.stints.index(stint)
        made = bench.back_translations(f"{phase} {written}", written, round(stint.steps * batch), seed)
        return self._task("back-translation", written, bench.stream(made, batch)) if made else None

    def word_for_word(self, written: str, batch: float, meanings: dict[str, Tensor]) -> Task:
        """The other side has a piece of like meaning for each, a little out of order (Lample et al. 2018)."""
        bench, read = self.bench, self.bench.config.other(written)
        scores, rivals = (own.numpy() for own in affinities(meanings[written], meanings[read]).topk(RIVALS))
        real = bench.stream({written: bench.material.alone(written)}, batch)

        def made_up(ids: list[int], random: np.random.Generator) -> list[int]:
            drawn = (scores[ids] + random.gumbel(0, TEMPERATURE, (len(ids), RIVALS))).argmax(axis=1)
            order = (np.arange(len(ids)) + random.uniform(0, REACH, len(ids))).argsort()
            return rivals[ids, drawn][order[random.random(len(ids)) >= DROPPED]].tolist()

        def teach(rows: Iterable[int], random: np.random.Generator) -> list[Lesson]:
            return [(made_up(ids, random), ids) for (ids,) in real.teach(rows, random)]

        vocabularies = {code: bench.config.language(code).vocabulary for code in (read, written)}
        return self._task("word for word", written, replace(real, teach=teach, vocabularies=vocabularies))

    def _task(self, kind: str, written: str, stream: Stream) -> Task:
        return Task(stream, partial(self._losses, kind, written, stream.batch / self.bench.stints[0].batch))

    def _losses(self, kind: str, written: str, weight: float, batch: Batch) -> Losses:
        student, read = self.bench.student, self.bench.config.other(written)
        thoughts = student.bridge(read, student.encode(read, batch[read], self.masking))
        loss = student.cross_entropy(written, thoughts, batch[written], SMOOTHING, masking=self.masking)
        return {f"{kind} {read}-{written}": (weight, loss)}
