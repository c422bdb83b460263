"""Files that appear whole or not at all, and end in the SHA-256 of what comes before it."""

import hashlib
import os
from pathlib import Path

from balm_core.errors import BalmError
from trainers.runs import explained

SEAL = hashlib.sha256().digest_size


def write_sealed(path: Path, content: bytes) -> None:
    partial = path.with_name(".partial")  # One name, so that what a killed process left is written over.
    with explained(f"save {path}"):
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.write(hashlib.sha256(content).digest())
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def read_sealed(path: Path) -> bytes:
    with explained(f"read {path}"), path.open("rb") as file:
        content = file.read(max(0, path.stat().st_size - SEAL))
        if hashlib.sha256(content).digest() != file.read():
            raise BalmError(f"{path} is damaged: it does not match its checksum.")
    return content
