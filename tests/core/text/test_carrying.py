"""The second reading of a sentence that loses a name."""

import pytest

import balm_core
from balm_core.results import Trouble, Word, joined
from balm_core.search import Hypothesis
from balm_core.text.checks.carrying import Carrying
from balm_core.text.parts import Planner
from balm_core.text.pipeline import Pipeline
from balm_core.text.placeholders import restore
from tests.core.text.test_checks import CONFIG, PIECES, check

PLANNER = Planner(CONFIG.language("de"), PIECES["de"], CONFIG.language("en").writing)
CARRYING = Carrying(CONFIG, PIECES, "de", "en")
LOST = {
    "Wir müssen wissen, wie Bangui aussieht.": "Bangui",
    "Omsk und Maria gingen auf ein Kostümfest.": "Omsk",
    "Ich möchte, dass Sie nett zu Nipigon sind.": "Nipigon",
}


@pytest.fixture
def diagnose(monkeypatch):
    """With a debugger of its own, which need not encode the sample sentences."""
    monkeypatch.setattr("balm_core.diagnosis.debugger.known_sentences", lambda *_: None)
    return balm_core.load(device="cpu", precision="float32").diagnose


def words(text, confidence=0.9):
    return [Word(own, confidence) for own in text.split()]


def carried(source, output, lost, confidence=0.3, spelling=-9.0):
    part = PLANNER.part(source, None)
    way_back = Hypothesis.of(part.ids, [spelling] * (len(part.ids) + 1))
    return CARRYING.names(part, words(output, confidence), lost, way_back)


@pytest.mark.parametrize(("source", "name"), LOST.items())
def test_a_name_that_the_model_loses_comes_through(exact_starter, monkeypatch, source, name):
    [result] = exact_starter.translate([source])
    assert name in result.text
    assert [flag.kind for flag in result.warnings if name in flag.message] == [Trouble.NAME]
    monkeypatch.setattr(Pipeline, "mends_names", False)
    assert name not in exact_starter.translate([source])[0].text


def test_the_debugger_traces_the_reading_that_is_shown(exact_starter, diagnose):
    source, reference = "Wir müssen wissen, wie Bangui aussieht.", "We need to know what Bangui looks like."
    [trace] = diagnose([source], [reference])
    assert trace.translation == exact_starter.translate([source])[0].text == reference
    assert [own.text for own in trace.stages["input"].carried] == ["Bangui"]
    assert trace.verdict == "ok"


def test_the_debugger_says_when_a_noun_was_taken_for_a_name(diagnose):
    alone, checked = diagnose(["Tom hat Fußpilz."] * 2, ["", "Tom has athlete's foot."])
    assert alone.words == checked.words == ("Fußpilz",)
    assert "“Fußpilz”" in alone.stages["input"].finding
    assert checked.verdict == "inconclusive"


def test_names_that_came_through_are_carried_with_a_lost_one():
    assert carried("Okonkwo dankt Herrn Tucuman.", "Okonkwo thanks him.", ["Tucuman", "Herrn"]) == {
        "Okonkwo",
        "Tucuman",
    }
    assert not carried("Okonkwo dankt Herrn Tucuman.", "Okonkwo thanks him.", ["Herrn"])


def test_a_word_of_the_source_language_is_no_name():
    assert not carried("Es war ein Staatsstreich.", "It was a state.", ["Staatsstreich"])
    assert not carried("Wir tragen nur Gepaeck.", "We only carry it.", ["Gepaeck"])
    assert carried("Wir kennen nur Bangui.", "We only know it.", ["Bangui"])
    assert not carried("Wir kennen nur Bangui.", "We only know it.", ["Bangui"], spelling=-0.5)


def test_after_a_title_even_a_german_compound_is_a_name():
    assert carried("Frau Sommerkorn kommt.", "She is coming.", ["Sommerkorn"]) == {"Sommerkorn"}
    assert not carried("Das Sommerkorn kommt.", "It is coming.", ["Sommerkorn"])


def test_what_the_model_is_sure_of_is_never_replaced():
    """As a learnt correction is, whose word the reverse direction does not know."""
    assert not carried("Wir kennen nur Bangui.", "We only know the capital.", ["Bangui"], confidence=0.6)
    second = words("We like Peter.")
    assert CARRYING.was_translated([*words("We like", 0.2), *words("Vienna.")], second)
    assert not CARRYING.was_translated([*words("We like"), *words("wine.", 0.2)], second)
    assert not CARRYING.was_translated(words("We like."), second)


@pytest.mark.parametrize(
    ("source", "read", "output", "right"),
    [
        ("Da ist Farai Maguwu.", "Da ist Peter.", "There is Peter.", "There is Farai Maguwu."),
        ("Maguwus alter Hund", "Peters alter Hund", "Peter's old dog", "Maguwu's old dog"),
        ("Als Maguwus Tennis spielte", "Als Peters Tennis spielte", "As Peters played", "As Maguwus played"),
        ("Ich mag Maguwus.", "Ich mag Peter.", "I like Peter.", "I like Maguwus."),
    ],
)
def test_a_name_has_one_stand_in_and_keeps_its_ending(source, read, output, right):
    protected = PLANNER.part(source, None, {"Farai", "Maguwu", "Maguwus"}).protected
    assert protected.text == read
    assert joined(restore(words(output), protected.placeholders)) == right


def test_a_misspelt_stand_in_does_not_reach_the_user():
    assert check("Schreib an post@example.org.", "Write to Petra.") == ("Write to post@example.org.", [])
    assert "Petra" in check("Schreib Petra an post@example.org.", "Write to Petra.")[0]
