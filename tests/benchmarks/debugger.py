"""The risk, false alarms, foreign input and speed: `python -m tests.benchmarks.debugger [PART...]`."""

import json
import subprocess
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

import balm_core
from balm_core import scoring
from balm_core.diagnosis.trace import WRONG
from tests import corpora

TEST_SETS = ("Multi30k test2017", "Tatoeba test", "Multi30k test2016", "NTREX")
LABELS = Path(__file__).with_name("natural_verdicts.json")


@cache
def model():
    return balm_core.load()


@cache
def traced(name):
    """Without the references; and each sentence's chrF."""
    german, english = (side[: 300 if name == "NTREX" else None] for side in corpora.read(name))
    traces = model().diagnose(german)
    chrf = [scoring.chrf([own.translation], [meant]) for own, meant in zip(traces, english, strict=True)]
    return traces, english, np.array(chrf)


def risk():
    print("| Set | AUROC | 95% interval | Log-probability | Gain | Mean risk | Wrong | Calibration error |")
    for name in TEST_SETS:
        traces, _, chrf = traced(name)
        risks = np.array([own.risk for own in traces])
        outputs = (
            [a.score for a in own.stages["search"].alternatives if a.role == "output"] for own in traces
        )
        scores = np.array([own[0] if own else 0 for own in outputs])
        worst, wrong = chrf <= np.quantile(chrf, 0.25), chrf < WRONG
        draws = np.random.default_rng(0).integers(len(chrf), size=(200, len(chrf)))
        low, high = np.quantile([roc_auc_score(worst[rows], risks[rows]) for rows in draws], [0.025, 0.975])
        own, base = roc_auc_score(worst, risks), roc_auc_score(worst, -scores)
        tenths = np.minimum(risks * 10, 9).astype(int)
        error = np.abs(np.bincount(tenths, risks - wrong)).sum() / len(risks)
        print(
            f"| {name} | {own:.3f} | {low:.3f} to {high:.3f} | {base:.3f} | {own - base:+.3f} "
            f"| {risks.mean():.0%} | {wrong.mean():.0%} | {error:.3f} |",
            flush=True,
        )


def alarms():
    exact = [
        t for name in TEST_SETS for t, meant, _ in zip(*traced(name), strict=True) if t.translation == meant
    ]
    print(
        f"Of {len(exact)} exact translations, without the reference:", Counter(own.verdict for own in exact)
    )
    again = model().diagnose([own.source for own in exact], [own.translation for own in exact])
    print("With it:", Counter(own.verdict for own in again))
    german = [own for name in TEST_SETS for own in traced(name)[0]]
    print(f"German taken for foreign: {sum(own.foreign for own in german)} of {len(german)}")
    foreign = {code: corpora.captions("test_2016_flickr", code) for code in ("en", "cs", "fr")}
    for name, lines in (foreign | {"en, Tatoeba test": corpora.read("Tatoeba test")[1]}).items():
        traces = model().diagnose(lines[:500])
        print(f"Flagged of {len(traces)}, {name}: {np.mean([own.foreign for own in traces]):.1%}", flush=True)


def natural():
    """The 50 fault verdicts that were read. A label holds for as long as its verdict stays the same."""
    labels = json.loads(LABELS.read_text(encoding="utf-8"))["verdicts"]
    tally = Counter()
    for label in labels:
        source, reference = (side[label["line"] - 1] for side in corpora.read(label["set"]))
        [trace] = model().diagnose([source], [reference] if label["reference"] else None)
        tally[label["reference"], label["label"] if trace.verdict == label["verdict"] else "changed"] += 1
    for (has_reference, label), count in sorted(tally.items()):
        print("With a reference," if has_reference else "Without,", f"{label}: {count}")


def speed():
    model().debugger().prepare()
    for name in ("Multi30k test2016", "Tatoeba test", "NTREX"):
        pairs = list(zip(*corpora.read(name), strict=True))[:1000]
        times = []
        for source, reference in pairs[:100]:
            start = time.perf_counter()
            model().diagnose([source], [reference])
            times.append(1000 * (time.perf_counter() - start))
        lines, start = "".join(f"{a}\t{b}\n" for a, b in pairs).encode(), time.perf_counter()
        command = [sys.executable, "-m", "balm_cli", "diagnose", "--json"]
        subprocess.run(command, input=lines, stdout=subprocess.DEVNULL, check=True)
        one = f"{np.median(times):.0f} ms, 95% under {np.quantile(times, 0.95):.0f} ms"
        print(f"{name}: one trace {one}; {len(pairs):,} in {time.perf_counter() - start:.1f} s", flush=True)


if __name__ == "__main__":
    for part in (risk, alarms, natural, speed):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
