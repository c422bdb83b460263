"""A loaded hybrid. It translates and scores as any model does, and refuses whatever needs a thought."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

from balm_core.engines.devices import choose_device
from balm_core.engines.selection import check_precision
from balm_core.errors import BalmError
from balm_core.hybrid.engine import HybridEngine, HybridRunner
from balm_core.hybrid.folder import StoredHybrid, read_hybrid
from balm_core.model import Model
from balm_core.results import Word
from balm_core.storage.folder import StoredModel
from balm_core.storage.manifest import Manifest, without_thoughts
from balm_core.storage.weights import Weights
from balm_core.text.checks.doubts import Doubts
from balm_core.text.parts import Part
from balm_core.text.pipeline import Pipeline
from balm_core.text.review import Review


class _Doubts(Doubts):
    def _looks_foreign(self, part: Part, words: list[Word]) -> bool:
        """Counting pieces cannot tell, since a translation model has one vocabulary for both languages."""
        return False


class _Review(Review):
    doubts = _Doubts


class HybridPipeline(Pipeline):
    review = _Review
    longest_part = 96  # pieces; with attention, a long sentence need not be cut as soon as for one thought
    mends_names = False  # Its decoder can look a name up in the source.


class HybridModel(Model):
    _pipeline = HybridPipeline

    def __init__(self, stored: StoredHybrid, device: str, notes: Iterable[str] = ()) -> None:
        own, engine = stored.manifest, HybridEngine(stored.network, device)
        outline = Manifest(own.format_version, own.card, own.config.outline, own.files)
        super().__init__(StoredModel(stored.folder, outline, Weights({}), stored.tokenizers), engine, notes)
        self._runner = HybridRunner(self.config, self._runner.pieces, engine)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise without_thoughts(self.folder)

    reconstruct = encode = bridge = decode = debugger = _refuse


def load_hybrid(folder: Path, device: str = "auto", precision: str = "auto") -> HybridModel:
    check_precision(precision)
    if precision == "int8":
        raise BalmError(f"The model in {folder} is a hybrid, which runs in float32 and not in int8.")
    return HybridModel(read_hybrid(folder), *choose_device(device))
