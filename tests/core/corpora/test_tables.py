import openpyxl
import pytest

from balm_core import BalmError
from balm_core.corpora import gather
from balm_core.corpora.reader import read_pairs
from balm_core.text.files import EncodingError
from tests.core.corpora.samples import CZECH, ENGLISH, PAIRS, pairs, read, rows, skipped

CREDIT = "CC-BY 2.0 (France) Attribution: tatoeba.org #28772{n} (CM) & #85978{n} (Someone)"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", rows("{de}\t{en}")),
        ("a.TSV.gz", rows(" {en} \t{de}\t\r")),
        ("deu.txt", rows("{en}\t{de}\t" + CREDIT)),
        ("a.txt", rows("{de} ||| {en}")),
        ("a.txt", rows("{de};{en}")),
        ("a.txt", rows("{de},{en}")),
        ("a.csv", rows("{de}|{en}")),
        ("a.tsv", rows('"{de}"\t"{en}"')),
        ("a.tsv", "My sentences\n\n" + rows("{de}\t{en}\n")),
        ("a.tsv", rows("menu.item_{n}\t{en}\t{de}\tchecked")),
        ("a.tsv", rows("{fr}\t{en}\t{cs}\t{de}")),
        ("a.csv", "sep=;\n" + rows("{n};{de};{en}")),
        (
            "a.csv",
            "Sentences, 2024\nFrom the German, by us\n,\nID,ENGLISH,Deutsch\n" + rows("{n},{en},{de}\n,,"),
        ),
        ("a.csv", "Text (en-GB), Text (de-AT)\n" + rows('"{en}", "{de}"')),
        ("a.csv", "eng;fra;deu;en_notes\n" + rows("{en};{fr};{de};{en} Really.")),
        ("a.csv", "source,target,comment\n" + rows("{en},{de},This is the note on line {n}")),
        ("a.csv", "Nr.,Vorderseite,Rückseite\n" + rows("{n},{de},{en}")),
        ("a.csv", "Deutsch,Übersetzung\n" + rows("{de},{en}")),
        ("a.csv", "Original,English\n" + rows("{de},{en}")),
        ("a.jsonl", rows('{{"id": {n}, "translation": {{"en": "{en}", "de": "{de}"}}}}\n')),
        ("a.json.gz", rows('{{"German": "{de}", "English": "{en}"}}')),
        ("a.jsonl", rows('{{"src": "{en}", "tgt": "{de}", "lang": "en"}}')),
        ("a.jsonl", rows('["{de}", "{en}"]')),
        ("a.json", "[\n" + rows('{{"de": "{de}", "en": "{en}"}},').rstrip(",\n") + "]"),
        ("a.tsv", rows("{de}\t{en}").replace("ä", "a\u0308")),
        (
            "a.jsonl",
            rows('{{"translation": {{"de": "{de}", "en": "{en}"}}, "source": "de", "was": "It is."}}'),
        ),
    ],
)
def test_files_as_users_save_them_read_alike(write, name, content):
    assert pairs(read(write(name, content))) == PAIRS


def test_a_quote_in_tsv_is_text(write):
    corpus = read(write("a.tsv", '"Komm her, rief sie.\tCome here, she called.\nEs ist spät.\tIt is late.\n'))
    assert pairs(corpus) == [
        ('"Komm her, rief sie.', "Come here, she called."),
        ("Es ist spät.", "It is late."),
    ]
    assert pairs(read(write("a.tsv", rows("{de}\t{en}") + '"Danke."\t"Thanks."')))[5] == (
        '"Danke."',
        '"Thanks."',
    )


@pytest.mark.parametrize("mark", "\t;,")
def test_a_spreadsheets_quoting_is_undone(write, mark):
    content = '"Er rief ""Halt""."|"He called ""stop""."\n"Erst dies,\ndann das."|First this.\nJa.|Yes.\n'
    corpus = read(write("a.csv", content.replace("|", mark)))
    assert corpus.sides[0] == ['Er rief "Halt".', "Erst dies,\ndann das.", "Ja."]
    assert list(corpus.lines) == [1, 2, 4]


def test_csv_as_german_excel_saves_it(write):
    corpus = read(write("a.csv", '\ufeffde;en\r\n"Ja; gern.";"Yes; gladly."\r\n'))
    assert (pairs(corpus), corpus.skipped) == ([("Ja; gern.", "Yes; gladly.")], ())
    assert corpus.layout == (
        "Semicolon-separated text with a header on line 1: column 1 ('de') is German and "
        "column 2 ('en') is English, going by the labels."
    )


def test_every_line_that_is_left_out_is_reported(write):
    content = "Title\nde,en\n" + rows("{de},{en}") + "de,en\nJa, gern.,Gladly.\nNein.,\n"
    corpus = read(write("a.csv", content))
    assert pairs(corpus) == PAIRS
    assert skipped(corpus) == {"heading": (1, 8), "ragged": (9,), "empty": (10,)}


