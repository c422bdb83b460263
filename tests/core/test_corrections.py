import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import filelock
import pytest

from balm_core import corrections
from balm_core.corpora.reader import read_pairs
from balm_core.corrections import Correction, CorrectionFile, tidy
from balm_core.errors import BalmError
from balm_core.results import differences

FROZEN = Path(__file__).parents[1] / "formats/corrections/1/de-en.jsonl"
PAIRS = [
    Correction("Der Hund schläft.", "The hound is asleep.", "The dog is sleeping."),
    Correction('Sie rief: "Kuchen!" 🎂', 'She shouted, "Cake!" 🎂', 'She called: "Cake!" 🎂'),
    Correction("=1+1 ist <b>zwei</b> & mehr.", "=1+1 is <b>two</b> & more."),
]
SNOW = Correction("Es schneit.", "Snow is falling.", "It's snowing.")


def saving(*pairs):
    return {pair.source: pair for pair in pairs}


@pytest.fixture
def file():
    file = CorrectionFile("de", "en")
    file.path.parent.mkdir(parents=True)
    shutil.copy(FROZEN, file.path)
    return file


def test_a_file_of_format_1_opens(file):
    assert file.read() == (saving(*PAIRS), "")


def test_reading_creates_nothing_and_a_pair_is_saved_in_the_documented_layout(home):
    file = CorrectionFile("de", "en")
    assert (file.read().pairs, home.exists()) == ({}, False)
    file.update(saving(SNOW))
    assert json.loads((home / "corrections/de-en.jsonl").read_bytes()) == {
        "format_version": 1,
        "translation": {"de": "Es schneit.", "en": "Snow is falling."},
        "was": "It's snowing.",
    }


def test_a_later_pair_replaces_the_earlier_in_its_place(file):
    later = Correction(PAIRS[0].source, "The dog sleeps.")
    file.update(saving(SNOW, later) | {PAIRS[1].source: None})
    assert list(CorrectionFile("de", "en").read().pairs.values()) == [later, PAIRS[2], SNOW]


def test_spellings_of_one_sentence_share_a_key():
    assert tidy(" Die Ba\u0308\xadren\n  mo\u0308gen\u2028Beeren. ") == "Die Bären mögen Beeren."


def test_writers_at_the_same_time_lose_nothing(file):
    def write(name):
        own = CorrectionFile("de", "en")
        for number in range(8):
            own.update(saving(Correction(f"{name} {number}", "x")))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write, "abc"))
    assert len(file.read().pairs) == 3 + 3 * 8


def test_damaged_lines_and_foreign_keys_are_kept(file):
    extra = '{"translation": {"de": "Ja.", "en": "Yes."}, "note": 1}\n[1]\n\n{"translation": {"de": "Ne'
    before = FROZEN.read_text(encoding="utf-8") + extra
    file.path.write_text(before, encoding="utf-8-sig")
    pairs, damage = file.update(saving(SNOW))
    assert damage.startswith(f"Line 5 of {file.path}, like 1 more, is damaged")
    assert pairs == saving(*PAIRS, Correction("Ja.", "Yes."), SNOW)
    assert file.path.read_text(encoding="utf-8").startswith(before + "\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b'{"format_version": 2, "translation": []}\n', "newer BALM"), ("Tür".encode("utf-16"), "not UTF-8")],
)
def test_a_file_that_is_not_understood_is_left_alone(file, content, cause):
    file.path.write_bytes(content)
    with pytest.raises(BalmError, match=cause):
        file.update(saving(SNOW))
    assert file.path.read_bytes() == content


def test_a_full_disk_or_a_held_lock_leaves_the_file_whole(file, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(corrections, "LOCK_PATIENCE", 0.01)
    with filelock.FileLock(file.path.with_suffix(".lock")), pytest.raises(BalmError, match="locked"):
        file.update(saving(SNOW))
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(BalmError, match="No space left"):
        file.update(saving(SNOW))
    assert (file.path.read_bytes(), file.read().pairs) == (FROZEN.read_bytes(), saving(*PAIRS))


@pytest.mark.parametrize("name", [None, "out.jsonl", "out.tmx"])
def test_the_file_and_its_exports_read_back_as_a_corpus(file, tmp_path, name):
    if name:
        file.export(PAIRS, tmp_path / name)
    (corpus,) = read_pairs([str(tmp_path / name if name else file.path)], ("de", "en"))
    assert corpus.sides == ([pair.source for pair in PAIRS], [pair.text for pair in PAIRS])


def test_the_store_imports_nothing_heavy():
    code = "import sys, balm_core.corrections; print({'numpy', 'torch', 'PySide6'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_differences_are_whole_words_and_add_up_to_the_text():
    assert list(differences("It's a big red dog, Tom.", "It's a cat, Tom!")) == [
        ("It's a", False),
        (" ", False),
        ("big red dog", True),
        (", Tom", False),
        (".", True),
    ]
