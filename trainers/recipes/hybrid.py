"""Vázquez et al.'s three methods: align BERT to a translation model's encoder, fine-tune, or both."""

from dataclasses import dataclass
from functools import partial

from tokenizers import Tokenizer
from torch import nn

from balm_core.hybrid.folder import StoredHybrid, read_hybrid
from balm_core.hybrid.network import Hybrid, last_layer
from balm_core.hybrid.pretrained import Translator, assemble, load_translator
from balm_core.storage.manifest import fingerprint
from trainers.alignment.teacher import Teacher
from trainers.alignment.workshop import HybridWorkshop
from trainers.budget import ALIGNING, HYBRID_TUNING
from trainers.journal import Journal
from trainers.loop.learner import assign
from trainers.loop.plan import Batch, Course, Losses, Recipe, Task, learning, without
from trainers.options import hybrid_folder
from trainers.recipes.networks import writing
from trainers.recipes.starter import SMOOTHING
from trainers.settings import AnyHybrid

DECODER_SHARES = {"marian": 0.5, "t5": 4.0}  # of the learning rate; T5's weights are far larger than BERT's


@dataclass(frozen=True)
class HybridDraft:
    """Either from the pretrained models, with their `translator`, or from a `base`."""

    network: Hybrid
    tokenizers: dict[str, Tokenizer]
    translator: Translator | None = None
    base: StoredHybrid | None = None


def draft(settings: AnyHybrid, journal: Journal) -> HybridDraft:
    if folder := hybrid_folder(settings):
        base = read_hybrid(folder)
        journal.check_base(folder, fingerprint(base.manifest.files))
        return HybridDraft(base.network, base.tokenizers, base=base)
    journal.progress(f"Loading {settings.encoder} and {settings.translator}")
    languages = settings.source, settings.target
    translator = load_translator(settings.translator, languages, journal.progress)
    network, tokenizers = assemble(settings.encoder, translator, {code: writing(code) for code in languages})
    return HybridDraft(network, tokenizers, translator)


def recipe(settings: AnyHybrid, shop: HybridWorkshop, translator: Translator | None) -> Recipe:
    (source, target), student, network = shop.material.languages, shop.student, shop.student.network

    def course(name: str, task: Task, learners: dict[nn.Parameter, float]) -> Course:
        shop.mark(name)
        # Most rows of an embedding meet no example in a small corpus, and the others would leave them behind.
        embeddings = learning(*(own for own in network.modules() if isinstance(own, nn.Embedding)))
        learners = without(learning(network.encoder, network.projection) | learners, embeddings)
        return Course([task], learners, (source, target), is_replayed=False)

    def translating(batch: Batch) -> Losses:
        return {"translation": (1.0, student.cross_entropy(batch[source], batch[target], SMOOTHING))}

    def tuning() -> Course:
        stream = shop.batches(shop.material.pairs(), shop.stint(HYBRID_TUNING).batch)
        share = DECODER_SHARES[network.config.translator.architecture["model_type"]]
        learners = learning(network.decoder, share=share) | {network.task: 1.0}
        return course(HYBRID_TUNING, Task(stream, translating), learners)

    phases: Recipe = {HYBRID_TUNING: tuning}
    if translator:
        teacher = Teacher(shop, source, translator, network.encoder, last_layer)
        fitted, projection = teacher.fitted(), network.projection
        assign({"task": network.task}, {"task": fitted.pop("task")})
        if settings.projection == "fitted":
            assign(dict(projection.named_parameters()), fitted)
        if shop.stints[0].name == ALIGNING:
            task = Task(
                teacher.stream(shop.stints[0].batch), teacher.losses(projection.weight, projection.bias)
            )
            phases[ALIGNING] = partial(course, ALIGNING, task, {})
    return phases
