import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balm_core.text.layout import passages, sentence_spans


def split(text, language="de"):
    return [text[start:end] for start, end in sentence_spans(text, language)]


@pytest.mark.parametrize(
    "marked",
    [
        "Der Ofen ist kalt.|Die Katze schläft.|Morgen regnet es.|Wir kaufen Brot.",
        "Am 3. Oktober ziehen wir in den 4. Stock.|Danach feiern wir.",
        "Es war ihr 50. Geburtstag.|Er wurde 80.|Wir feierten.",
        "Der Bau endete 1998.|Danach stand er leer.",
        "Dr. Beispiel empfiehlt z. B. Äpfel bzw. Birnen.|Das hilft.",
        "Dr. Beispiel empfiehlt z.B. Äpfel bzw. Birnen.|Das hilft.",
        "Dr. Beispiel empfiehlt z.\u00a0B. Äpfel bzw. Birnen.|Das hilft.",
        "Prof. Lang kommt ca. um acht, d. h. spät.|Gut.",
        "Er sagte: „Komm her.|Ich warte.“|Dann ging er.|„Wo bist du?“, fragte sie.",
        "wo ist der bahnhof?|ich weiß es nicht.|danke",
        "Öffne https://example.org/a.B?c=D!E oder www.example.org.|Das hilft.",
    ],
)
def test_sentences_end_at_the_bars(marked):
    assert split(marked.replace("|", " ")) == marked.split("|")


@pytest.mark.parametrize(
    "text",
    [
        "Wir haben den Schlüssel\ngestern im Garten\ngefunden.",
        "Wir haben den\r\nSchlüssel gefunden.",
        "Nach dem langen Winter haben wir im hinteren Teil des Gartens zwei Reihen\nKartoffeln gesetzt",
    ],
)
def test_a_wrapped_sentence_is_one(text):
    assert split(text) == [text]


@pytest.mark.parametrize(
    "text",
    [
        "Milch\nEier\nMehl",
        "milch\neier\nmehl",
        "rote Äpfel\ngrüne Bohnen\nfrische Milch",
        "Milch kaufen\nEier holen\nIch komme später.",
        "Wir ziehen um\nAb Montag wohnen wir in einer anderen Stadt.",
        "Liebe Anna,\nich komme morgen.",
    ],
)
def test_items_headings_and_greetings_keep_their_lines(text):
    assert split(text) == text.split("\n")


def test_markers_cells_tags_and_emoji_are_layout():
    text = "- Ich komme\n2. Du bleibst.\n\n# Titel\nJa\t12\tNein\n<p>Gut.</p> 🎂 Toll. 👩\u200d🍳"
    assert split(text) == ["Ich komme", "Du bleibst.", "Titel", "Ja", "Nein", "Gut.", "Toll."]


def test_a_forgotten_space_does_not_join_sentences():
    assert split("Er hat bezahlt.Wir gehen zu Prof.Lang.") == ["Er hat bezahlt.", "Wir gehen zu Prof.Lang."]


def test_a_language_without_rules_of_its_own_is_still_split():
    assert split("Saluton al vi. Kiel vi fartas?", "eo") == ["Saluton al vi.", "Kiel vi fartas?"]


def test_an_endless_paragraph_is_cut_between_sentences():
    found = passages("Der Hund will schlafen. " * 2000)
    assert max(map(len, found)) <= 4000
    assert all(passage.endswith("schlafen. ") for passage in found)


BITS = [
    "Der Hund",
    "schläft",
    " ",
    ". ",
    "?",
    "\n",
    "\r\n",
    "\n\n",
    "\t",
    "3.",
    "„",
    "“",
    "🎂",
    "- ",
    "z. B.",
    "\u2028",
    ",",
]


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(st.lists(st.sampled_from(BITS) | st.text(max_size=2), max_size=16).map("".join))
def test_passages_add_up_and_hold_the_same_sentences(text):
    assert "".join(passages(text)) == text
    edges = [edge for span in sentence_spans(text, "de") for edge in span]
    assert edges == sorted(edges)
    assert [sentence for passage in passages(text) for sentence in split(passage)] == split(text)
