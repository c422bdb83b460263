"""Thoughts that are computed once for all trials, because BERT-base costs more than what learns from it."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray

from balm_core.engines.base import Floats, Ids, Stage
from balm_core.engines.torch_engine import TorchEngine
from balm_core.network.balm import Language
from trainers.loop.student import Student
from trainers.sealed import read_sealed, write_sealed

Table = dict[bytes, bytes]  # a sentence's ids, and its thought in float16


def fingerprint(language: Language) -> str:
    """Of the weights that make a thought."""
    digest = hashlib.sha256()
    for weight in (*language.encoder.parameters(), *language.pooling.parameters()):
        digest.update(weight.detach().cpu().numpy().data)
    return digest.hexdigest()[:16]


def as_array(thoughts: Iterable[bytes]) -> Floats:
    return np.stack([np.frombuffer(own, np.float16) for own in thoughts]).astype(np.float32)


class Archive:
    """A table for each frozen encoder, kept in a folder under the hash of its weights."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tables: dict[Path, Table] = {}
        self._saved: dict[Path, int] = {}

    def table(self, language: Language) -> Table:
        path = self._folder / f"{fingerprint(language)}.thoughts"
        if path not in self._tables:
            self._tables[path] = (
                msgspec.msgpack.decode(read_sealed(path), type=Table) if path.exists() else {}
            )
            self._saved[path] = len(self._tables[path])
        return self._tables[path]

    def save(self) -> None:
        for path, table in self._tables.items():
            if len(table) > self._saved[path]:
                write_sealed(path, msgspec.msgpack.encode(table))
                self._saved[path] = len(table)


class StudentEngine(TorchEngine):
    """The network in the precision of training. It encodes only what its tables lack."""

    def __init__(self, student: Student, tables: dict[str, Table]) -> None:
        super().__init__(student.network, str(student.device))
        self._student, self._tables = student, tables
        self.batch_sentences, self.batch_pieces = 4 * self.batch_sentences, 4 * self.batch_pieces

    def run(self, stage: Stage, language: str, inputs: list[Any]) -> list[Any]:
        with self._student.autocast():
            return super().run(stage, language, inputs)

    def fetch(self, tensor: Any) -> NDArray[Any]:
        return super().fetch(tensor.float() if tensor.dtype == torch.bfloat16 else tensor)

    def encode(self, language: str, ids: Ids, real: NDArray[np.bool_]) -> Floats:
        if language not in self._tables:
            return super().encode(language, ids, real)
        table, keys = self._tables[language], [row[own].tobytes() for row, own in zip(ids, real, strict=True)]
        if new := [number for number, key in enumerate(keys) if key not in table]:
            thoughts = super().encode(language, ids[new], real[new]).astype(np.float16)
            table |= {keys[number]: own.tobytes() for number, own in zip(new, thoughts, strict=True)}
        return as_array(table[key] for key in keys)
