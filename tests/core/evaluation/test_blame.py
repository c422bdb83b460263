import pytest

from balm_core.diagnosis.trace import Carried, ReadWord
from balm_core.evaluation import words
from balm_core.evaluation.blame import UNKNOWN, rarity
from balm_core.evaluation.selection import ERRORS, FILTERS, Query, select
from tests.core.evaluation.records import comparison, evaluation, row, trace

ROWS = [
    row(1, "Zug", 10, verdict="encoder", risk=0.9, words=5, rarity=1),
    row(2, "Äpfel", 20, verdict="encoder", risk=0.5, words=6, rarity=UNKNOWN),
    row(3, "Birne", 45, verdict="decoder", risk=0.4, words=10, rarity=4),
    row(4, "Straße", 40, verdict="inconclusive", risk=0.2, words=10, rarity=1),
    row(5, "Dach", 100, verdict="ok", risk=0.1, words=26, rarity=1),
    row(6, "Ende", 30),
]


def test_shares_leave_out_the_inconclusive_and_the_undiagnosed():
    found = evaluation(ROWS)
    assert [
        (own.name, own.sentences, own.errors, own.shares["encoder"], own.verdicts["inconclusive"])
        for own in found.groups
    ] == [
        ("All sentences", 5, 3, 2 / 3, 1),
        ("1–5 words", 1, 1, 1, 0),
        ("6–10 words", 3, 2, 0.5, 1),
        ("26+ words", 1, 0, 0, 0),
        ("Common (1 piece)", 3, 1, 1, 1),
        ("Very rare (4+)", 2, 2, 0.5, 0),
    ]
    assert [own.culprits for own in found.groups[2:4]] == [["encoder", "decoder"], []]
    assert words.blamed(found) == (
        "Of the 5 sentences diagnosed, out of 6: 1 ok, 3 with a stage at fault, 1 inconclusive. "
        "The most errors come from the encoder (67%)."
    )


def test_rarity_counts_neither_punctuation_nor_stand_ins():
    read = [
        ReadWord(("„", "Hund", "!", "“")),
        ReadWord(("Dack", "el")),
        ReadWord(("A", "b", "c"), "stand-in"),
    ]
    assert rarity(trace(words=read)) == 2
    assert rarity(trace()) == 1
    assert rarity(trace(words=read, carried=[Carried("Поезд", "", unknown=True)])) == UNKNOWN


@pytest.mark.parametrize(
    ("bleu", "chrf", "pairs", "start"),
    [
        ((2, 0.01), (1, 0.01), 100, "mine is better, by more than chance"),
        ((-2, 0.01), (-1, 0.01), 100, "other is better, by more than chance"),
        ((2, 0.05), (1, 0.3), 100, "Neither model is clearly better"),
        ((2, 0.3), (-1, 0.01), 100, "other is better in chrF, but the difference in BLEU could be chance."),
        ((2, 0.01), (-1, 0.01), 100, "The measures disagree: BLEU prefers mine, and chrF other."),
        ((2, 0.01), (1, 0.01), 6, "There are too few pairs"),
    ],
)
def test_the_paired_test_in_words(bleu, chrf, pairs, start):
    text = words.compared(evaluation(ROWS, against=comparison(bleu, chrf), pairs=pairs))
    assert text.startswith(start)
    assert text.endswith(f"mine wins 3 sentences, other wins 1, and they tie on {pairs - 4}.")


@pytest.mark.parametrize(
    ("query", "lines"),
    [
        (Query("chrf"), [1, 2, 6, 4, 3, 5]),
        (Query("risk", descending=True), [1, 2, 3, 4, 5, 6]),
        (Query("source"), [2, 3, 5, 6, 4, 1]),
        (Query("line", text="DOG strasse"), [4]),
        (Query("line", tests=(FILTERS["verdict"][ERRORS], FILTERS["chrF"]["chrF below 45"])), [1, 2]),
        (Query("line", tests=(FILTERS["risk"]["Risk below 50%"],)), [3, 4, 5]),
        (Query("line", group=evaluation(ROWS).groups[4]), [1, 4, 5]),
    ],
)
def test_rows_are_filtered_and_sorted_across_slices(query, lines, monkeypatch):
    monkeypatch.setattr("balm_core.evaluation.selection.SLICE", 2)
    chosen = []
    assert len(list(select(ROWS, query, chosen))) > 3
    assert [ROWS[index].line for index in chosen] == lines
