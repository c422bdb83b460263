import pytest

from balm_core import paths
from balm_core.storage.folder import read_model
from balm_core.text.lessons import Lessons
from balm_core.text.tokenizer import Pieces


@pytest.fixture(scope="module")
def teach():
    """The starter's lessons, as text."""
    stored = read_model(paths.starter())
    config = stored.manifest.config
    pieces = {code: Pieces(stored.tokenizers[code], own.vocabulary) for code, own in config.languages.items()}

    def spelled(text, translation=None, **limit):
        lessons = Lessons(config, pieces, "de", "en", **limit)
        made = lessons.alone(text) if translation is None else lessons(text, translation)
        return [
            tuple(own.join(ids) for own, ids in zip((pieces["de"], pieces["en"]), lesson, strict=False))
            for lesson in made
        ]

    return spelled


@pytest.mark.parametrize(
    ("text", "translation"),
    [
        ("Der Hund schläft.", "The dog is asleep."),
        ("  - Der Hund schläft.", "- The dog is asleep."),
        ("„Der Hund schläft.“", "“The dog is asleep.”"),
        ("Der Hund SCHLÄFT.", "The dog is asleep."),
    ],
)
def test_what_the_pipeline_keeps_from_the_model_is_not_taught(teach, text, translation):
    assert teach(text, translation) == [("Der Hund schläft.", "The dog is asleep.")]


def test_each_sentence_is_a_lesson(teach):
    assert teach("Es schneit. Wir bleiben hier.", "It snows. We stay here.") == [
        ("Es schneit.", "It snows."),
        ("Wir bleiben hier.", "We stay here."),
    ]
    assert teach("Es schneit. Wir bleiben hier.") == [("Es schneit.",), ("Wir bleiben hier.",)]


def test_one_sentence_for_two_is_cut_at_its_comma(teach):
    assert teach("Es schneit. Wir bleiben hier.", "It is snowing, so we stay here.") == [
        ("Es schneit.", "It is snowing,"),
        ("Wir bleiben hier.", "so we stay here."),
    ]


def test_two_sentences_for_one_stay_together(teach):
    assert teach("Es schneit und wir bleiben.", "It snows. We stay.") == [
        ("Es schneit und wir bleiben.", "It snows. We stay.")
    ]


def test_a_long_sentence_is_taught_in_its_parts_without_the_mark_that_the_pipeline_adds(teach):
    pair = (
        "Der Hund schläft im Garten, die Katze spielt im Haus.",
        "The dog sleeps outside, the cat plays inside.",
    )
    assert teach(*pair, longest=10) == [
        ("Der Hund schläft im Garten", "The dog sleeps outside"),
        ("die Katze spielt im Haus.", "the cat plays inside."),
    ]


def test_a_translation_without_the_sources_mark_is_taught_to_say_so(teach):
    assert teach("Guten Tag,", "Good day,") == [("Guten Tag", "Good day")]
    assert teach("Guten Tag,", "Good day!") == [("Guten Tag", "Good day!...")]


@pytest.mark.parametrize(
    ("text", "translation", "carried"),
    [
        ("Es kostet 12.345,60 Euro.", "It costs 12,345.60 euros.", "345"),
        ("Es kostet 12.345,60 Euro.", "It costs 12345.6 euros.", "345"),
        ("Lies https://example.org/a bitte.", "Please read https://example.org/a now.", "example"),
    ],
)
def test_both_sides_get_the_same_stand_in(teach, text, translation, carried):
    [(source, target)] = teach(text, translation)
    [stand_in] = set(source.split()) - set(text.split())
    assert stand_in in target.split()
    assert carried not in source + target


@pytest.mark.parametrize(
    ("text", "translation"),
    [("", "Yes."), ("…", "Yes."), ("Ja.", ""), ("12345", "12345"), ("Ja.", "very " * 200 + "long.")],
)
def test_a_pair_without_words_or_too_long_for_the_decoder_teaches_nothing(teach, text, translation):
    assert teach(text, translation) == []


def test_the_unknown_piece_is_never_taught(teach):
    assert teach("Der Zug.", "The train龘.") == [("Der Zug.", "The train.")]
