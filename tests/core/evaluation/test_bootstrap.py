import random

import pytest
from sacrebleu.metrics import BLEU, CHRF

from balm_core import scoring
from balm_core.evaluation.bootstrap import Scorer
from balm_core.samples import samples

REFERENCES = samples("en", "check")[:60]


def spoiled(share, seed=0):
    chance = random.Random(seed).random
    return [" ".join(word for word in text.split() if chance() > share) for text in REFERENCES]


def scored(outputs, references=REFERENCES):
    scorer = Scorer()
    for part in (slice(25), slice(25, None)):
        if outputs[part]:
            scorer.add(outputs[part], references[part])
    scorer.finish()
    return scorer


def test_scores_and_intervals_are_sacrebleus_though_counted_in_blocks(monkeypatch):
    monkeypatch.delenv("SACREBLEU_SEED", raising=False)
    outputs = spoiled(0.2)
    scorer = scored(outputs)
    assert scorer.bleu.value == scoring.bleu(outputs, REFERENCES)
    assert scorer.chrf.value == scoring.chrf(outputs, REFERENCES)
    for ours, metric in ((scorer.bleu, BLEU()), (scorer.chrf, CHRF())):
        low, high = ours.interval
        theirs = metric.corpus_score(outputs, [REFERENCES], n_bootstrap=1000)
        assert low < ours.value < high
        assert (high - low) / 2 == pytest.approx(theirs._ci, abs=1e-3)


def test_each_sentence_gets_its_own_chrf():
    expected = CHRF().sentence_score("A dog.", ["The dog."]).score
    assert Scorer().add(["A dog.", "Yes.", ""], ["The dog.", "Yes.", "No."]) == [expected, 100, 0]


def test_a_model_does_not_differ_from_itself():
    same = scored(spoiled(0.2)).chrf.minus(scored(spoiled(0.2)).chrf)
    assert (same.value, same.interval, same.p) == (0, (0, 0), 1)


def test_pairing_finds_a_small_steady_gain_and_not_a_chance_one():
    outputs = spoiled(0.3)
    first, clipped = scored(outputs).chrf, scored([text[:-1] for text in outputs]).chrf
    assert clipped.interval[1] > first.value  # Taken alone, the two could not be told apart.
    gain = first.minus(clipped)
    assert gain.p == 2 / 1001 and 0 < gain.interval[0] < gain.value < gain.interval[1]
    assert clipped.minus(first).p == gain.p
    assert first.minus(scored(spoiled(0.3, seed=1)).chrf).p > 0.05
