import math

import msgspec
import numpy as np
import pytest

import balm_core
from balm_core import paths
from balm_core.diagnosis.calibrating import _risk_weights
from balm_core.diagnosis.calibration import LEVELS, PRIOR, PRIOR_BIAS, VERSION, Calibration, from_stored
from balm_core.diagnosis.familiarity import Space
from balm_core.diagnosis.measures import likeness
from tests import toys


def test_a_strain_is_read_between_the_levels_and_goes_on_past_the_last():
    calibration = Calibration(usual={"unfamiliarity": tuple(map(math.exp, LEVELS))})
    for strain in (-1.1, 0, 0.3, 2.5, 7):
        assert calibration.strains({"unfamiliarity": math.exp(strain)}) == {
            "unfamiliarity": pytest.approx(strain)
        }
    assert calibration.strains({"unfamiliarity": 1e-9, "echo": 1.0}) == {"unfamiliarity": LEVELS[0]}


def test_a_perfect_echo_is_usual_and_a_close_one_is_no_worse_than_its_rank():
    calibration = Calibration(usual={"echo": (1.0,) * 15 + (0.9, 0.8, 0.7, 0.6, 0.5, 0.4)})
    perfect, close, poor = (calibration.strains({"echo": own})["echo"] for own in (1.0, 0.9, 0.1))
    assert perfect <= 0
    assert close == pytest.approx(1.25)
    assert poor > 2.5


def test_a_thought_is_unfamiliar_by_where_it_strays_and_not_by_how_far():
    language = toys.thesis_like(width=32).config.language("cs")
    thoughts = np.random.default_rng(0).normal(5, [1.0] * 16 + [0.01] * 16, (200, 32)).astype(np.float32)
    space, steps = Space.of(thoughts, language), np.eye(32, dtype=np.float32)
    usual = space.distance(thoughts[0])
    assert space.distance(thoughts[0] + 3 * steps[0]) < 1.2 * usual
    assert space.distance(thoughts[0] + steps[-1]) > 10 * usual


def test_the_risk_keeps_its_prior_on_little_data_and_follows_much():
    def fitted(count):
        rows = [{"length": PRIOR["length"][1] + (-1) ** index} for index in range(count)]
        bias, *weights = _risk_weights(rows, np.array([0.0, 100.0] * (count // 2)))
        return bias, dict(zip(PRIOR, weights, strict=True))

    (few_bias, few), (_, many) = fitted(2), fitted(2000)
    assert few["length"] < 0.3 and abs(few_bias - PRIOR_BIAS) < 1
    assert many["length"] > 4
    assert many["margin"] == PRIOR["margin"][0]


def test_likeness_weighs_what_is_missing_above_what_is_added():
    assert likeness("abc", "abc") == 1
    assert likeness("abc", "xyz") == 0
    assert (likeness("abc", "ab"), likeness("ab", "abc")) == (5 / 6, 5 / 9)


def test_the_starter_is_calibrated_both_ways_and_ships_no_text_for_it(starter):
    for code in ("de", "en"):
        calibration = from_stored(starter.manifest.card.calibration[code])
        assert calibration.pairs > 2000
        assert len(msgspec.json.encode(calibration)) < 20_000


@pytest.mark.parametrize(
    "change", [{"version": VERSION + 1}, {"usual": {"echo": [1]}}, {"weights": {}}, {"bias": ""}]
)
def test_a_calibration_that_does_not_fit_this_version_is_not_used(starter, change):
    assert from_stored(starter.manifest.card.calibration["de"] | change) is None


def test_a_model_stored_without_one_is_calibrated_once(toy_folder, monkeypatch):
    monkeypatch.setattr(
        "balm_core.diagnosis.calibrating.samples",
        lambda code, _: [own for _, own in toys.PAIRS] * (code == "en"),
    )
    steps = []
    first, second = (
        balm_core.load(toy_folder, precision="float32").debugger().prepare(lambda *step: steps.append(step))
        for _ in range(2)
    )
    assert first == second and first.pairs == len(toys.PAIRS)
    assert len(steps) == 1
    assert list(paths.cache_home().glob("debugger/*calibration*"))
