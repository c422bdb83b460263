"""The checks on outputs that are written down, so that no test waits for the model to go wrong."""

import pytest
from tokenizers import Tokenizer
from tokenizers.models import WordPiece

from balm_core import paths
from balm_core.config import Vocabulary, Writing
from balm_core.results import Trouble, Word
from balm_core.search import Hypothesis
from balm_core.storage.folder import read_model
from balm_core.text.checks.faults import Faults
from balm_core.text.numbers import localize
from balm_core.text.parts import Planner
from balm_core.text.placeholders import restore
from balm_core.text.tokenizer import Pieces

STORED = read_model(paths.starter())
CONFIG = STORED.manifest.config
PIECES = {code: Pieces(STORED.tokenizers[code], own.vocabulary) for code, own in CONFIG.languages.items()}


def check(source, output, ended=True):
    """The final text and the faults, had the model written `output`. {0} is the first stand-in."""
    [part] = Planner(CONFIG.language("de"), PIECES["de"], CONFIG.language("en").writing).plan(source).parts
    output = output.format(*(placeholder.stand_in for placeholder in part.protected.placeholders))
    words = [Word(text, 0.9) for text in output.split()]
    words, flags = Faults(CONFIG, PIECES, "de", "en")(part, Hypothesis([5], [0.0] * (1 + ended), 0.0), words)
    return " ".join(word.text for word in restore(words, part.protected.placeholders)), flags


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("Nein, nein, nein!", "No, no, no!"),
        ("Das ist sehr gut.", "That is very, very good."),
        ("2 Hunde im 3. Stock", "Two dogs on the third floor"),
        ("Ich habe zwölf Hunde.", "I have 12 dogs."),
        ("Wir kommen um 3 Uhr.", "We come at 3:00."),
        ("Das kostet 20 Euro.", "It costs 20 euros."),
    ],
)
def test_a_right_output_has_no_fault(source, output):
    assert check(source, output) == (output, [])


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("Ich habe 12 Hunde.", "I have dogs.", "lacks the number “12”"),
        ("Wir kommen um 3 Uhr.", "We come at 3:30.", "does not have the number “30”"),
        ("Das kostet 20 Euro.", "It costs 20 dollars.", "lacks the unit “Euro”"),
        ("Ich habe 1.200 Hunde.", "I have {0} or {0} dogs.", "repeated “1,200”"),
        ("Nein, nein, nein!", "No, no!", "3 times"),
    ],
)
def test_a_fault_is_named(source, output, message):
    [flag] = check(source, output)[1]
    assert message in flag.message


def test_a_loop_is_cut_out_and_flagged():
    text, [flag] = check("Ein Mann mit Hut.", "A man with a hat a hat a hat a hat.")
    assert (text, flag.kind) == ("A man with a hat.", Trouble.LOOP)


def test_a_stand_in_that_is_a_digit_off_still_carries_its_number():
    assert check("Der Preis stieg um 3,5 %.", "The price rose by 89%.") == ("The price rose by 3.5%.", [])
    assert check("Der Preis stieg um 3,5 %.", "The price rose by 10%.")[1]


@pytest.mark.parametrize(
    ("german", "english"), [("1,85 m", "1.85 m"), ("20-30", "20-30"), ("1,5–2,5 kg", "1.5–2.5 kg")]
)
def test_ranges_and_unit_symbols_travel_with_their_number(german, english):
    assert check(f"Es sind {german} mehr.", "It is {0} more.") == (f"It is {english} more.", [])


def test_a_length_limit_is_flagged():
    assert [flag.kind for flag in check("Ein Mann", "A man", ended=False)[1]] == [Trouble.LENGTH]


def test_a_lost_stand_in_is_put_back_and_flagged():
    text, [flag] = check("Ich habe 1.200 Hunde und Katzen.", "I have dogs and cats.")
    assert (text, flag.kind) == ("I have 1,200 dogs and cats.", Trouble.NUMBER)


@pytest.mark.parametrize(
    ("german", "english"),
    [("3.400.775", "3,400,775"), ("0,08", "0.08"), ("1.200,5", "1,200.5"), ("12 000,5", "12 000.5")]
    + [(same, same) for same in ("3.10.2024", "3.11", "1,2,3", "192.168.100.200", "14:30", "0.125")],
)
def test_only_what_is_surely_a_quantity_is_localized(german, english):
    assert localize(german, Writing("German", ",", "."), Writing("English", ".", ",")) == english


@pytest.mark.parametrize("text", ["<s>", "a</s>b", "<pad> <unk>", "<<s>>", "＜s＞"])
def test_typed_control_tokens_are_ordinary_pieces(text):
    assert min(PIECES["de"].split(text)) > 3


def test_a_letter_that_a_vocabulary_has_only_inside_words_is_known():
    entries = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "a", "##ß"]
    tokenizer = Tokenizer(WordPiece({text: n for n, text in enumerate(entries)}, unk_token="[UNK]"))
    pieces = Pieces(tokenizer, Vocabulary(len(entries), start=2, pad=0, end=3, unknown=1))
    assert (pieces.knows_all("aß"), pieces.knows_all("aж")) == (True, False)
