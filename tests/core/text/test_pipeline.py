"""Inputs that break translators, through the real starter. "Right or flagged" allows either."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balm_core.results import Trouble
from balm_core.runner import Runner
from balm_core.text import pipeline
from tests.sentences import GERMAN


@pytest.fixture(scope="module")
def translate(starter):
    return lambda text, **options: starter.translate([text], **options)[0]


def kinds(result):
    return {flag.kind for flag in result.warnings}


def said(result):
    return " ".join(map(str, result.warnings))


def test_sentences_come_back_in_order(translate):
    result = translate("Der Ofen ist kalt. Die Katze schläft. Morgen regnet es. Wir kaufen Brot.")
    assert re.fullmatch(r"[^.]*cold\. [^.]*cat[^.]*\. [^.]*rain[^.]*\. [^.]*bread\.", result.text)
    assert not result.warnings


def test_layout_is_kept(translate):
    result = translate("Guten Morgen.\n\n\n  Es schneit.\r\nBis bald.\n")
    assert re.fullmatch(r"Good morning\.\n\n\n  It's snowing\.\r\n[^\n]+\n", result.text)


def test_wrapping_and_hyphenation_change_nothing(translate):
    whole = translate("Wir haben den Schlüssel gestern im Garten gefunden.").text
    assert translate("Wir haben den Schlüssel\ngestern im Garten\ngefunden.").text == whole
    assert translate("Wir haben den Schlüs-\nsel gestern im Garten ge-\nfunden.").text == whole


@pytest.mark.parametrize(
    "text", ["", "\t", "\u00a0", "…", "?!", "* * *", "§ 12", "=1+1", "🎂", "https://example.org/a"]
)
def test_what_has_no_words_is_returned_without_the_model(translate, monkeypatch, text):
    monkeypatch.setattr(Runner, "_thoughts", lambda *_: pytest.fail("the model was called"))
    result = translate(text)
    assert (result.text, result.warnings) == (text, [])


def test_emoji_stay_whole(translate):
    result = translate("Der Kuchen ist fertig. 🎂 Bring bitte Teller mit. 👩\u200d🍳")
    assert re.fullmatch("The cake [^.]+\\. 🎂 [^.]+plates?\\. 👩\u200d🍳", result.text)
    assert not result.warnings
    assert re.fullmatch(r".*great 🇩🇪👍🏽 and.*", translate("Das ist toll 🇩🇪👍🏽 und wir freuen uns.").text)


@pytest.mark.parametrize(
    "span",
    [
        "hilfe@example.org",
        "https://example.org/haus?seite=2",
        "https://example.org/wiki/Ba\u0308r_(Tier)",
        "www.example.org/a,b",
        "C:\\Daten\\neu",
        "~/bilder/hund.png",
        "bericht.pdf",
        "{anzahl}",
        "%(name)s",
        "max_wert",
        "A380",
        "192.168.100.200",
        "+49 30 1234567",
        "2027-01-02",
    ],
)
def test_a_protected_span_comes_out_byte_for_byte(translate, span):
    result = translate(f"Schreib an post@example.com oder öffne {span}.")
    assert result.text.count(span) == result.text.count("post@example.com") == 1
    assert "rite" in result.text


def test_many_protected_spans_all_come_out_once(translate):
    spans = [f"nummer{index}@example.org" for index in range(12)]
    text = translate(f"Schreib an {' und an '.join(spans)}.").text
    assert [text.count(span) for span in spans] == [1] * 12


def test_a_stand_in_is_not_confused_with_the_same_word_in_the_text(translate):
    assert re.fullmatch(r"Peter .* a@example\.org\.", translate("Peter schreibt an a@example.org.").text)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("Die Ba\u0308ren mo\u0308gen Beeren.", "Die Bären mögen Beeren."),
        ("Die Fahr\u00adrad\u00adwerk\u00adstatt öffnet früh.", "Die Fahrradwerkstatt öffnet früh."),
        ("\ufeffDer\u00a0Hund  schl\u200bäft.", "Der Hund schläft."),
        ("Das ist SEHR wichtig.", "Das ist sehr wichtig."),
    ],
)
def test_another_spelling_of_the_same_text_gives_the_same_result(translate, typed, clean):
    assert (translate(typed).text, translate(typed).warnings) == (
        translate(clean).text,
        translate(clean).warnings,
    )


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("BITTE DIE TÜR SCHLIESSEN", "(close|shut) the door"),
        ("wo ist der bahnhof", "where.* station"),
        ("Die Tuer ist offen", "door is open"),
        ("Gurke", "cucumber"),
        ("neulich", "recently|other day"),
        ("Nein, nein, nein!", "no, no, no"),
        ("Ich komme (vielleicht) morgen.", "maybe|perhaps|may|might"),
    ],
)
def test_odd_input_is_right_or_flagged(translate, text, right):
    result = translate(text)
    assert result.text
    assert re.search(right, result.text, re.IGNORECASE) or result.warnings
    assert "stuck" not in said(result)


def test_acronyms_keep_their_capitals(translate):
    assert re.search("EU.*NATO", translate("Die EU und die NATO tagen.").text)


def test_every_item_of_a_long_list_is_translated(translate):
    result = translate(", ".join(f"{count} Hunde" for count in range(101, 401)) + ".")
    assert re.findall(r"\d+", result.text) == [str(count) for count in range(101, 401)]
    assert result.text.count("dogs") == 300
    assert "300 parts" in said(result)


def test_a_long_sentence_is_translated_in_parts_to_its_end(translate):
    result = translate("Ein Hund läuft über die Wiese und " * 12 + "am Ende schläft eine kleine Katze.")
    assert "cat" in result.text[-30:]
    assert Trouble.LENGTH in kinds(result)


def test_numbers_are_carried_and_written_the_other_languages_way(translate):
    result = translate("Das Werk lieferte 3.400.775 Schrauben zu je 0,08 Euro.")
    assert re.search(r"3,400,775 .* 0\.08", result.text)
    assert "euro" in result.text.lower() or "Euro" in said(result)
    assert "1.250,50" in translate("It costs 1,250.50 dollars.", reverse=True).text


def test_names_are_right_or_flagged_by_name(translate):
    result = translate("Frau Sommerkorn fährt nach Unterquellbach.")
    for name in ("Sommerkorn", "Unterquellbach"):
        assert name in result.text or name in said(result)


def test_symbols_survive_and_unknown_ones_are_shown(translate):
    result = translate("Setze {anzahl} auf ≥ 5 ✓")
    assert all(span in result.text for span in ("{anzahl}", "≥ 5", "✓"))
    assert "✓" in said(result)
    assert "85 m²" in translate("Die Wohnung hat 85 m².").text


def test_other_languages_are_flagged(translate):
    assert Trouble.LANGUAGE in kinds(translate("The train is late."))
    assert Trouble.LANGUAGE in kinds(translate("Wir warten auf den Zug.", reverse=True))
    russian = translate("Поезд опаздывает.")
    assert (russian.text, kinds(russian)) == ("Поезд опаздывает.", {Trouble.UNKNOWN})


def test_markup_is_text(translate):
    assert re.findall("<.*?>", translate("<s> Preis <b>hoch</b> & fair").text) == ["<s>", "<b>", "</b>"]


def test_terminal_colours_stay_around_the_sentence(translate):
    assert translate("\x1b[1;32mGuten Morgen!\x1b[0m").text == "\x1b[1;32mGood morning!\x1b[0m"


def test_a_word_too_long_to_be_one_is_copied_and_flagged(translate):
    result = translate("x" * 5000)
    assert (result.text, kinds(result)) == ("x" * 5000, {Trouble.LENGTH})


BITS = [
    "Hund",
    "Er kommt",
    " ",
    " ",
    ", ",
    ",",
    ";",
    ". ",
    "\n",
    "„",
    "“",
    "(",
    ")",
    "<b>",
    "1.234",
    "7",
    "Ж",
    "*",
    ":",
]
KEPT = ["🎂", " a@example.org "]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.sampled_from(BITS + KEPT) | st.text(max_size=2), max_size=18).map("".join))
def test_any_text_translates_and_keeps_what_is_protected(translate, text):
    result = translate(text, beam=2, alternatives=1)
    assert all(result.text.count(span.strip()) >= text.count(span) for span in KEPT)
    assert [result.text[a:b] for a, b in result.target_spans()] == [s.text for s in result.sentences]
    assert all(sentence.text for sentence in result.sentences)
    assert "\n" in text or "\n" not in result.text


def test_a_translation_depends_on_neither_the_alternatives_nor_the_other_lines(starter, monkeypatch):
    monkeypatch.setattr(starter._runner.engine, "batch_sentences", 2)
    monkeypatch.setattr(starter._runner.engine, "workers", 2)
    lines = [*GERMAN[::7], "", "Er zahlte 17 von 4.312 Euro an 58 der 91 Leute.", "ja ja ja ja ja ja"]
    assert len(lines) > 2 * pipeline.SHARE * 2
    alone = [starter.translate([line], alternatives=3)[0] for line in lines]
    assert [(r.text, r.warnings) for r in starter.translate(lines)] == [(r.text, r.warnings) for r in alone]
