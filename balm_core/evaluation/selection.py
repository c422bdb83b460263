"""Filtering and sorting an evaluation's rows, a slice at a time, so that a window can go on answering."""

import heapq
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from balm_core.diagnosis.trace import RISKY, STAGES, VERDICTS, WRONG
from balm_core.evaluation.blame import group_of
from balm_core.evaluation.records import Group, Row

Test = Callable[[Row], bool]

SLICE = 1000  # rows
ERRORS = "Any stage at fault"


def _has(*verdicts: str) -> Test:
    return lambda row: row.verdict in verdicts


# By what they look at, then by name. The first of each kind is what is shown until the user chooses.
FILTERS: dict[str, dict[str, Test]] = {
    "verdict": {
        "Any verdict": lambda row: True,
        ERRORS: _has(*STAGES),
        **{verdict: _has(verdict) for verdict in VERDICTS},
    },
    "risk": {
        "Any risk": lambda row: True,
        f"Risk from {RISKY:.0%}": lambda row: row.risk is not None and row.risk >= RISKY,
        f"Risk below {RISKY:.0%}": lambda row: row.risk is not None and row.risk < RISKY,
    },
    "chrF": {
        "Any chrF": lambda row: True,
        f"chrF below {WRONG}": lambda row: row.chrf < WRONG,
        f"chrF from {WRONG}": lambda row: row.chrf >= WRONG,
        "Exactly right": lambda row: row.translation == row.reference,
    },
    "winner": {
        "All that differ": lambda row: row.other != row.translation,
        "The first model wins": lambda row: row.lead > 0,
        "The second model wins": lambda row: row.lead < 0,
    },
}
ORDERS: dict[str, Callable[[Row], Any]] = {
    "line": lambda row: (row.corpus, row.line),
    "source": lambda row: _folded(row.source),
    "translation": lambda row: _folded(row.translation),
    "reference": lambda row: _folded(row.reference),
    "other": lambda row: _folded(row.other or ""),
    "verdict": lambda row: (*STAGES, "inconclusive", "ok", None).index(row.verdict),
    "risk": lambda row: -1 if row.risk is None else row.risk,
    "chrf": lambda row: row.chrf,
    "lead": lambda row: abs(row.lead),
}


@dataclass(frozen=True)
class Query:
    order: str  # a key of ORDERS
    descending: bool = False
    text: str = ""  # Each of its words must occur in one of a row's texts.
    tests: tuple[Test, ...] = ()
    group: Group | None = None


def select(rows: Sequence[Row], query: Query, chosen: list[int]) -> Iterator[None]:
    """Fills `chosen` with the indices of the rows that match, in order. It yields after each slice."""
    tests, key = list(query.tests), ORDERS[query.order]
    if group := query.group:
        tests.append(lambda row: row.verdict is not None and group_of(row, group.by) == group.name)
    if wanted := _folded(query.text).split():
        tests.append(lambda row: all(map(_searched(row).__contains__, wanted)))
    keys: dict[int, Any] = {}
    runs = []
    for start in range(0, len(rows), SLICE):
        own = enumerate(rows[start : start + SLICE], start)
        found = {index: key(row) for index, row in own if all(test(row) for test in tests)}
        keys |= found
        runs.append(sorted(found, key=found.__getitem__, reverse=query.descending))
        yield
    merged = heapq.merge(*runs, key=keys.pop, reverse=query.descending)
    while part := list(islice(merged, SLICE)):
        chosen += part
        yield


def _searched(row: Row) -> str:
    return _folded("\n".join((row.source, row.translation, row.reference, row.other or "")))


def _folded(text: str) -> str:
    """Without case, and with each accent after its letter, so that Ä sorts among the As."""
    return unicodedata.normalize("NFD", text).casefold()
