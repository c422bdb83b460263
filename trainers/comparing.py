"""Making the before-and-after report."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from balm_core import scoring
from balm_core.corpora.corpus import Progress
from balm_core.model import Model
from balm_core.samples import samples
from trainers.data.material import Material, Texts, some
from trainers.report import MARGIN, Change, Comparison, Outcome, Report, Scores

MOST_COMPARED, MOST_TAUGHT = 2000, 200  # sentences; corrections count as the first
Kind = Literal["taught", "held-out", "general"]


def compare(before: Model | None, after: Model, material: Material, progress: Progress) -> Report:
    sets = list(_sets(after, material))
    comparisons: list[Comparison] = []
    total = sum(len(texts[source]) for _, _, texts, source, _ in sets)
    for name, kind, texts, source, target in sets:
        progress("Comparing before and after", sum(len(own.changes) for own in comparisons), total)
        sources, references = texts[source], texts[target]
        old, new = (_outputs(model, sources, source, target) for model in (before, after))
        assert new is not None
        earlier: list[str] | list[None] = old or [None] * len(new)
        changes = tuple(
            Change(*row, outcome(*row[1:])) for row in zip(sources, references, earlier, new, strict=True)
        )
        scores = _scores(old, references) if old else None
        comparisons.append(Comparison(name, kind, scores, _scores(new, references), changes))
    return Report(scoring.signatures(), tuple(comparisons))


def outcome(reference: str, before: str | None, after: str) -> Outcome:
    if after == before:
        return "unchanged"
    if is_exact(after, reference):
        return "fixed"
    gain = scoring.chrf([after], [reference]) - scoring.chrf([before or ""], [reference])
    if gain <= -MARGIN or (before and is_exact(before, reference)):
        return "broken"
    return "better" if gain >= MARGIN else "reworded"


def is_exact(output: str, reference: str) -> bool:
    return output.split() == reference.split()


def _sets(model: Model, material: Material) -> Iterator[tuple[str, Kind, Texts, str, str]]:
    config, random = model.config, np.random.default_rng(0)
    direction = material.languages[0], material.languages[-1]
    most = MOST_TAUGHT if material.is_held_out else MOST_COMPARED
    yield "Your training data", "taught", some(material.pairs(), most, random), *direction
    if material.is_held_out:
        yield "Your validation data", "held-out", material.validation, *direction
    if material.test[direction[0]]:
        yield "Your test data", "held-out", some(material.test, MOST_COMPARED, random), *direction
    general = {code: samples(code, "check") for code in config.languages}
    for source in sorted(general, key=lambda code: code != direction[0]) if all(general.values()) else ():
        if config.translates_from(source):
            yield (
                f"General text, {source} to {config.other(source)}",
                "general",
                general,
                source,
                config.other(source),
            )


def _outputs(model: Model | None, texts: list[str], source: str, target: str) -> list[str] | None:
    """None if the model cannot do this."""
    if model is None or not {source, target} <= model.config.languages.keys():
        return None
    if source == target and model.config.language(source).decoder:
        return [result.text for result in model.reconstruct(texts, source)]
    if source != target and model.config.translates_from(source):
        return [result.text for result in model.translate(texts, reverse=source == model.config.target)]
    return None


def _scores(outputs: list[str], references: list[str]) -> Scores:
    bleu, chrf = (round(metric(outputs, references), 2) for metric in (scoring.bleu, scoring.chrf))
    return Scores(bleu, chrf, sum(map(is_exact, outputs, references)))
