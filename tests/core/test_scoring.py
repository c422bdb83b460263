import math

import pytest

from balm_core import scoring


def test_bleu_is_the_mean_of_four_precisions_times_the_brevity_penalty():
    precisions = 5 / 6 * 4 / 5 * 3 / 4 * 2 / 3
    expected = 100 * precisions**0.25 * math.exp(1 - 7 / 6)
    assert scoring.bleu(["a b c d e x"], ["a b c d e f g"]) == pytest.approx(expected)


def test_no_n_gram_spans_two_sentences():
    assert scoring.bleu(["a b c d", "e f g h"], ["e f g h", "a b c d"]) == 0


@pytest.mark.parametrize("metric", [scoring.bleu, scoring.chrf])
def test_scores_are_cased_and_ignore_spaces_before_marks(metric):
    reference = ["The dog is asleep."]
    assert metric(["The dog is asleep ."], reference) == pytest.approx(100)
    assert metric(["the dog is asleep."], reference) < 99
    assert metric([""], reference) == 0


def test_signatures_name_the_settings():
    bleu, chrf = scoring.signatures()
    assert bleu.startswith("BLEU|nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:")
    assert chrf.startswith("chrF|nrefs:1|case:mixed|eff:yes|nc:6|nw:0|")
