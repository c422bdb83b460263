from itertools import product

import numpy as np
import pytest

from trainers.data.augment import Salter, Varier, casual, word_list
from trainers.data.names import Names

NAMES = Names(["Zdenka", "Okoro"], ["Green"])


@pytest.fixture
def random():
    return np.random.default_rng(0)


def varier(*rows):
    return Varier.of(dict(zip(("de", "en"), zip(*rows, strict=True), strict=True)), NAMES)


def test_names_and_small_numbers_vary_alike_on_both_sides(random):
    row = "Tom ist 10 in Ulm.", "Tom is 10 in Ulm."
    made = [own for _ in range(40) for own in varier(row)(row, random)]
    assert all(german.replace(" ist ", " is ") == english for german, english in made)
    others = [german for german, _ in made if german != row[0]]
    assert 0 < len(made) - len(others) < 40 and len(set(others)) > 70
    assert not any("Tom" in own or "Ulm" in own for own in others)


def test_a_word_that_only_looks_like_a_name_stays(random):
    rows = [("Hotel am See.", "Hotel by the lake."), ("Ein Gasthaus.", "A hotel."), ("Maria.", "Mary.")]
    assert varier(*rows).swapped == set()
    dated = ("Am 12. Mai um 10:30 sind es 1500.", "On 12 May at 10:30 there are 1500.")
    assert list(varier(dated)(dated, random)) == [dated]


def test_most_names_are_real_and_the_others_are_made_of_their_parts(random):
    made = [NAMES(random) for _ in range(400)]
    assert 0.4 < np.mean([own in NAMES.real for own in made]) < 0.7
    assert len(set(made)) > 80 and all(own[:2].title() in ("Zd", "Ok", "Gr") for own in made)


def test_real_names_come_from_many_countries_in_latin_letters():
    names = Names.of(["green", "12"], seed=1)
    letters = set("".join(names.real))
    assert len(names.real) > 20_000 and names.words == ["Green"]
    assert {"ł", "ş", "ð"} <= letters and "ж" not in letters


def test_salt_changes_a_few_words_and_keeps_the_punctuation(random):
    text = "Ein Mann mit Hut steht heute, wie immer, am Fluss."
    salt = Salter(word_list(["selten selten", "Zinkwanne!"]), NAMES)
    made = [own for _ in range(200) for (own,) in salt((text,), random)]
    assert salt.words == ["Zinkwanne", "selten"]
    assert all(own.count(",") == 2 and own.count(".") == 1 for own in made)
    assert 0.8 < np.mean([word in own for own in made for word in text.split()]) < 0.95
    assert all(any(word in own for own in made) for word in ("Zinkwanne", "selten", "Okoro"))
    assert any(own != text and sorted(own.split()) == sorted(text.split()) for own in made)


def test_casual_typing_changes_the_source_only(random):
    row = ("Ja, die Tür heißt so.", "Yes, the door.")
    made = {own for _ in range(100) for own in casual(row, random)}
    forms = [f"Ja{a} die {b} so{c}" for (a, c), b in product([",.", ("", "")], ["Tür heißt", "Tuer heisst"])]
    assert made == {(own, row[1]) for own in (*forms[1:], *map(str.lower, forms))}
