"""Alignment as a first phase for a pretrained encoder that is to become part of a BALM model."""

from functools import partial

from torch import Tensor, nn

from balm_core.hybrid.pretrained import load_translator
from trainers.alignment.teacher import Teacher
from trainers.budget import WARM_START
from trainers.loop.plan import Course, Recipe, Task, learning, without
from trainers.options import teachers_of
from trainers.recipes.workshop import Workshop


def warm_starts(shop: Workshop) -> Recipe:
    """The projection is fitted and then stays as it is. BALM has no use for it, so the encoder must move."""
    recipe: Recipe = {}
    for code, name in teachers_of(shop.settings).items():
        shop.journal.progress(f"Loading {name}")
        translator = load_translator(name, (code, shop.config.other(code)), shop.journal.progress)
        teacher = Teacher(shop, code, translator, shop.network.language(code).encoder, _states)
        recipe[WARM_START.format(code)] = partial(_course, shop, code, teacher)
    return recipe


def _states(pad: int, encoder: nn.Module, ids: Tensor) -> Tensor:
    return encoder(ids, ids != pad)


def _course(shop: Workshop, code: str, teacher: Teacher) -> Course:
    encoder, fitted = shop.network.language(code).encoder, teacher.fitted()
    projection = fitted["weight"], fitted["bias"]
    return Course(
        [Task(teacher.stream(shop.stint(WARM_START.format(code)).batch), teacher.losses(*projection))],
        without(learning(encoder), encoder.embedding.parameters()),
        (code, code),
        judge=partial(teacher.distance, *projection),
        is_replayed=False,
    )
