"""A corpus's files: opened whether gzipped or not, and found by the language in their names."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import cast

from balm_core.corpora.labels import languages_in, named_language
from balm_core.errors import BalmError, first_line
from balm_core.limits import LARGEST_CORPUS, LARGEST_WORKBOOK
from balm_core.text.files import EncodingError, read_lines

File = Path | zipfile.Path


@contextmanager
def reporting(file: File) -> Iterator[None]:
    try:
        yield
    except EncodingError as error:
        raise error.with_advice() from error
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError) as error:
        raise BalmError(f"Cannot read {file}: {first_line(error)}.") from error


def missing(name: str | Path) -> BalmError:
    return BalmError(f"There is no file or corpus called '{name}'.")


@contextmanager
def opened(file: File, largest: int = LARGEST_CORPUS) -> Iterator[io.BufferedIOBase]:
    with reporting(file), file.open("rb") as stream:
        size = file.stat().st_size if isinstance(file, Path) else file.root.getinfo(file.at).file_size
        _check_size(file, size, largest)
        is_packed = file.name.lower().endswith(".gz")
        yield gzip.GzipFile(fileobj=stream) if is_packed else cast(io.BufferedIOBase, stream)


def read_whole(file: File) -> io.BytesIO:
    """For a format that cannot be read bit by bit. A gzipped file is unpacked no further than the limit."""
    with opened(file, LARGEST_WORKBOOK) as stream:
        content = stream.read(LARGEST_WORKBOOK + 1)
    _check_size(file, len(content), LARGEST_WORKBOOK)
    return io.BytesIO(content)


def _check_size(file: File, size: int, largest: int) -> None:
    if size > largest:
        raise BalmError(f"{file} is larger than {largest // 10**6:,} MB, which is the limit.")


def lines_of(file: File, encoding: str) -> Generator[str, None, None]:
    with opened(file) as stream:
        blocks = read_lines(stream, str(file), encoding)
        first = next(blocks, []) + next(blocks, [])
        if len(first) == 1 and first[0].count("\r") > 1:
            raise BalmError(f"{file} ends its lines with carriage returns alone; save it with line feeds.")
        yield from first
        for block in blocks:
            yield from block


def _unpacked_name(file: File) -> PurePath:
    return PurePath(file.name.lower().removesuffix(".gz"))


def suffix(file: File) -> str:
    return _unpacked_name(file).suffix


def file_language(file: File, languages: tuple[str, ...]) -> str | None:
    """The language of `train.de`, `Tatoeba.de-en.en.gz` or `german.txt`, but none of `de-en.txt`."""
    name = PurePath(str(_unpacked_name(file)).removesuffix(".txt"))
    if ending := re.fullmatch(r"\.([a-z]{2,3})(?:[-_]([a-z]{2}))?", name.suffix):
        language = named_language(ending[1], languages)
        is_pair = ending[2] in languages and ending[2] != language
        if not is_pair and language and (language in languages or len(ending[1]) == 2):
            return language
    mentioned = set(languages_in(str(name), languages))
    return mentioned.pop() if len(mentioned) == 1 else None


def siblings(path: Path, languages: tuple[str, ...]) -> list[Path]:
    """The files whose names differ from `path`, a file or a prefix such as `train`, only in the language."""
    known = (*languages, file_language(path, languages) or languages[0])

    def stem(file: File) -> list[str]:
        parts = re.findall(r"[^\W_]+", str(_unpacked_name(file)).removesuffix(".txt"))
        return ["*" if languages_in(part, known) else part for part in parts]

    with reporting(path):
        beside = sorted(path.parent.iterdir()) if path.parent.is_dir() else []
    wanted = stem(path) if path.exists() else [*stem(path), "*"]
    return [file for file in beside if stem(file) == wanted and file.is_file()]


def members(path: Path) -> list[File]:
    """What a folder or a zip archive holds."""
    with reporting(path):
        folder: File = path if path.is_dir() else zipfile.Path(path)
        return [file for file in folder.iterdir() if file.is_file()]


def one_for_each(files: Sequence[File], languages: tuple[str, ...], name: str) -> list[File]:
    chosen = []
    for language in languages:
        found = [file for file in files if file_language(file, languages) == language]
        if len({_unpacked_name(file) for file in found}) != 1:
            cause = "several files" if found else "no file"
            raise BalmError(f"{name} has {cause} for '{language}'; name the corpus's own files, unpacked.")
        chosen.append(found[0])
    return chosen