@pytest.mark.parametrize(
    "given",
    [
        [("Hallo", "Hello")],
        [("Ja.", "Yes.")],
        [("Hotel", "hotel")],
        [("Deutsch", "German"), ("Quelle", "Source")],
        [("Text", "Text"), ("Datei", "File"), ("Öffnen", "Open"), ("OK", "OK"), ("Abbrechen", "Cancel")],
        [("Es", "It"), ("Ich spreche Deutsch", "I speak English")],
        [(f"Satz {n}", f"Sentence {n}") for n in range(30)],
    ],
)
def test_a_few_short_pairs_are_simply_accepted(write, given):
    assert pairs(read(write("a.tsv", "".join(f"{de}\t{en}\n" for de, en in given)))) == given


def test_software_messages_show_their_direction(write):
    content = "Save as…\tSpeichern unter …\nCancel\tAbbrechen\n%d files\t%d Dateien\nOK\tOK\n_Help\t_Hilfe\n"
    assert read(write("a.tsv", content)).sides[1] == ["Save as…", "Cancel", "%d files", "OK", "_Help"]


@pytest.mark.parametrize("header", ["", "English\tČeština\n", "eng\tces\n"])
def test_any_language_works_like_german(write, header):
    assert read(write("a.tsv", header + rows("{en}\t{cs}")), languages=("cs", "en")).sides == (CZECH, ENGLISH)


def test_a_language_that_the_identifier_lacks_is_the_other_column(write):
    corpus = read(write("a.tsv", rows("{en}\t{cs}")), languages=("qq", "en"))
    assert corpus.sides == (CZECH, ENGLISH)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "de\ten\n" + rows("{en}\t{de}"),
            r"column 1 \('de'\) should be German but reads as English.*--columns",
        ),
        (rows("{fr}\t{en}"), "column 1 should be German but reads as French.*--columns"),
        (rows("{en}\t{en}"), "should be German but reads as English.*--columns"),
        ("fr\ten\n" + rows("{fr}\t{en}"), "is labelled French and English"),
        (rows("{de}\t{en}\tOh, {en}"), "which of columns 1, 2, 3 is German.*--columns"),
        ("de\ten-GB\ten-US\n" + rows("{de}\t{en}\t{en}"), "several English columns.*--columns"),
        (rows("{de}\t{en}") * 2 + rows("{en}\t{de}"), r"mixes both directions \(line 11"),
        (rows("{de}"), "only one column of text"),
        ("de\ten\n", "has no line with German and English text"),
        ("\n\n", "has no text"),
        (rows("{de}\t{en}").replace("\n", "\r"), "carriage returns alone"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused_with_its_cause(write, content, message):
    with pytest.raises(BalmError, match=message):
        read(write("a.tsv", content))


@pytest.mark.parametrize("columns", ["3,1", " new , OLD", "New,1"])
def test_the_user_may_choose_columns_by_number_or_name(write, columns):
    content = "Old\tDraft\tNew\n" + rows("{en}\tOh, {en}\t{de}")
    assert pairs(read(write("a.tsv", content), columns=columns))[-5:] == PAIRS


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("1", "one column for each"),
        ("1,1", "one column for each"),
        ("0,1", "no column '0'"),
        ("1,x", "no column 'x'"),
    ],
)
def test_a_wrong_choice_of_columns_is_named(write, columns, message):
    with pytest.raises(BalmError, match=message):
        read(write("a.tsv", rows("{de}\t{en}")), columns=columns)


def test_an_encoding_is_never_guessed(write):
    assert pairs(read(write("a.tsv.gz", rows("{de}\t{en}"), "utf-16"))) == PAIRS
    windows = write("a.csv", rows("{de};{en}"), "cp1252")
    with pytest.raises(EncodingError, match="utf-8 encoding; name the right one with --encoding, such"):
        read(windows)
    assert pairs(read(windows, encoding="cp1252")) == PAIRS


def test_every_sheet_with_pairs_is_read_and_the_rest_are_named(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Author", "Somebody"])
    first, second = book.create_sheet("First"), book.create_sheet("Second")
    book.create_sheet("Unused")
    for row in [[], [None, "My sentences"], [None, "No", "English", "German"], [None, 1, 12, 12]]:
        first.append(row)
    for german, english in PAIRS:
        first.append([None, 2, english, german])
        second.append([german, english])
    book.save(tmp_path / "a.xlsx")
    corpora = read_pairs([str(tmp_path / "a.xlsx")], ("de", "en"))
    assert [pairs(corpus) for corpus in corpora] == [[("12", "12"), *PAIRS], PAIRS]
    assert list(corpora[0].lines) == [4, 5, 6, 7, 8, 9]
    assert corpora[0].layout.endswith("not found there: a.xlsx, sheet Sheet.")


def tmx(*units, encoding="UTF-8"):
    variant = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'.format
    body = "".join(f"<tu>{''.join(variant(*item) for item in unit.items())}</tu>\n" for unit in units)
    return f'<?xml version="1.0" encoding="{encoding}"?>\n<tmx><body>\n{body}</body></tmx>'.encode(encoding)


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "windows-1252"])
def test_tmx_is_picked_by_language_code(write, encoding):
    content = tmx(
        {"EN-gb": "The door is open.", "fr": "La porte est ouverte.", "de-AT": "Die Tür ist offen."},
        {"fr": "Oui.", "en": "Yes."},
        {"de-DE": "Der Ofen ist kalt.", "en-US": "The oven is cold."},
        encoding=encoding,
    )
    corpus = read(write("a.tmx", content))
    assert (pairs(corpus), list(corpus.lines), skipped(corpus)) == (
        [PAIRS[4], PAIRS[0]],
        [3, 5],
        {"empty": (4,)},
    )


