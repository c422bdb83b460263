"""Making a calibration from sentence pairs that the model has not learnt."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from msgspec.structs import replace

from balm_core import scoring
from balm_core.corpora.corpus import Progress
from balm_core.diagnosis.calibration import LEVELS, PRIOR, PRIOR_BIAS, Calibration, features
from balm_core.diagnosis.familiarity import Space
from balm_core.diagnosis.measures import GAUGES, SPACES, Values, measure, wrongness
from balm_core.diagnosis.probe import BLOCK, Joints, Probe
from balm_core.diagnosis.trace import WRONG, Case
from balm_core.limits import DEFAULT_BEAM, LONGEST_TRACED
from balm_core.samples import samples
from balm_core.text.pipeline import Pipeline

CALIBRATING = "Calibrating the debugger"
SAMPLES = "BALM's sample pairs"
FEWEST = 8  # thoughts; with fewer there is no calibration
MOST = 5000  # pairs; more would change little
PRIOR_WEIGHT = 1.0  # the inverse of each weight's variance


def calibrate(
    probe: Probe, pairs: Sequence[tuple[str, str]], names: Sequence[str], progress: Progress | None = None
) -> Calibration:
    """On `pairs`, from the corpora called `names`, and on the samples if there are any in these languages."""
    if general := list(zip(samples(probe.source, "check"), samples(probe.target, "check"), strict=False)):
        pairs, names = [*pairs, *general], [*names, SAMPLES]
    cases = [Case(*pair) for pair in pairs if max(map(len, pair)) <= LONGEST_TRACED]
    cases = [cases[index] for index in np.random.default_rng(0).permutation(len(cases))[:MOST]]
    seen: list[tuple[Joints, float]] = []
    for start in range(0, len(cases), BLOCK):
        if progress:
            progress(CALIBRATING, start, len(cases))
        for own in probe(cases[start : start + BLOCK], DEFAULT_BEAM, alternatives=False):
            chrf = scoring.chrf([own.text], [own.case.reference])
            seen += [(joints, chrf) for joints in own.joints]
    return fit(probe, seen, ", ".join(names), len(cases))


def calibrate_alone(probe: Probe, progress: Progress | None) -> Calibration:
    """With no corpus. For a source language without samples, the model writes that side of them."""
    if samples(probe.source, "check") or not probe.runner.config.translates_from(probe.target):
        return calibrate(probe, [], [], progress)
    targets, back = samples(probe.target, "check"), Pipeline(probe.runner, probe.target, probe.source)
    pairs = [(own.text, own.source) for own in back(targets, DEFAULT_BEAM, 0)]
    # Such pairs show what is usual, but not which translations are wrong.
    made, prior = calibrate(probe, pairs, [f"{SAMPLES}, translated back"], progress), Calibration()
    return replace(made, weights=prior.weights, bias=prior.bias)


def fit(probe: Probe, seen: list[tuple[Joints, float]], data: str, pairs: int) -> Calibration:
    """`seen` has each thought with the chrF of its text, in random order."""
    if len(seen) < FEWEST:
        return Calibration()
    config, pieces, half = probe.runner.config, probe.runner.pieces, len(seen) // 2
    spaces = {
        name: Space.of(np.array([getattr(joints, field) for joints, _ in seen[:half]]), config.language(code))
        for (name, field), code in zip(SPACES.items(), (probe.source, probe.target), strict=True)
    }
    # A thought is too near a space that was fitted to it, so only the second half says what is usual there.
    rows = [
        measure(joints, pieces[probe.source], pieces[probe.target], spaces if index >= half else {})
        for index, (joints, _) in enumerate(seen)
    ]
    chrf = np.array([score for _, score in seen])
    is_good = chrf >= min(WRONG, float(np.median(chrf)))  # A weak model has at least its better half.
    usual = {}
    for name in GAUGES:
        if values := [row[name] for row, good in zip(rows, is_good, strict=True) if good and name in row]:
            usual[name] = _levels(name, values)
    bias, *weights = _risk_weights(rows, chrf)
    return Calibration(
        data=data,
        pairs=pairs,
        usual=usual,
        spaces=spaces,
        weights=dict(zip(PRIOR, weights, strict=True)),
        bias=bias,
    )


def _levels(name: str, values: list[float]) -> tuple[float, ...]:
    ordered = sorted(values, key=GAUGES[name].badness)
    places = (min(int(NormalDist().cdf(level) * len(ordered)), len(ordered) - 1) for level in LEVELS)
    return tuple(float(f"{ordered[place]:.5g}") for place in places)


def _risk_weights(rows: list[Values], chrf: np.ndarray) -> list[float]:
    """Logistic regression by Newton's method. Unlike scikit-learn's, it shrinks towards a prior, not zero."""
    inputs = np.array([[1.0, *features(row).values()] for row in rows])
    wrong = wrongness(chrf)
    prior = np.array([PRIOR_BIAS, *(weight for weight, _ in PRIOR.values())])
    # The curvature at a risk of one half bounds every other, so no step can overshoot.
    inverse = np.linalg.inv(inputs.T @ inputs / 4 + PRIOR_WEIGHT * np.eye(len(prior)))
    weights = prior
    for _ in range(200):
        risks = 0.5 + 0.5 * np.tanh(inputs @ weights / 2)
        weights = weights - inverse @ (inputs.T @ (risks - wrong) + PRIOR_WEIGHT * (weights - prior))
    return weights.round(4).tolist()
