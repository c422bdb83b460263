"""The share of the errors that each stage causes: overall, by sentence length and by word rarity."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from balm_core.diagnosis.trace import STAGES, VERDICTS, Trace, Verdict
from balm_core.evaluation.records import Group, Grouping, Row

UNKNOWN = 99  # the rarity of a word that the model has no pieces for
# Each group's name, after the least value that falls into it.
GROUPS: dict[Grouping, dict[int, str]] = {
    "overall": {0: "All sentences"},
    "length": {0: "1–5 words", 6: "6–10 words", 11: "11–15 words", 16: "16–25 words", 26: "26+ words"},
    "rarity": {0: "Common (1 piece)", 2: "Uncommon (2 pieces)", 3: "Rare (3 pieces)", 4: "Very rare (4+)"},
}
TITLES: dict[Grouping, str] = {"overall": "", "length": "By sentence length", "rarity": "By rarest word"}


def rarity(trace: Trace) -> int:
    """A tokenizer keeps frequent words whole, and cuts a word the finer the less it has seen of it."""
    read = trace.stages["input"]
    if any(span.unknown for span in read.carried):
        return UNKNOWN
    words = (word.pieces for word in read.words if word.mark != "stand-in")
    return max([1, *(sum(any(map(str.isalpha, piece)) for piece in pieces) for pieces in words)])


def group_of(row: Row, by: Grouping) -> str:
    value = row.words if by == "length" else row.rarity or 0
    return GROUPS[by][max(least for least in GROUPS[by] if least <= value)]


class Tally:
    def __init__(self) -> None:
        self._counts: dict[str, Counter[Verdict]] = defaultdict(Counter)

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if row.verdict:
                for by in GROUPS:
                    self._counts[group_of(row, by)][row.verdict] += 1

    def groups(self) -> tuple[Group, ...]:
        names = ((by, name) for by, own in GROUPS.items() for name in own.values())
        return tuple(_group(by, name, self._counts[name]) for by, name in names if name in self._counts)


def _group(by: Grouping, name: str, counts: Counter[Verdict]) -> Group:
    errors = sum(counts[stage] for stage in STAGES)
    shares: dict[Verdict, float] = {stage: counts[stage] / max(errors, 1) for stage in STAGES}
    return Group(by, name, counts.total(), errors, {verdict: counts[verdict] for verdict in VERDICTS}, shares)
