"""Reading and writing a whole model folder."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import safetensors.numpy
from tokenizers import Tokenizer

from balm_core.config import ModelConfig
from balm_core.errors import BalmError, explained, first_line
from balm_core.storage.manifest import FORMAT_VERSION, MANIFEST, Card, Manifest, damaged, read_manifest
from balm_core.storage.weights import SCALE, Weights
from balm_core.text.files import indented_json, staged, write_durably


@dataclass(frozen=True)
class StoredModel:
    folder: Path
    manifest: Manifest
    weights: Weights
    tokenizers: dict[str, Tokenizer]

    def check_shapes(self, expected: dict[str, tuple[int, ...]]) -> None:
        """Refuse weights that are not the ones the configuration describes."""
        found = self.weights.shapes()
        for name in expected | found:
            if found.get(name) != expected.get(name):
                raise damaged(self.folder, f"the weight {name} does not fit its configuration")


def language_prefix(code: str) -> str:
    return f"languages.{code}."


def bridge_prefix(source: str) -> str:
    return f"bridges.{source}."


def _layout(config: ModelConfig) -> tuple[dict[str, str], dict[str, str]]:
    """Each weights file with the prefix of the names in it, and each language's tokenizer file."""
    shards = {f"{code}/weights.safetensors": language_prefix(code) for code in config.languages}
    shards |= {f"{code}/bridge.safetensors": bridge_prefix(code) for code in config.bridges}
    return shards, {code: f"{code}/tokenizer.json" for code in config.languages}


def read_checked[Parsed](
    folder: Path, files: dict[str, str], name: str, parse: Callable[[bytes], Parsed]
) -> Parsed:
    """One file of a model, whose manifest lists `files`."""
    try:
        content = (folder / name).read_bytes()
        if hashlib.sha256(content).hexdigest() != files.get(name):
            raise ValueError("it does not match its checksum")
        return parse(content)
    except Exception as error:  # The parsers' errors have no narrower base.
        raise damaged(folder, f"{name} cannot be read ({first_line(error)})") from error


def read_model(folder: Path) -> StoredModel:
    """Read a model into memory, so that no file stays open, and verify every checksum."""
    manifest = read_manifest(folder)

    def read[Parsed](name: str, parse: Callable[[bytes], Parsed]) -> Parsed:
        return read_checked(folder, manifest.files, name, parse)

    shards, tokenizer_files = _layout(manifest.config)
    tensors = {
        prefix + name: tensor
        for shard, prefix in shards.items()
        for name, tensor in read(shard, safetensors.numpy.load).items()
    }
    tokenizers = {code: read(name, Tokenizer.from_buffer) for code, name in tokenizer_files.items()}
    for name, tensor in tensors.items():
        if tensor.dtype != "float32" and (tensor.dtype != "int8" or name + SCALE not in tensors):
            raise damaged(folder, f"the weight {name} is neither float32 nor int8 with a scale")
    return StoredModel(folder, manifest, Weights(tensors), tokenizers)


def check_new_folder(folder: Path) -> None:
    with explained(f"write to {folder}"):
        if folder.is_file():
            raise BalmError(f"{folder} is a file; name a new folder.")
        if folder.exists() and any(folder.iterdir()):
            raise BalmError(f"{folder} already holds files; name a new folder.")


def write_model(
    folder: Path, card: Card, config: ModelConfig, weights: Weights, tokenizers: dict[str, Tokenizer]
) -> None:
    shards, tokenizer_files = _layout(config)

    def contents() -> Iterator[tuple[str, bytes]]:
        for shard, prefix in shards.items():
            part = {n.removeprefix(prefix): t for n, t in weights.tensors.items() if n.startswith(prefix)}
            yield shard, safetensors.numpy.save(part)
        for code, name in tokenizer_files.items():
            yield name, tokenizers[code].to_str().encode()

    write_folder(folder, contents(), lambda files: Manifest(FORMAT_VERSION, card, config, files))


def write_folder(
    folder: Path, contents: Iterable[tuple[str, bytes]], manifest: Callable[[dict[str, str]], object]
) -> None:
    """A new model folder, which appears whole or not at all. `manifest` is given the files' checksums."""
    check_new_folder(folder)
    with explained(f"save the model to {folder}"), staged_folder(folder) as staging:
        files = {name: _write(staging / name, content) for name, content in contents}
        _write(staging / MANIFEST, indented_json(manifest(files)).encode())


@contextmanager
def staged_folder(folder: Path) -> Iterator[Path]:
    """An empty folder to fill, renamed to `folder` if the block ends well."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with staged(folder) as staging:
        staging.mkdir()
        yield staging
        if folder.is_dir():
            folder.rmdir()  # Windows does not rename onto a folder, even an empty one.


def _write(path: Path, content: bytes) -> str:
    path.parent.mkdir(exist_ok=True)
    write_durably(path, content)
    return hashlib.sha256(content).hexdigest()
