"""Files that appear whole or not at all, and end in the SHA-256 of what comes before it."""

import hashlib
from pathlib import Path

from balm_core.errors import BalmError, explained
from balm_core.text.files import write_durably

SEAL = hashlib.sha256().digest_size


def write_sealed(path: Path, content: bytes) -> None:
    partial = path.with_name(".partial")  # One name, so that what a killed process left is written over.
    with explained(f"save {path}"):
        try:
            write_durably(partial, content, hashlib.sha256(content).digest())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def read_sealed(path: Path) -> bytes:
    with explained(f"read {path}"), path.open("rb") as file:
        content = file.read(max(0, path.stat().st_size - SEAL))
        if hashlib.sha256(content).digest() != file.read():
            raise BalmError(f"{path} is damaged: it does not match its checksum.")
    return content
