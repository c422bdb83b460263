"""Reading and writing plain text files."""

import codecs
import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import webencodings

from balm_core.errors import BalmError, first_line
from balm_core.limits import check_length

BLOCK = 1 << 17  # bytes


class EncodingError(BalmError):
    """The bytes are not text in the encoding that was asked for."""

    def with_advice(self) -> "EncodingError":
        return EncodingError(f"{str(self).rstrip('.')}; name the right one with --encoding, such as cp1252.")


def open_file(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise BalmError(f"Cannot read {path}: {first_line(error)}.") from error


def read_text(path: Path, encoding: str = "utf-8") -> str:
    """A whole file, refused as soon as it is past the limit."""
    text = ""
    with open_file(path) as file:
        for block in decoded(file, str(path), encoding):
            text += block
            check_length(len(text), str(path))
    return text


def read_lines(stream: io.BufferedIOBase, name: str, encoding: str = "utf-8") -> Iterator[list[str]]:
    """Lines without their endings, as many at a time as have arrived. Only a line feed ends a line."""
    rest, count = "", 0
    for block in decoded(stream, name, encoding):
        *lines, rest = (rest + block).split("\n")
        check_length(len(lines[0] if lines else rest), f"Line {count + 1} of {name}")
        count += len(lines)
        if lines:
            yield [line.removesuffix("\r") for line in lines]
    if rest:
        yield [rest.removesuffix("\r")]


def decoded(stream: io.BufferedIOBase, name: str, encoding: str) -> Iterator[str]:
    """A stream's text, a block at a time."""
    try:
        "".encode(encoding)
    except LookupError:
        raise BalmError(f"There is no text encoding called '{encoding}'.") from None
    chosen = webencodings.Encoding(encoding, codecs.lookup(encoding))
    try:
        # A byte-order mark, where there is one, overrules the encoding and is dropped.
        blocks, _ = webencodings.iter_decode(iter(lambda: stream.read1(BLOCK), b""), chosen, errors="strict")
        for block in blocks:
            if "\0" in block:
                raise EncodingError(f"{name} is not plain text in the {encoding} encoding.")
            yield block
    except UnicodeError as error:
        raise EncodingError(f"{name} is not plain text in the {encoding} encoding.") from error
    except OSError as error:
        raise BalmError(f"Cannot read {name}: {first_line(error)}.") from error


def write_text(path: Path, text: str) -> None:
    """Save as UTF-8, with this system's line ends."""
    write_bytes(path, text.replace("\n", os.linesep).encode())


def write_bytes(path: Path, content: bytes) -> None:
    """If saving fails, the file is left as it was."""
    try:
        path = path.resolve()
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
            staged = Path(scratch) / path.name
            with staged.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, staged)
            staged.replace(path)
    except OSError as error:
        raise BalmError(f"Cannot save {path}: {first_line(error)}.") from error
