"""Reading and writing a hybrid's folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import safetensors.torch
import transformers
from msgspec.structs import replace
from tokenizers import Tokenizer
from torch import nn

from balm_core.errors import first_line
from balm_core.hybrid.manifest import HybridManifest, read_hybrid_manifest
from balm_core.hybrid.network import Hybrid
from balm_core.storage.folder import read_checked, write_folder
from balm_core.storage.manifest import damaged

WEIGHTS = "weights.safetensors"


@dataclass(frozen=True)
class StoredHybrid:
    folder: Path
    manifest: HybridManifest
    network: Hybrid
    tokenizers: dict[str, Tokenizer]  # by language

    @property
    def encoder(self) -> Any:
        """transformers' BERT, as training left it."""
        return self.network.encoder

    @property
    def projection(self) -> nn.Linear:
        """From BERT's last layer to the states that the decoder is given."""
        return self.network.projection

    @cached_property
    def tokenizer(self) -> Any:
        """BERT's, as transformers has it."""
        half = self.manifest.config.encoder
        own, ids = self.tokenizers[half.language], half.vocabulary
        controls = {"cls": ids.start, "pad": ids.pad, "sep": ids.end, "unk": ids.unknown}
        return transformers.TokenizersBackend(
            tokenizer_object=Tokenizer.from_str(own.to_str()),
            model_max_length=half.positions,
            **{f"{name}_token": own.id_to_token(number) for name, number in controls.items()},
        )

    def write(self) -> None:
        def contents() -> Iterator[tuple[str, bytes]]:
            # A shared matrix is listed, and stored, once.
            weights = {name: own.detach().cpu().contiguous() for name, own in self.network.named_parameters()}
            yield WEIGHTS, safetensors.torch.save(weights)
            for code, tokenizer in self.tokenizers.items():
                yield _tokenizer_file(code), tokenizer.to_str().encode()

        write_folder(self.folder, contents(), lambda files: replace(self.manifest, files=files))


def read_hybrid(folder: Path) -> StoredHybrid:
    """Into the CPU's memory, with every checksum verified. It needs neither of the pretrained models."""
    manifest = read_hybrid_manifest(folder)
    read = partial(read_checked, folder, manifest.files)
    codes = manifest.config.outline.languages
    tokenizers = {code: read(_tokenizer_file(code), Tokenizer.from_buffer) for code in codes}
    weights = read(WEIGHTS, safetensors.torch.load)
    try:
        network = Hybrid.from_config(manifest.config)
    except Exception as error:  # transformers meets a wrong configuration with any kind of error.
        raise damaged(folder, f"its architecture is not valid ({first_line(error)})") from error
    parameters = dict(network.named_parameters())
    for name in parameters | weights:
        if name not in weights or name not in parameters or weights[name].shape != parameters[name].shape:
            raise damaged(folder, f"the weight {name} does not fit its configuration")
        parameters[name].data = weights[name].float()
    return StoredHybrid(folder, manifest, network, tokenizers)


def _tokenizer_file(code: str) -> str:
    return f"{code}/tokenizer.json"
