import pytest

from balm_core import BalmError, Model, scoring
from balm_core.evaluation.job import Job
from tests import toys
from tests.core.evaluation.records import PAIRS, Debugger, marian


@pytest.fixture
def corpus(tmp_path):
    return toys.corpus(tmp_path / "pairs.tsv", [*PAIRS[:2], ("Ja.", ""), *PAIRS[2:]], ("de", "en"))


@pytest.fixture
def debugger(monkeypatch):
    made = Debugger({PAIRS[0][0]: "bridge", PAIRS[3][0]: "inconclusive"})
    monkeypatch.setattr(Model, "debugger", lambda self, reverse: made)
    return made


def test_the_scores_come_before_any_diagnosis(starter, corpus, debugger):
    sources, references = zip(*PAIRS, strict=True)
    outputs = [own.text for own in starter.translate(sources)]
    job = Job(starter, corpus)
    steps = iter(job)
    first = next(step.summary for step in steps if step.summary)
    assert (first.bleu, first.chrf) == (scoring.bleu(outputs, references), scoring.chrf(outputs, references))
    assert (first.pairs, first.diagnosed, debugger.cases) == (4, 0, [])
    assert first.warnings[0] == "1 line was skipped for an empty text (line 4)."
    list(steps)
    verdicts = [(row.line, row.verdict) for row in job.result.rows]
    assert verdicts == [(2, "bridge"), (3, "ok"), (5, "ok"), (6, "inconclusive")]
    assert job.result.groups[0].shares["bridge"] == 1


def test_a_pair_too_long_to_trace_is_still_scored(starter, corpus, debugger, monkeypatch):
    monkeypatch.setattr("balm_core.evaluation.job.LONGEST_TRACED", 40)
    monkeypatch.setattr("balm_core.evaluation.job.TRACED_AT_ONCE", 3)
    found = Job(starter, corpus).run()
    assert [row.verdict for row in found.rows] == ["bridge", None, "ok", "inconclusive"]
    assert (found.pairs, found.diagnosed) == (4, 3)
    assert found.rows[1].chrf > 0 and "the first on line 3" in found.notes[-1]


def test_progress_can_cancel(starter, corpus, debugger):
    def cancel(what, done, total):
        if what == "Diagnosing":
            raise InterruptedError

    job = Job(starter, corpus, progress=cancel)
    with pytest.raises(InterruptedError):
        job.run()
    assert (job.result.pairs, debugger.cases) == (4, [])


def test_a_corpus_past_the_limit_is_refused_while_it_is_read(starter, corpus, monkeypatch):
    monkeypatch.setattr("balm_core.evaluation.pairs.MOST_EVALUATED", 2)
    monkeypatch.setattr("balm_core.corpora.gather.BATCH", 1)
    read = []
    with pytest.raises(BalmError, match="at most 2 lines"):
        Job(starter, corpus, progress=lambda what, done, total: read.append(done)).run()
    assert max(read) == 2


def test_a_second_model_is_asked_in_the_same_direction(starter, corpus):
    found = Job(starter, corpus, against=starter, reverse=True, diagnose=False).run()
    assert [(row.source, row.other) for row in found.rows] == [
        (english, row.translation) for (_, english), row in zip(PAIRS, found.rows, strict=True)
    ]
    other = found.against
    assert (other.model, other.bleu_difference.p, other.most_different) == ("starter (second)", 1, ())


def test_marian_gives_a_second_opinion(starter, corpus, tmp_path):
    found = Job(starter, corpus, against=marian(tmp_path / "opus"), diagnose=False).run()
    other, outputs = found.against, [row.other for row in found.rows]
    assert (other.model, other.wins, other.losses) == ("opus", 4, 0)
    assert any(outputs) and other.chrf == scoring.chrf(outputs, [english for _, english in PAIRS])
    assert other.chrf_difference.value == found.chrf - other.chrf
    assert [row.lead for row in other.most_different] == sorted(
        (row.lead for row in found.rows), reverse=True
    )
    assert found.notes[-1] == "opus reads at most 32 pieces, which cut 2 of the sources."


def test_a_second_model_that_will_not_do_is_refused_before_translating(starter, corpus, tmp_path, toy_folder):
    causes = {
        toy_folder: "between cs and en, not de and en",
        marian(tmp_path / "back", "eng", "deu"): "back reads English",
        marian(tmp_path / "many", target="mul", tags=[">>fra<<"]): "does not list English",
        toys.pretrained(tmp_path / "bert"): "bert model, which does not translate",
        tmp_path: "is not a model",
        tmp_path / "absent": "no model folder called",
    }
    for against, cause in causes.items():
        activities = []
        with pytest.raises(BalmError, match=cause):
            activities.extend(step.activity for step in Job(starter, corpus, against=against))
        assert activities[-1] == "Loading the second model"