def test_tmx_keeps_text_and_drops_codes(write):
    text = 'Drücke <bpt i="1">&lt;b&gt;</bpt>Start<ept i="1">&lt;/b&gt;</ept> und <hi>warte</hi>.'
    corpus = read(write("a.tmx.gz", tmx({"de": text, "en": "Press <ph>{1}</ph> Start and wait."})))
    assert pairs(corpus) == [("Drücke Start und warte.", "Press Start and wait.")]


def test_a_language_may_first_appear_far_down(write):
    content = rows('{{"cs": "{cs}", "en": "{en}"}}') * 30 + rows('{{"de": "{de}", "en": "{en}"}}')
    assert pairs(read(write("a.jsonl", content))) == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'de,en\nJa.,Yes.\n"Nein.,No.\nDanke.,Thanks.\n', "Line 3 .* quote"),
        ("a.jsonl", '{"de": "Ja.", "en": "Yes."}\n{"de": \n', "Line 2 .* JSON"),
        ("a.tmx", "<tmx>\n<body>", "not valid XML.*line 2"),
        ("a.xlsx", "de,en", "not a spreadsheet"),
        ("a.parquet", "PAR1", "is a .parquet file"),
        ("a.json", '[{"de": "Ja."', "not a JSON array"),
        ("a.zip", "de,en", "Cannot read"),
        ("a.tsv", b"\x00\x01\x02", "not plain text"),
    ],
)
def test_a_damaged_file_is_named(write, name, content, message):
    with pytest.raises(BalmError, match=message):
        read(write(name, content))


def test_a_gzipped_file_that_is_cut_short_is_refused(write, tmp_path):
    name = write("a.tsv.gz", rows("{de}\t{en}"))
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-12])
    with pytest.raises(BalmError, match=r"Cannot read .*a\.tsv\.gz"):
        read(name)


@pytest.mark.parametrize("limit", ["MOST_LINES", "LARGEST_CORPUS"])
def test_a_corpus_past_a_limit_is_refused(write, monkeypatch, limit):
    monkeypatch.setattr(gather, limit, 4)
    with pytest.raises(BalmError, match=r"more than 4 .* limit"):
        read(write("a.tsv", rows("{de}\t{en}")))


def test_the_header_tells_the_separator_though_most_texts_hold_another(write):
    corpus = read(write("a.csv", "de,en\nJa; gern.,Yes; gladly.\nNein; nie.,No; never.\n"))
    assert pairs(corpus) == [("Ja; gern.", "Yes; gladly."), ("Nein; nie.", "No; never.")]


LONG = {
    "a.tsv": "de\ten\nJa.\t{}\n",
    "a.csv": 'de,en\nJa.,"{}"\n',
    "a.jsonl": '{{"de": "Ja.", "en": "{}"}}\n',
    "a.json": '[{{"de": "Ja.", "en": "{}"}}]',
    "a.tmx": '<tu><tuv lang="de"><seg>Ja.</seg></tuv><tuv lang="en"><seg>{}</seg></tuv></tu>',
}


@pytest.mark.parametrize("name", LONG)
def test_every_format_takes_a_long_text_and_refuses_one_past_the_limit(write, name):
    text = "yes " * 40_000 + "yes"
    assert pairs(read(write(name, LONG[name].format(text)))) == [("Ja.", text)]
    with pytest.raises(BalmError, match=r"Line \d of .* more than 2,000,000 characters"):
        read(write(name, LONG[name].format("y" * 2_000_001)))


@pytest.mark.parametrize("name", ["a.json", "a.json.gz", "a.xlsx.gz"])
def test_a_file_that_is_read_whole_is_limited_by_its_unpacked_size(write, monkeypatch, name):
    monkeypatch.setattr("balm_core.corpora.files.LARGEST_WORKBOOK", 10**6)
    with pytest.raises(BalmError, match="larger than 1 MB"):
        read(write(name, "[{}" + " " * 10**6 + "]"))


@pytest.mark.parametrize("stop", [RuntimeError, OSError])
def test_progress_may_cancel(write, stop):
    def cancel(what, done, total):
        raise stop(what)

    with pytest.raises(stop, match=r"Reading a\.tsv"):
        read_pairs([write("a.tsv", rows("{de}\t{en}"))], ("de", "en"), progress=cancel)
