"""`manifest.json`: what a model folder holds and where the model came from."""

import hashlib
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from balm_core.config import ModelConfig
from balm_core.errors import BalmError, first_line

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
HYBRID = "hybrid"  # the `kind` of the folders that `balm_core.hybrid` reads
Training = Literal["untrained", "separate", "joint", "hybrid"]


class TrainingData(Struct, frozen=True):
    name: str
    credit: str
    terms: str


class Card(Struct, frozen=True):
    """What a person wants to know about a model."""

    name: str
    description: str = ""
    training: Training = "untrained"
    parent: str | None = None
    data: tuple[TrainingData, ...] = ()
    scores: dict[str, float] = {}
    calibration: dict[str, Any] = {}


class Manifest(Struct, frozen=True):
    format_version: int
    card: Card
    config: ModelConfig
    files: dict[str, str]  # path inside the folder -> SHA-256

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.files)


def fingerprint(files: dict[str, str]) -> str:
    """A hash of the weights and tokenizers: the key for anything derived from them."""
    return hashlib.sha256(msgspec.json.encode(files, order="sorted")).hexdigest()


class _Header(Struct):
    format_version: int
    kind: str = ""


def damaged(folder: Path, cause: str) -> BalmError:
    return BalmError(f"The model in {folder} is damaged: {cause}.")


def without_thoughts(folder: Path) -> BalmError:
    return BalmError(
        f"The model in {folder} is a hybrid, which has no single thought: it translates, "
        "but cannot be debugged, mapped or used as a BALM model."
    )


def is_hybrid(folder: Path) -> bool:
    """False for anything else, even what cannot be read."""
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Header).kind == HYBRID
    except (OSError, ValueError, msgspec.DecodeError):
        return False


def read_manifest(folder: Path) -> Manifest:
    if is_hybrid(folder):
        raise without_thoughts(folder)
    return read_versioned(folder, Manifest, FORMAT_VERSION)


def read_versioned[Parsed](folder: Path, kind: type[Parsed], newest: int) -> Parsed:
    try:
        content = (folder / MANIFEST).read_bytes()
        # The version is read alone first: a later format may change every other field.
        version = msgspec.json.decode(content, type=_Header).format_version
        if version > newest:
            raise BalmError(
                f"The model in {folder} has format version {version} and this BALM reads up to "
                f"version {newest}, so please update BALM."
            )
        return msgspec.json.decode(content, type=kind)
    except (FileNotFoundError, NotADirectoryError):
        raise BalmError(f"There is no model in {folder}: a model is a folder with a {MANIFEST}.") from None
    except OSError as error:
        raise BalmError(f"Cannot read {folder / MANIFEST}: {first_line(error)}.") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise damaged(folder, f"{MANIFEST} is not valid ({first_line(error)})") from error
