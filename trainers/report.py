"""The before-and-after report of a run: `report.json`."""

from collections import Counter
from typing import Literal, get_args

from msgspec import Struct

# fixed: now exactly the reference. broken: it was and is no longer, or its chrF fell by MARGIN.
# better: its chrF rose by MARGIN. reworded: another text, about as good. unchanged: the same text.
Outcome = Literal["fixed", "better", "unchanged", "reworded", "broken"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
MARGIN = 15


class Scores(Struct, frozen=True):
    bleu: float
    chrf: float
    exact: int  # sentences that equal their reference


class Change(Struct, frozen=True, gc=False):
    source: str
    reference: str
    before: str | None  # None if no earlier model could do this
    after: str
    outcome: Outcome


class Comparison(Struct, frozen=True):
    """Two models on one set of sentences, through the whole pipeline with its default settings."""

    name: str
    kind: Literal["taught", "held-out", "general"]  # the training data, the user's other data, the samples
    before: Scores | None
    after: Scores
    changes: tuple[Change, ...]

    def counts(self) -> dict[Outcome, int]:
        counted = Counter(change.outcome for change in self.changes)
        return {outcome: counted[outcome] for outcome in OUTCOMES}

    def __str__(self) -> str:
        name, after = f"{self.name} ({len(self.changes):,})", self.after
        if (before := self.before) is None:
            return f"{name}: BLEU {after.bleu:.1f}, chrF {after.chrf:.1f}, {after.exact:,} exact."
        counts = ", ".join(f"{count:,} {outcome}" for outcome, count in self.counts().items() if count)
        return (
            f"{name}: BLEU {before.bleu:.1f} to {after.bleu:.1f}, "
            f"chrF {before.chrf:.1f} to {after.chrf:.1f}, "
            f"exact {before.exact:,} to {after.exact:,}; {counts}."
        )


class Report(Struct, frozen=True):
    signatures: tuple[str, ...]  # sacreBLEU's, of BLEU and of chrF
    comparisons: tuple[Comparison, ...]
