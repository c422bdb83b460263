"""Whatever translates a corpus: a BALM model, or one from Hugging Face."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from balm_core import paths
from balm_core.config import ModelConfig
from balm_core.corpora.corpus import Progress
from balm_core.errors import BalmError
from balm_core.evaluation.hugging_face import HuggingFaceSystem
from balm_core.evaluation.records import STARTER
from balm_core.hybrid.manifest import outline_of
from balm_core.model import Model, load
from balm_core.storage.manifest import MANIFEST, is_hybrid


class System(Protocol):
    name: str
    block: int  # sentences in one call: enough to fill its batches, and few enough to show progress

    def translate(self, texts: Sequence[str]) -> list[str]: ...

    def notes(self) -> list[str]:
        """What bears on the scores of all that it has translated."""


class BalmSystem:
    block = 512

    def __init__(self, model: Model, reverse: bool, beam: int) -> None:
        self.name = model.folder.resolve().name
        self._model, self._reverse, self._beam = model, reverse, beam
        self.translate([])  # A model that cannot go this way, or a wrong beam, is refused now.

    def translate(self, texts: Sequence[str]) -> list[str]:
        return [own.text for own in self._model.translate(texts, beam=self._beam, reverse=self._reverse)]

    def notes(self) -> list[str]:
        return []


def second_system(
    against: Model | str | os.PathLike[str], first: Model, reverse: bool, beam: int, progress: Progress
) -> System:
    """It runs where the first model does, and translates between the same languages."""
    languages = first.config.direction(reverse)
    if isinstance(against, Model):
        return BalmSystem(against, _is_reversed(against.config, against.folder, languages), beam)
    name = os.fspath(against)
    folder = paths.expanded(name)
    is_here = os.path.exists(folder)  # noqa: PTH110 - pathlib's raises on a name that is too long
    if name == STARTER and not is_here:
        folder = paths.starter()
    elif not (is_here and (folder / MANIFEST).exists()):
        return HuggingFaceSystem(str(folder) if is_here else name, languages, first.device, beam, progress)
    is_reversed = _is_reversed(outline_of(folder), folder, languages)
    precision = "auto" if is_hybrid(folder) else first.precision  # A hybrid has no int8 form.
    return BalmSystem(load(folder, device=first.device, precision=precision), is_reversed, beam)


def _is_reversed(config: ModelConfig, folder: Path, languages: tuple[str, str]) -> bool:
    """Whether a model must run backwards to translate between `languages`. One that cannot is refused."""
    if set(config.languages) != set(languages):
        own, wanted = (" and ".join(codes) for codes in (config.languages, languages))
        raise BalmError(f"The model in {folder} translates between {own}, not {wanted}.")
    try:
        config.bridge(languages[0])
        config.decoder(languages[1])
    except BalmError as error:
        raise BalmError(f"Cannot compare with {folder}: {error}") from error
    return config.source != languages[0]
