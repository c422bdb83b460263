"""Public corpora, which are not part of the repository."""

import gzip
import os
from pathlib import Path

import pytest

ROOT = Path(os.environ.get("BALM_SHARED", Path(__file__).parents[2] / "shared"))
SETS = {
    "Multi30k val": "multi30k/task1/val",
    "Multi30k test2016": "multi30k/task1/test_2016_flickr",
    "Multi30k test2017": "multi30k/task1/test_2017_flickr",
    "Tatoeba dev": "tatoeba/dev.de-en.tsv.gz",
    "Tatoeba test": "tatoeba/test.de-en.tsv.gz",
    "Europarl dev": "europarl/dev.de-en.tsv.gz",
    "NTREX": "ntrex/test.de-en.tsv.gz",
}
REPORTED = ("Multi30k test2016", "Multi30k test2017", "Tatoeba test", "Europarl dev", "NTREX")

needed = pytest.mark.skipif(
    not ROOT.is_dir(), reason="needs the corpora: set BALM_SHARED (docs/development.md)"
)


def _lines(name):
    return gzip.decompress((ROOT / "data" / name).read_bytes()).decode().split("\n")[:-1]


def read(name):
    """The German lines and the English lines of a set, by its name or its file."""
    path = SETS.get(name, name)
    if path.endswith(".gz"):
        return tuple(map(list, zip(*(line.split("\t") for line in _lines(path)), strict=True)))
    return _lines(f"{path}.de.gz"), _lines(f"{path}.en.gz")


def captions(split, language):
    return _lines(f"multi30k/task1/{split}.{language}.gz")


def monolingual(language):
    return _lines(f"multi30k/task2/train.3.{language}.gz")
