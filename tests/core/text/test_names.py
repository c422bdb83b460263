"""Outputs are written down here as pieces, with a question mark before each that the model doubted."""

import pytest

from balm_core.results import Trouble, joined
from balm_core.search import Hypothesis
from balm_core.text.checks.names import Names
from balm_core.text.parts import Planner, words_of
from tests.core.text.test_checks import CONFIG, PIECES


def mended(source, output):
    [part] = Planner(CONFIG.language("de"), PIECES["de"], CONFIG.language("en").writing).plan(source).parts
    ids, log_probs = [], []
    for word in output.split():
        own = PIECES["en"].split(word.strip("?!"))
        ids += own
        log_probs += [-3.0 if word[0] == "?" else -0.1] + [-3.0 if word[-1] == "!" else -0.1] * (len(own) - 1)
    words = words_of(PIECES["en"].spell(ids), log_probs)
    words, flags = Names(CONFIG, PIECES, "de", "en")(part, Hypothesis.of(ids, [*log_probs, 0.0]), words)
    return joined(words), flags


@pytest.mark.parametrize(
    ("source", "output", "right"),
    [
        ("Heute kommt Kralendijk nicht.", "Kraendijk! is not coming.", "Kralendijk is not coming."),
        ("Okonkwo dankt Zdenek.", "Okonko! thanks Zdenko.!", "Okonkwo thanks Zdenek."),
        ("Das ist Kralendijks Hund.", "That is Kraendijk's! dog.", "That is Kralendijk's dog."),
        ("Das ist Stavros' Hund.", "That is Stavro's! dog.", "That is Stavros's dog."),
    ],
)
def test_a_garbled_name_is_put_back_and_named(source, output, right):
    text, [flag] = mended(source, output)
    assert (text, flag.kind) == (right, Trouble.NAME)
    assert flag.message.count("“") == output.count("!")


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("Der Kommissar ist hier.", "The ?Commissioner is here."),  # The word is in doubt, not its spelling.
        ("Wir fahren nach Tiflis.", "We drive to Tbilisi."),
        ("Die Zinkwanne ist hier.", "The zinkwan! is here."),
        ("Die Zinkwanne ist hier.", "Bodrum! is here now."),
        ("Okonkwo und Okonko sind hier.", "Okonko! is here now."),
    ],
)
def test_any_other_word_stays_the_models(source, output):
    assert mended(source, output) == (output.replace("?", "").replace("!", ""), [])


def test_a_rare_word_that_is_only_copied_is_flagged():
    assert "“Zinkwanne”" in mended("Zinkwanne", "Zinkwanne")[1][0].message
    assert mended("Tom", "Tom") == ("Tom", [])
