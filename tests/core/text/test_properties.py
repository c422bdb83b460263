"""Splitting, on texts that are put together from known sentences and known layout."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from balm_core.text.layout import sentence_spans
from tests.properties import seeded

SENTENCES = [
    "Der Ofen ist kalt.",
    "Wo ist der Bahnhof?",
    "Komm sofort her!",
    "Am 3. Oktober ziehen wir in den 4. Stock.",
    "Der Bau endete 1998.",
    "Dr. Beispiel empfiehlt z. B. Äpfel bzw. Birnen.",
    "Schreib an hilfe@example.org oder öffne https://example.org/haus?seite=2.",
    "Das Werk lieferte 3.400.775 Schrauben zu je 0,08 Euro.",
    "„Das glaube ich nicht.“",
    "Sie kommt (wie immer) zu spät.",
]
GAPS = [
    " ",
    "  ",
    "\n",
    "\r\n",
    "\n\n",
    "\n\n  ",
    "\t",
    "\u00a0 ",
    " 🎂 ",
    " 👩\u200d🍳 ",
    "\n- ",
    "\n* * *\n",
]
PROSE = st.lists(st.tuples(st.sampled_from(SENTENCES), st.sampled_from(GAPS)), max_size=6)
ANYTHING = st.lists(st.sampled_from(SENTENCES + GAPS + list('.!?"„“():,3')) | st.text(max_size=3)).map(
    "".join
)


def split(text):
    return [text[start:end] for start, end in sentence_spans(text, "de")]


@seeded(150)
@given(PROSE)
def test_sentences_are_found_again_whatever_lies_between_them(parts):
    assert split("".join(sentence + gap for sentence, gap in parts)) == [sentence for sentence, _ in parts]


@seeded(150)
@given(ANYTHING)
def test_sentences_are_trimmed_and_in_order_and_leave_no_known_word_out(text):
    spans = list(sentence_spans(text, "de"))
    assert all(start < end and text[start:end] == text[start:end].strip(" \t\r\n") for start, end in spans)
    assert all(end <= start for (_, end), (start, _) in pairwise(spans))
    for word in ("Ofen", "Bahnhof", "Schrauben", "glaube"):
        assert sum(own.count(word) for own in split(text)) == text.count(word)


@seeded(50)
@given(ANYTHING, ANYTHING)
def test_a_paragraph_is_split_alike_whatever_stands_before_it(first, second):
    assert split(f"{first}\n\n{second}") == split(first) + split(second)
