"""Toy pretrained models, and hybrids of them with a random projection."""

from functools import cache
from pathlib import Path

import torch

from balm_core.config import Writing
from balm_core.hybrid.folder import StoredHybrid
from balm_core.hybrid.manifest import FORMAT_VERSION, HybridManifest
from balm_core.hybrid.pretrained import assemble, load_translator
from balm_core.storage.manifest import Card
from tests import toys

FROZEN = Path(__file__).parents[2] / "formats/hybrids/1"
KINDS = {
    "marian": lambda folder: toys.marian(folder, tags=[">>eng<<"], target="mul", kind="unigram"),
    "t5": toys.t5,
    "untied t5": lambda folder: toys.t5(folder, is_tied=False),
}


class Parts:
    def __init__(self, folder):
        self._folder, self.encoder = folder, toys.pretrained(folder / "bert")
        self.translator, self.hybrid = cache(self._translator), cache(self._hybrid)

    def _translator(self, kind):
        return str(KINDS[kind](self._folder / kind))

    def _hybrid(self, kind):
        """It is written to its folder. Its network has the pretrained models' own modules."""
        translator = load_translator(self.translator(kind), ("cs", "en"), lambda *_: None)
        torch.manual_seed(0)
        languages = {"cs": Writing("Czech"), "en": Writing("English")}
        network, tokenizers = assemble(str(self.encoder), translator, languages)
        torch.nn.init.normal_(network.task)
        card = Card("Toy", training="hybrid")
        manifest = HybridManifest(FORMAT_VERSION, card, "unaligned", network.config, {})
        stored = StoredHybrid(self._folder / f"{kind} hybrid", manifest, network, tokenizers)
        stored.write()
        return stored
