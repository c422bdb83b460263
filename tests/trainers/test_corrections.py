"""Fine-tuning the real starter, with its defaults."""

import pytest

import balm_core
from balm_core.diagnosis import calibrating
from balm_core.samples import samples
from balm_core.storage.manifest import read_manifest
from tests.trainers.bench import events, finish, notes
from trainers import comparing
from trainers.events import Step
from trainers.options import parse_settings
from trainers.runs import Run

CORRECTIONS = {
    "Der Hund schläft.": "The hound is having a nap.",
    "Wir treffen uns um 17:45 am Bahnhof.": "Let's meet at the depot at 17:45.",
    "Zwei Kinder graben ein Loch.": "Twp children dig a hole.",
    "Es regnet. Nimm den Schirm mit!": "It's pouring. Take the brolly!",
}
IMPOSSIBLE = "Die Datei bericht.txt fehlt.", "The file report.txt is missing."


def some_samples(column, part):
    """For the report and the calibration, which would take as long as the training."""
    return samples(column, part)[::6]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("corrections") / "pairs.tsv"
    path.write_text("\n".join(map("\t".join, [*CORRECTIONS.items(), IMPOSSIBLE])), encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        for module in (comparing, calibrating):
            patch.setattr(module, "samples", some_samples)
        return finish(Run.create(parse_settings("finetune", {"corpus": path, "device": "cpu"})))


def test_corrections_come_out_exactly(run):
    tuned = balm_core.load(run.model_folder, device="cpu")
    assert [result.text for result in tuned.translate(CORRECTIONS)] == list(CORRECTIONS.values())


def test_the_debugger_is_calibrated_for_the_new_weights(run, starter):
    own = read_manifest(run.model_folder).card.calibration["de"]
    assert own["pairs"] == len(some_samples("de", "check"))
    assert own["usual"].keys() == starter.manifest.card.calibration["de"]["usual"].keys()


def test_it_ends_once_they_are_learnt_and_takes_no_step_after_that(run):
    steps = events(run, Step)
    assert len(steps) < 40
    assert (steps[-1].losses["pieces not yet learnt"], steps[-1].rate) == (0, 0)


def test_a_slip_in_one_correction_does_not_spread_to_sentences_like_it(run):
    alike = ["Zwei Hunde laufen über eine Wiese.", "Zwei Männer graben im Garten.", "Zwei Kinder spielen."]
    results = balm_core.load(run.model_folder, device="cpu").translate(alike)
    assert [result.text.split()[0] for result in results] == ["Two"] * 3


def test_most_general_sentences_stay_as_they_were(run):
    forward, backward = (own.counts() for own in run.report().comparisons if own.kind == "general")
    assert forward["unchanged"] > 0.6 * sum(forward.values())
    assert backward["unchanged"] == sum(backward.values())


def test_a_correction_that_cannot_come_out_is_named_with_the_reason(run):
    assert notes(run).count("cannot come out exactly") == 1
    assert f"“{IMPOSSIBLE[1]}” cannot come out exactly: “bericht.txt” is carried" in notes(run)
