import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import balm_core
from balm_core import BalmError
from balm_core.limits import LONGEST_TEXT
from tests import toys
from tests.sentences import GERMAN


def texts(results):
    return [result.text for result in results]


def test_translation_is_encode_bridge_decode(starter):
    sentences = ["Der Hund schläft.", "Ich habe heute keine Zeit."]
    thoughts = starter.encode(sentences, "de")
    assert thoughts.shape == (2, 1024)
    assert starter.decode(starter.bridge(thoughts), "en") == texts(starter.translate(sentences))
    assert starter.translate(sentences)[0].text == "The dog is sleeping."


def test_the_other_direction_and_both_autoencoders(starter):
    assert texts(starter.translate(["The dog is sleeping."], reverse=True)) == ["Der Hund schläft."]
    assert texts(starter.reconstruct(["Der Hund schläft."], "de")) == ["Der Hund schläft."]
    assert texts(starter.reconstruct(["I have 1,250 books."], "en")) == ["I have 1,250 books."]


def test_alternatives_are_distinct_ranked_and_agree_with_score(exact_starter):
    [sentence] = exact_starter.translate(["Der Hund schläft."], alternatives=3)[0].sentences
    scores = [candidate.score for candidate in sentence.candidates]
    found = [candidate.text for candidate in sentence.candidates]
    assert len(set(found)) == 4
    assert scores == sorted(scores, reverse=True)
    *rescored, wrong = exact_starter.score([sentence.source] * 5, [*found, "We bought a boat."])
    assert [candidate.score for candidate in rescored] == pytest.approx(scores, abs=1e-4)
    assert wrong.score < scores[-1] - 1


def test_choosing_an_alternative_moves_the_later_spans(starter):
    result = starter.translate(["  Der Hund schläft.\n\nEs schneit."], alternatives=1)[0].choose(0, 1)
    spans = [result.text[start:end] for start, end in result.target_spans()]
    assert spans == [result.sentences[0].candidates[1].text, "It's snowing."]


@pytest.mark.parametrize(("name", "allowed"), [("exact_starter", 0), ("starter", 1)])
def test_a_sentence_does_not_depend_on_its_batch(request, name, allowed):
    model = request.getfixturevalue(name)
    together = texts(model.translate(GERMAN[::3]))
    alone = [model.translate([sentence])[0].text for sentence in GERMAN[::3]]
    assert sum(a != b for a, b in zip(together, alone, strict=True)) <= allowed


def test_threads_may_share_a_model(starter):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: texts(starter.translate(GERMAN[:20])), range(4)))
    assert results == [texts(starter.translate(GERMAN[:20]))] * 4


@pytest.mark.parametrize("name", ["exact_starter", "starter"])
def test_nothing_in_gives_nothing_out(request, name):
    model = request.getfixturevalue(name)
    assert model.translate([]) == model.score([], []) == []
    assert model.decode(model.bridge(model.encode([], "de")), "en") == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.translate("Hallo"), "list of texts"),
        (lambda m: m.translate(["Ja", None]), "Text 2 is a NoneType"),
        (lambda m: m.translate(["B\udce4r"]), "not valid Unicode"),
        (lambda m: m.translate(["a" * (LONGEST_TEXT + 1)]), "limit"),
        (lambda m: m.translate(["Ja"], beam=0), "beam must be"),
        (lambda m: m.translate(["Ja"], beam=2, alternatives=2), "0 to 1 alternatives"),
        (lambda m: m.encode(["Ja"], "fr"), "not 'fr'"),
        (lambda m: m.encode(["Hund " * 200], "de"), "at most 126"),
        (lambda m: m.decode(np.zeros((1, 3)), "en"), r"\[n, 1024\]"),
        (lambda m: m.bridge(np.full((1, 1024), np.nan)), "finite"),
        (lambda m: m.score(["Ja"], []), "1 texts but 0"),
    ],
)
def test_a_wrong_call_is_refused_in_words(starter, call, message):
    with pytest.raises(BalmError, match=message):
        call(starter)


def test_a_model_that_lacks_a_part_names_it(tmp_path):
    model = balm_core.load(toys.save(toys.thesis_like(), tmp_path / "m"), precision="float32")
    assert model.translate(["Pes"])[0].warnings  # It is untrained.
    with pytest.raises(BalmError, match="no bridge from English to Czech"):
        model.translate(["Dog"], reverse=True)
    with pytest.raises(BalmError, match="no Czech decoder"):
        model.reconstruct(["Pes"], "cs")


def test_a_source_too_long_to_translate_back_is_still_translated_and_checked(toy_folder):
    # 33 pieces fit the toy's encoder, but not its decoder's 24 positions.
    [result] = balm_core.load(toy_folder, precision="float32").translate(["Pes spi 12 a Kocka taky spi doma"])
    assert any("“Kocka”" in flag.message for flag in result.warnings)


def test_the_cpu_path_needs_neither_qt_nor_torch():
    script = (
        "import sys, balm_core; balm_core.load(device='cpu').translate(['Ja. Gurke']);"
        "print([name for name in ('PySide6', 'torch', 'transformers') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
