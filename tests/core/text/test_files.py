import io
import os

import pytest

from balm_core import BalmError
from balm_core.limits import LONGEST_TEXT
from balm_core.text.files import BLOCK, EncodingError, read_lines, read_text, write_text


def lines(content, encoding="utf-8"):
    return [line for block in read_lines(io.BytesIO(content), "the file", encoding) for line in block]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_files_as_editors_save_them_read_alike(encoding, ending):
    assert lines(f"Tür{ending}{ending} Bär".encode(encoding)) == ["Tür", "", " Bär"]


def test_only_a_line_feed_ends_a_line():
    assert lines("a\rb\u2028c\x85d\n".encode()) == ["a\rb\u2028c\x85d"]


def test_a_character_may_straddle_two_blocks():
    line = "x" * (BLOCK - 1) + "ä"
    assert lines(f"{line}\nb".encode()) == [line, "b"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_another_encoding_is_never_guessed_but_can_be_named(encoding):
    with pytest.raises(EncodingError, match="not plain text in the utf-8 encoding"):
        lines("Die Tür\n".encode(encoding))
    assert lines("Die Tür\n".encode(encoding), encoding) == ["Die Tür"]


@pytest.mark.parametrize("name", ["klingon", "hex"])
def test_an_unknown_encoding_is_named(name):
    with pytest.raises(BalmError, match=name):
        lines(b"Ja\n", name)


def test_too_much_is_refused(tmp_path):
    content = b"Ja\n" + b"x" * (LONGEST_TEXT + 1)
    with pytest.raises(BalmError, match="Line 2 of the file has more than 2,000,000"):
        lines(content)
    (tmp_path / "long.txt").write_bytes(content)
    with pytest.raises(BalmError, match="has more than 2,000,000"):
        read_text(tmp_path / "long.txt")


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "out.txt"
    write_text(path, "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(BalmError, match="No space left"):
        write_text(path, "new")
    assert [own.read_text() for own in tmp_path.iterdir()] == ["old"]
