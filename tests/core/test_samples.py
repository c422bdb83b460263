import pytest

from balm_core.corpora.corpus import sentence_key
from balm_core.samples import samples


@pytest.mark.parametrize(("part", "fewest"), [("learn", 1500), ("check", 200)])
def test_every_sample_has_both_languages_and_a_topic(part, fewest):
    rows = list(zip(*(samples(column, part) for column in ("de", "en", "topic")), strict=True))
    assert len(rows) >= fewest
    assert all(text and text == text.strip() for row in rows for text in row)


@pytest.mark.parametrize("code", ["de", "en"])
def test_no_sentence_that_checks_is_learnt(code):
    learnt, checked = (set(map(sentence_key, samples(code, part))) for part in ("learn", "check"))
    assert not learnt & checked


def test_every_topic_is_checked():
    assert set(samples("topic", "check")) == set(samples("topic", "learn"))


def test_another_language_has_none():
    assert samples("cs", "learn") == []
