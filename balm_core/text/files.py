"""Reading and writing plain text files."""

import codecs
import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import webencodings

from balm_core.errors import BalmError, explained
from balm_core.limits import LONGEST_TEXT, check_length

BLOCK = 1 << 17  # bytes


class EncodingError(BalmError):
    """The bytes are not text in the encoding that was asked for."""

    def with_advice(self) -> "EncodingError":
        return EncodingError(f"{str(self).rstrip('.')}; name the right one with --encoding, such as cp1252.")


def open_file(path: Path) -> io.BufferedReader:
    with explained(f"read {path}"):
        return path.open("rb")


def read_text(path: Path, encoding: str = "utf-8", longest: int = LONGEST_TEXT) -> str:
    """A whole file, refused as soon as it is past the limit."""
    text = ""
    with open_file(path) as file:
        for block in decoded(file, str(path), encoding):
            text += block
            check_length(len(text), str(path), longest)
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
    """A stream's text, a block at a time. A byte-order mark overrules the encoding, and is dropped."""
    try:
        "".encode(encoding)
    except LookupError:
        raise BalmError(f"There is no text encoding called '{encoding}'.") from None
    chosen = webencodings.Encoding(encoding, codecs.lookup(encoding))
    try:
        with explained(f"read {name}"):
            chunks = iter(lambda: stream.read1(BLOCK), b"")
            for block in webencodings.iter_decode(chunks, chosen, errors="strict")[0]:
                if "\0" in block:
                    raise UnicodeError("it holds a null character")
                yield block
    except UnicodeError as error:
        raise EncodingError(f"{name} is not plain text in the {encoding} encoding.") from error


def write_text(path: Path, text: str) -> None:
    """Save as UTF-8, with this system's line ends."""
    write_bytes(path, text.replace("\n", os.linesep).encode())


def write_bytes(path: Path, content: bytes) -> None:
    """If saving fails, the file is left as it was."""
    with explained(f"save {path}"), staged(path.resolve()) as file:
        write_durably(file, content)
        if path.exists():
            shutil.copymode(path, file)


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A place for a new file or folder, which is renamed to `path` if the block ends well."""
    # The scratch folder is private to its owner; what is made inside it gets the usual permissions.
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
        yield (place := Path(scratch) / "new")
        place.replace(path)


def write_durably(path: Path, *blocks: bytes) -> None:
    """Returns once they are on the disk, so that a power cut after a renaming cannot leave it empty."""
    with path.open("wb") as file:
        file.writelines(blocks)
        file.flush()
        os.fsync(file.fileno())


def indented_json(value: object) -> str:
    """For a file that a person may open."""
    return msgspec.json.format(msgspec.json.encode(value)).decode() + "\n"


def legible(name: str) -> str:
    """A file's name need not be valid Unicode, and text that is saved or shown must be."""
    return name.encode(errors="replace").decode()
