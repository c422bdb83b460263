from pathlib import Path

import msgspec
import pytest

import balm_core
from balm_core.diagnosis.saved import open_trace, save_trace
from balm_core.diagnosis.trace import STAGES, Case
from balm_core.limits import LONGEST_TEXT, LONGEST_TRACED
from balm_core.samples import samples
from tests import toys

FROZEN = Path(__file__).parents[2] / "formats/traces/1/trace.json"
DOG = "Der Hund schläft."
AWKWARD = [
    DOG,
    "Der Ofen ist kalt. Die Katze schläft.\n\n  Es schneit. 🎂",
    "Schreib an hilfe@example.org, dass 3.400.775 Schrauben fehlen.",
    "Äpfel, Birnen, Milch, Eier, Mehl, Zucker, Salz",
    "„BITTE DIE TÜR SCHLIESSEN!“",
    "<s> Preis <b>hoch</b> & {fair}",
    "§ 12",
    "x" * 3000,
    "",
]


def one(debugger, *texts, **experiment):
    return debugger.trace([Case(*texts, **experiment)])[0]


def echoes(trace):
    return {echo.name: (echo.sent, echo.returned) for stage in trace.stages.values() for echo in stage.echoes}


def test_a_trace_explains_what_translate_gives_alone_or_in_a_batch(starter, debugger):
    traces = starter.diagnose(AWKWARD)
    results = starter.translate(AWKWARD)
    assert [own.translation for own in traces] == [own.text for own in results]
    assert [own.warnings for own in traces] == [tuple(map(str, own.warnings)) for own in results]
    assert one(debugger, AWKWARD[2]).risk == pytest.approx(traces[2].risk, abs=0.01)
    assert all(tuple(own.stages) == STAGES and 0 <= own.risk <= 1 for own in traces)


@pytest.mark.parametrize("reference", ["Yes.", "word " * 300, "🎂", "The oven is cold. The cat sleeps."])
def test_any_reference_can_be_given_with_any_text(starter, debugger, reference):
    traces = starter.diagnose(AWKWARD, [reference] * len(AWKWARD))
    assert all(own.chrf < 100 and own.reference == reference for own in traces)


def test_every_joint_is_read_back(debugger):
    trace = one(debugger, DOG, "The dog sleeps.")
    assert echoes(trace) == {
        "echo": (DOG, DOG),
        "carried back": (DOG, DOG),
        "round trip": (trace.translation,) * 2,
        "swap test": ("The dog sleeps.",) * 2,
    }
    assert [word.text for word in trace.stages["input"].words] == DOG.split()
    tokens = trace.stages["decoder"].tokens
    assert "".join(own.text for own in tokens).strip() == trace.translation
    assert all(own.probability + sum(p for _, p in own.rivals) <= 1.001 for own in tokens)
    assert all(len(own.rivals) == 3 and own.text not in dict(own.rivals) for own in tokens)
    alternatives = trace.stages["search"].alternatives
    assert alternatives[0].role == "output"
    assert [own.text for own in alternatives if own.role == "reference"] == ["The dog sleeps."]
    assert len({own.text for own in alternatives}) == len(alternatives)


def test_a_known_sentence_is_its_own_nearest_neighbour(debugger):
    text = samples("de", "learn")[7]
    nearest, second, _ = one(debugger, text).stages["encoder"].neighbours
    assert (nearest.text, nearest.similarity) == (text, pytest.approx(1, abs=0.01))
    assert second.similarity < 0.9


def test_what_went_past_the_model_and_what_it_shatters_is_shown(debugger):
    stage = one(debugger, "Schreib hilfe@example.org vom Xylophon.").stages["input"]
    assert [(own.text, own.stand_in) for own in stage.carried] == [("hilfe@example.org", "Peter")]
    assert {own.text: own.mark for own in stage.words[1:]} == {
        "Peter": "stand-in",
        "vom": "",
        "Xylophon.": "shattered",
    }


def test_the_alternative_that_the_user_picked_is_the_one_explained(starter, debugger):
    second = starter.translate([DOG], alternatives=1)[0].sentences[0].candidates[1]
    trace = one(debugger, DOG, translation=second.text)
    [output] = [own for own in trace.stages["search"].alternatives if own.role == "output"]
    assert (output.text, output.score) == (second.text, pytest.approx(second.score, abs=0.02))


def test_a_wrong_translation_that_was_typed_is_riskier_and_its_word_is_named(debugger):
    trace = one(debugger, DOG, translation="The cat is sleeping.")
    assert trace.translation == echoes(trace)["round trip"][0] == "The cat is sleeping."
    assert trace.risk > 3 * one(debugger, DOG).risk
    assert "Hund" in trace.words
    assert trace.verdict == "inconclusive"  # No stage wrote it.


@pytest.mark.parametrize(
    ("source", "start", "expected"),
    [
        (DOG, "A", "A dog is sleeping."),
        (DOG, "The dog is sleeping.", "The dog is sleeping."),
        (f"{DOG} Es schneit.", "The dog is sleeping. It is", "The dog is sleeping. It is snowing."),
        ("Schreib an hilfe@example.org.", "Write hilfe@example.org", "Write hilfe@example.org."),
    ],
)
def test_the_output_goes_on_from_a_forced_start(debugger, source, start, expected):
    assert one(debugger, source, start=start).translation == expected


