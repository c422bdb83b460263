import pytest

from balm_core import paths
from balm_core.diagnosis.calibrating import calibrate
from balm_core.diagnosis.trace import Case
from balm_core.samples import samples
from balm_core.storage.folder import read_model
from tests import damage

PAIRS = [
    ("Ein Mann in einem roten Hemd fährt mit dem Fahrrad.", "A man in a red shirt is riding a bike."),
    ("Zwei Kinder spielen am Strand mit einem Ball.", "Two children are playing with a ball on the beach."),
    ("Ich weiß nicht, wo meine Schwester wohnt.", "I don't know where my sister lives."),
]


@pytest.mark.parametrize("stage", ["encoder", "bridge", "decoder"])
def test_a_planted_fault_is_blamed_on_its_stage_alone(debugger, monkeypatch, stage):
    monkeypatch.setattr("balm_core.diagnosis.debugger.known_sentences", lambda *_: None)
    model = damage.damaged(read_model(paths.starter()), stage, damage.noise, 0.38)
    for trace in model.debugger().trace(
        [*(Case(a, b + " Yes") for a, b in PAIRS), *(Case(a) for a, _ in PAIRS)]
    ):
        assert trace.verdict == stage
        assert [name for name, own in trace.stages.items() if own.state == "faulty"] == [stage]
        assert trace.stages_to_tune[0] == stage


def test_right_translations_pass_with_and_without_a_reference(debugger):
    traces = debugger.trace([Case(source) for source, _ in PAIRS])
    traces += debugger.trace([Case(own.source, own.translation.upper()) for own in traces])
    assert {own.verdict for own in traces} == {"ok"}
    assert max(own.risk for own in traces) < 0.2


@pytest.mark.parametrize(
    ("source", "reference", "verdict", "word"),
    [
        (
            "Ein Pudel steht neben einer Zinkwanne.",
            "A poodle stands next to a zinc tub.",
            "encoder",
            "Zinkwanne",
        ),
        ("Tom verfütterte sein Brot.", "Tom fed his bread to them.", "bridge", "verfütterte"),
        ("Er repariert die Dachrinne.", "He repairs the gutter.", "decoder", "gutter"),
        ("Grüße an Иван und die Kinder.", "", "input", "Иван"),
    ],
)
def test_a_natural_fault_is_named_with_its_word(debugger, source, reference, verdict, word):
    [trace] = debugger.trace([Case(source, reference)])
    assert (trace.verdict, trace.foreign) == (verdict, False)
    assert word in trace.words and f"“{word}”" in trace.explanation


def test_a_paraphrase_is_no_fault(debugger):
    [trace] = debugger.trace([Case("Sie hat wenige Freunde.", "She doesn't have many friends.")])
    assert trace.verdict == "inconclusive" and "paraphrase" in trace.explanation


def test_search_is_blamed_when_the_model_prefers_the_reference(starter, debugger):
    texts = samples("de", "check")[:60]
    greedy, wide = (starter.translate(texts, beam=beam) for beam in (1, 8))
    cases = [
        Case(narrow.source, better.text)
        for narrow, better in zip(greedy, wide, strict=True)
        if better.sentences[0].chosen.score > narrow.sentences[0].chosen.score + 0.1
    ]
    verdicts = [own.verdict for own in debugger.trace(cases, beam=1) if own.chrf < 80]
    assert len(verdicts) > 2 and set(verdicts) == {"search"}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("The train is late.", "English"),
        ("Le train est en retard.", "French"),
        ("Vlak má dnes zpoždění.", "Czech"),
        ("Поезд опаздывает.", "cannot read"),
        ("Xqz vbnk jjhgf wrtzpq mnbvx.", "unlike the German"),
    ],
)
def test_another_language_is_the_inputs_fault(debugger, text, named):
    [trace] = debugger.trace([Case(text)])
    assert (trace.verdict, trace.foreign, trace.is_risky) == ("input", True, True)
    assert named in trace.explanation and not any("may be English" in own for own in trace.warnings)


@pytest.mark.parametrize(
    "text",
    [
        "Gurke",
        "Der Igel schläft im Laub.",
        "Hallo!",
        "wo ist der bahnhof",
        "Das Meeting mit dem Team ist okay.",
    ],
)
def test_odd_german_is_still_german(debugger, text):
    assert not debugger.trace([Case(text)])[0].foreign


def test_one_broken_sentence_decides_for_its_paragraph(debugger):
    source = "Ein Mann schläft. Ein Pudel steht neben einer Zinkwanne. Es regnet."
    [trace] = debugger.trace(
        [Case(source, "A man is sleeping. A poodle stands next to a zinc tub. It's raining.")]
    )
    assert (trace.verdict, trace.words) == ("encoder", ("Zinkwanne",))


def test_a_decoder_that_was_weak_when_it_was_calibrated_is_still_blamed(debugger, monkeypatch):
    model = damage.damaged(read_model(paths.starter()), "decoder", damage.noise, 0.3)
    monkeypatch.setattr("balm_core.diagnosis.calibrating.MOST", 24)
    weak = calibrate(model.debugger().probe, [], [])
    monkeypatch.setattr("balm_core.diagnosis.debugger.calibration_of", lambda *_: weak)
    monkeypatch.setattr("balm_core.diagnosis.debugger.known_sentences", lambda *_: None)
    trace = model.diagnose([PAIRS[0][0]], ["A cyclist who is wearing a red shirt."])[0]
    assert {own.name: own.grade for own in trace.stages["decoder"].measures}["firmness"] == "usual"
    assert trace.verdict == "decoder"


def test_a_decoder_that_cannot_say_the_correction_is_tuned_with_the_blamed_stage(debugger):
    source = "Der Hausmeister repariert die undichte Dachrinne."
    hard, easy = debugger.trace(
        [Case(source, "The caretaker repairs the leaking gutter."), Case(source, "The man fixes the pipe.")]
    )
    assert (hard.stages_to_tune, easy.stages_to_tune) == (("encoder", "decoder"), ("encoder",))
