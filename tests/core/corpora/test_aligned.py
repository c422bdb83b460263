import zipfile

import pytest

from balm_core import BalmError
from balm_core.corpora.reader import read_pairs, read_texts
from tests.core.corpora.samples import ENGLISH, GERMAN, PAIRS, pairs, read, rows, skipped


@pytest.mark.parametrize("stray", ["\r", "\u2028", "\x85"])
def test_only_a_line_feed_ends_a_line(write, stray):
    corpus = read(write("a.de", f"Guten{stray}Morgen.\nDanke.\n"), write("a.en", "Good morning.\nThanks.\n"))
    assert pairs(corpus) == [(f"Guten{stray}Morgen.", "Good morning."), ("Danke.", "Thanks.")]


def test_an_empty_side_skips_its_pair_and_no_other(write):
    corpus = read(write("a.de", "Ja.\n\nNein.\nDanke.\n"), write("a.en", "Yes.\nMaybe.\nNo.\n\n"))
    assert pairs(corpus) == [("Ja.", "Yes."), ("Nein.", "No.")]
    assert (list(corpus.lines), skipped(corpus)) == ([1, 3], {"empty": (2, 4)})


def test_unequal_files_are_refused_with_both_counts(write):
    with pytest.raises(BalmError, match=r"a.de has 5 and .*a.en has 2\."):
        read(write("a.de", rows("{de}")), write("a.en", "The oven is cold.\nThe cat is sleeping.\n"))


def test_blank_lines_past_the_end_mean_nothing(write):
    assert pairs(read(write("a.de", rows("{de}") + "\n\n"), write("a.en", rows("{en}").rstrip()))) == PAIRS


@pytest.mark.parametrize(
    "names",
    [
        ("train.de", "train.en"),
        ("TRAIN.DE", "TRAIN.EN"),
        ("train.de.gz", "train.en"),
        ("x.de-en.de", "x.de-en.en"),
        ("train_deu.txt", "train_eng.txt"),
        ("German.txt", "English.txt"),
    ],
)
def test_either_file_finds_the_other(write, names):
    german, english = write(names[0], rows("{de}")), write(names[1], rows("{en}"))
    write("train.fr", rows("{fr}"))
    for given in ([german, english], [english, german], [german], [english]):
        assert pairs(read(*given)) == PAIRS


def test_a_prefix_a_folder_and_an_archive_find_both_files(write, tmp_path):
    with zipfile.ZipFile(tmp_path / "de-en.txt.zip", "w") as archive:
        for language in ("de", "en"):
            archive.write(write(f"data/train.{language}.gz", rows(f"{{{language}}}")), f"t.{language}.gz")
    for name in ("data/train", "data", "de-en.txt.zip"):
        assert pairs(read(str(tmp_path / name))) == PAIRS


def test_unlabelled_files_are_told_by_their_text(write):
    corpus = read(write("one.txt", rows("{en}")), write("two.txt", rows("{de}")))
    assert pairs(corpus) == PAIRS
    assert corpus.layout == "Aligned files: two.txt is German and one.txt is English, going by the text."


def test_names_that_contradict_the_text_are_refused_until_the_user_decides(write):
    names = write("a.de", rows("{en}")), write("a.en", rows("{de}"))
    with pytest.raises(BalmError, match=r"a.de should be German but reads as English.*--columns"):
        read(*names)
    assert pairs(read(*names, columns="2,1")) == PAIRS


def test_several_corpora_may_be_listed_as_a_shell_expands_them(write):
    names = [write(f"{stem}.{code}", rows(f"{{{code}}}")) for code in ("de", "en") for stem in "ab"]
    corpora = read_pairs([*names, write("c.tsv", rows("{de}\t{en}"))], ("de", "en"))
    assert [corpus.name for corpus in corpora] == ["a.de + a.en", "b.de + b.en", "c.tsv"]


def test_a_missing_half_is_named(write, tmp_path):
    german = write("a.de", "Ja, gern.\nNein, danke.\nWir kaufen Brot, Milch und Eier.\n")
    with pytest.raises(BalmError, match="one text a line, not pairs"):
        read(german)
    with pytest.raises(BalmError, match=r"no file or corpus called .*b\.en"):
        read(german, str(tmp_path / "b.en"))
    with pytest.raises(BalmError, match="no file for 'en'"):
        read(str(tmp_path / "a"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", rows("{de}")),
        ("a.tsv", rows("{en}\t{de}")),
        ("a.txt", rows("{n}\t{de}")),
        ("a.csv", "text\n" + rows("{de}")),
        ("a.csv", "Deutsch\n" + rows("{de}")),
        ("a.csv", "id,sentence\n" + rows("{n},{de}")),
        ("a.csv", "en;de\n" + rows("{en};{de}")),
        ("a.jsonl", rows('{{"text": "{de}", "url": "https://example.org/{n}"}}')),
    ],
)
def test_monolingual_text_is_read_from_any_layout(write, name, content):
    [corpus] = read_texts([write(name, content)], "de")
    assert corpus.sides == (GERMAN,)


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_commas_in_monolingual_text_are_text(write, name):
    texts = [
        "Ja, gern.",
        "Er kommt, wenn er kann.",
        "Nein, danke, ich bin satt.",
        "Nimm 2,5 Liter, bitte.",
        "Es regnet.",
    ]
    assert read_texts([write(name, "\n".join(texts))], "de")[0].sides == (texts,)


def test_one_side_of_aligned_files_is_monolingual_text(write, tmp_path):
    names = [write("a.de", rows("{de}")), write("a.en", rows("{en}"))]
    for given in ([str(tmp_path / "a")], names, names[::-1], names[:1]):
        assert [corpus.sides for corpus in read_texts(given, "en")] == [(ENGLISH,)]


def test_monolingual_text_in_another_language_is_refused(write):
    with pytest.raises(BalmError, match="should be German but reads as English"):
        read_texts([write("a.txt", rows("{en}"))], "de")
