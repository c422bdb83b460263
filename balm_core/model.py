"""A loaded model, as scripts, the command line and the window use it."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from balm_core import paths
from balm_core.engines.base import Engine, Floats
from balm_core.engines.selection import open_engine
from balm_core.errors import BalmError
from balm_core.limits import DEFAULT_BEAM, check_beam, listed
from balm_core.results import Candidate, Translation
from balm_core.runner import Runner
from balm_core.storage.folder import StoredModel, read_model
from balm_core.storage.manifest import is_hybrid
from balm_core.text.parts import words_of
from balm_core.text.pipeline import Pipeline
from balm_core.text.placeholders import tidy
from balm_core.text.tokenizer import Pieces

if TYPE_CHECKING:
    from balm_core.diagnosis.debugger import Debugger
    from balm_core.diagnosis.trace import Trace


class Model:
    """`translate` and `reconstruct` take real text. The other methods are the bare model, a sentence each.

    Threads may share a model.
    """

    _pipeline = Pipeline

    def __init__(self, stored: StoredModel, engine: Engine, notes: Iterable[str] = ()) -> None:
        self.folder = stored.folder
        self.manifest = stored.manifest
        self.config = stored.manifest.config
        self.device = engine.device
        self.precision = engine.precision
        self.notes = tuple(notes)  # why the device or the precision is not the expected one
        languages = self.config.languages
        pieces = {code: Pieces(stored.tokenizers[code], own.vocabulary) for code, own in languages.items()}
        self._runner = Runner(self.config, pieces, engine)
        self._debuggers: dict[bool, Debugger] = {}

    def translate(
        self, texts: Iterable[str], *, beam: int = DEFAULT_BEAM, reverse: bool = False, alternatives: int = 0
    ) -> list[Translation]:
        """One result for each text. Each sentence gets up to `alternatives` more candidates from the beam."""
        source, target = self.config.direction(reverse)
        self.config.bridge(source)
        return self._run(texts, source, target, beam, alternatives)

    def reconstruct(
        self, texts: Iterable[str], language: str, *, beam: int = 1, alternatives: int = 0
    ) -> list[Translation]:
        """The autoencoder: each text, through its thoughts, back into its own language."""
        return self._run(texts, language, language, beam, alternatives)

    def encode(self, texts: Iterable[str], language: str, *, cut: bool = False) -> Floats:
        """One thought for each text: [n, size]. Too long a text is refused, or with `cut` shortened."""
        longest = self.config.language(language).longest_input
        return self._runner.encode(self._split(texts, language, longest, cut), language)

    def bridge(self, thoughts: ArrayLike, *, reverse: bool = False) -> Floats:
        """Carry thoughts from the source language's space to the target's, or back."""
        source, _ = self.config.direction(reverse)
        self.config.bridge(source)
        return self._runner.bridge(self._thoughts(thoughts, source), source)

    def decode(self, thoughts: ArrayLike, language: str, *, beam: int = DEFAULT_BEAM) -> list[str]:
        """The likeliest sentence for each thought."""
        check_beam(beam)
        found = self._runner.decode(self._thoughts(thoughts, language), language, beam)
        return [self._runner.pieces[language].join(hypotheses[0].ids) for hypotheses in found]

    def score(
        self, texts: Iterable[str], translations: Iterable[str], *, reverse: bool = False
    ) -> list[Candidate]:
        """How likely the model finds each given translation, on the scale of its own candidates."""
        source, target = self.config.direction(reverse)
        self.config.bridge(source)
        read = self._split(texts, source, self.config.language(source).longest_input)
        written = self._split(translations, target, self.config.longest_scored(target))
        if len(read) != len(written):
            raise BalmError(f"There are {len(read)} texts but {len(written)} translations.")
        spell = self._runner.pieces[target].spell
        scored = self._runner.score(list(zip(read, written, strict=True)), source, target)
        return [Candidate.from_words(words_of(spell(h.ids), h.log_probs), h.score) for h in scored]

    def diagnose(
        self,
        texts: Iterable[str],
        references: Iterable[str] | None = None,
        *,
        beam: int = DEFAULT_BEAM,
        reverse: bool = False,
    ) -> "list[Trace]":
        """A trace of each text. An empty reference is none."""
        from balm_core.diagnosis.trace import Case

        sources = listed(texts)
        meant = [""] * len(sources) if references is None else listed(references)
        if len(sources) != len(meant):
            raise BalmError(f"There are {len(sources)} texts but {len(meant)} references.")
        return self.debugger(reverse).trace(list(map(Case, sources, meant)), beam)

    def debugger(self, reverse: bool = False) -> "Debugger":
        """For experiments, word dependence and calibration."""
        from balm_core.diagnosis.debugger import Debugger

        if reverse not in self._debuggers:
            self._debuggers[reverse] = Debugger(self._runner, self.manifest, reverse)
        return self._debuggers[reverse]

    def _run(
        self, texts: Iterable[str], source: str, target: str, beam: int, alternatives: int
    ) -> list[Translation]:
        self.config.decoder(target)
        check_beam(beam)
        if not 0 <= alternatives < beam:
            raise BalmError(f"A beam of {beam} gives 0 to {beam - 1} alternatives, not {alternatives}.")
        return self._pipeline(self._runner, source, target)(listed(texts), beam, alternatives)

    def _split(self, texts: Iterable[str], language: str, longest: int, cut: bool = False) -> list[list[int]]:
        sentences = [self._runner.pieces[language].split(tidy(" ".join(t.split()))) for t in listed(texts)]
        for number, ids in enumerate(sentences, 1):
            if len(ids) > longest and not cut:
                raise BalmError(
                    f"Text {number} has {len(ids)} pieces, and one thought takes at most {longest}."
                )
        return [ids[:longest] for ids in sentences]

    def _thoughts(self, thoughts: ArrayLike, language: str) -> Floats:
        array = np.array(thoughts, np.float32, order="C")
        size = self.config.language(language).thought_size
        if array.ndim != 2 or array.shape[1] != size:
            raise BalmError(f"Thoughts must have the shape [n, {size}], not {list(array.shape)}.")
        if not np.isfinite(array).all():
            raise BalmError("Thoughts must be finite numbers.")
        return array


def load(
    folder: str | PathLike[str] | None = None, *, device: str = "auto", precision: str = "auto"
) -> Model:
    """Open a model folder, a hybrid's folder, or the starter.

    `device` is auto, cpu, cuda, cuda:N or mps. `precision` is auto, int8 (on a CPU) or float32.
    """
    place = paths.starter() if folder is None else Path(folder).expanduser()
    if is_hybrid(place):
        from balm_core.hybrid.model import load_hybrid

        return load_hybrid(place, device, precision)
    stored = read_model(place)
    return Model(stored, *open_engine(stored, device, precision))