def test_a_meaning_takes_the_place_of_the_bridge(debugger):
    trace = one(debugger, DOG, meaning="The cat sleeps.")
    assert (trace.translation, trace.stages["bridge"].state) == ("The cat sleeps.", "unchecked")
    assert trace.verdict != "bridge"


def test_a_word_depends_on_its_source_word_and_on_nothing_in_another_sentence(debugger):
    found = debugger.influence(Case(f"{DOG} Es schneit."))
    losses = dict(zip(found.output, found.losses, strict=True))
    for word, source in (("dog", "Hund"), ("sleeping", "schläft"), ("snowing", "schneit")):
        assert max(zip(losses[word], found.source, strict=True))[1] == source
    assert not any(losses["dog"][found.source.index("Es") :])


def test_english_makes_its_round_trip(debugger):
    whole, broken = map(debugger.round_trip, ("The dog sleeps.", "The archaeopteryx sleeps."))
    assert whole.echo.returned == "The dog sleeps." and whole.measures[0].grade == "usual"
    assert "“archaeopteryx”" in broken.finding and broken.measures[0].grade != "usual"


def test_leaving_out_the_alternatives_changes_nothing_else(debugger):
    def rest(trace):
        return msgspec.structs.replace(trace, stages=trace.stages | {"search": None})

    cases = [Case(DOG, "The dog is asleep."), Case(AWKWARD[2])]
    whole, bare = (debugger.trace(cases, alternatives=wanted) for wanted in (True, False))
    assert list(map(rest, bare)) == list(map(rest, whole))
    assert not any(own.role == "beam" for trace in bare for own in trace.stages["search"].alternatives)


def test_progress_is_reported_and_can_cancel(debugger, monkeypatch):
    monkeypatch.setattr("balm_core.diagnosis.debugger.BLOCK", 2)
    seen = []

    def progress(_, done, total):
        seen.append((done, total))
        if done:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        debugger.trace([Case(DOG)] * 9, progress=progress)
    assert seen == [(0, 9), (2, 9)]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda m: m.diagnose(DOG), "list of texts"),
        (lambda m: m.diagnose([DOG], []), "1 texts but 0 references"),
        (lambda m: m.diagnose(["a" * (LONGEST_TRACED + 1)]), "at most 20,000"),
        (lambda m: m.diagnose([DOG], beam=0), "beam"),
        (lambda m: m.debugger().trace([Case(DOG, start="A", meaning="B")]), "one thing at a time"),
        (lambda m: m.debugger().trace([Case(DOG, start="word " * 200)]), "longer than the decoder"),
        (lambda m: m.debugger().trace([Case(DOG, translation="word " * 200)]), "lined up"),
        (lambda m: m.debugger().round_trip("…"), "no words"),
    ],
)
def test_a_mistake_is_named(starter, debugger, call, cause):
    with pytest.raises(balm_core.BalmError, match=cause):
        call(starter)


def test_a_model_without_a_part_says_which_check_is_missing_and_does_not_guess(tmp_path):
    model = balm_core.load(toys.save(toys.thesis_like(), tmp_path / "toy"), precision="float32")
    [trace] = model.diagnose(["Pes spi."], ["The dog sleeps."])
    [missing] = trace.stages["encoder"].missing
    assert (missing.recipe, missing.language) == ("autoencoder", "cs")
    assert "no Czech decoder" in trace.stages["encoder"].finding
    assert [trace.stages[name].state for name in ("encoder", "bridge")] == ["unchecked"] * 2
    assert trace.verdict == "inconclusive"
    with pytest.raises(balm_core.BalmError, match="no bridge from English"):
        model.debugger(reverse=True)


def test_a_trace_is_saved_and_opened_with_the_users_verdict(debugger, tmp_path):
    trace = msgspec.structs.replace(one(debugger, AWKWARD[1], "Cold."), own_verdict="bridge", note="Schnee ☃")
    save_trace(trace, tmp_path / "trace.json")
    assert open_trace(tmp_path / "trace.json") == trace


def test_a_trace_of_the_longest_text_opens_again(tmp_path):
    trace = open_trace(FROZEN)
    stage, times = trace.stages["decoder"], LONGEST_TRACED // len(trace.source)
    stages = trace.stages | {"decoder": msgspec.structs.replace(stage, tokens=stage.tokens * times)}
    save_trace(msgspec.structs.replace(trace, stages=stages), tmp_path / "long.json")
    assert (tmp_path / "long.json").stat().st_size > LONGEST_TEXT
    assert open_trace(tmp_path / "long.json").stages == stages


def test_a_released_trace_opens_whole():
    trace = open_trace(FROZEN)
    assert (trace.own_verdict, trace.note) == ("decoder", "A rare word.")
    assert msgspec.json.decode(msgspec.json.encode(trace)) == msgspec.json.decode(FROZEN.read_bytes())


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{", "not a saved trace"), ("[]", "not a saved"), ('{"format_version": 99}', "newer")],
)
def test_another_file_is_refused(tmp_path, content, cause):
    (tmp_path / "other.json").write_text(content)
    with pytest.raises(balm_core.BalmError, match=cause):
        open_trace(tmp_path / "other.json")
