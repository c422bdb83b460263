"""What an evaluation returns. Plain records, which import nothing heavy, and are also the exported JSON."""

from typing import Literal

from msgspec import Struct

from balm_core.diagnosis.trace import STAGES, Origin, Verdict

FORMAT_VERSION = 1
STARTER = "starter"  # the name of the model that ships with BALM
RESAMPLES, SEED = 1000, 12345  # sacreBLEU's
SIGNIFICANT = 0.05
FEWEST_TO_TRUST = 30  # pairs; resampling fewer says little about a corpus

Interval = tuple[float, float]  # holds 95% of the resamples
Grouping = Literal["overall", "length", "rarity"]


# The cycle collector ignores rows, or it would stall the window each time it walked a large corpus.
class Row(Struct, frozen=True, omit_defaults=True, gc=False):
    corpus: str
    line: int  # in the corpus's file
    source: str
    reference: str
    translation: str
    chrf: float
    words: int  # in the source
    other: str | None = None  # the second model's translation
    other_chrf: float | None = None
    verdict: Verdict | None = None  # None if it was not diagnosed
    risk: float | None = None
    explanation: str = ""
    rarity: int | None = None  # the most pieces that one source word is cut into

    @property
    def lead(self) -> float:
        """In chrF, over the second model."""
        return 0.0 if self.other_chrf is None else self.chrf - self.other_chrf


class Group(Struct, frozen=True):
    """The verdicts on some of the diagnosed sentences."""

    by: Grouping
    name: str
    sentences: int
    errors: int  # those with a stage at fault, so not the inconclusive ones
    verdicts: dict[Verdict, int]
    shares: dict[Verdict, float]  # each stage's, of the errors

    @property
    def culprits(self) -> list[Verdict]:
        """The stages that cause the most errors."""
        most = max(self.verdicts[stage] for stage in STAGES)
        return [stage for stage in STAGES if self.verdicts[stage] == most > 0]


class Scores(Struct, frozen=True):
    model: str
    bleu: float
    chrf: float
    bleu_interval: Interval
    chrf_interval: Interval


class Difference(Struct, frozen=True):
    """The first model's score, less the second's."""

    value: float
    interval: Interval
    p: float  # two-sided


class Comparison(Scores, frozen=True):
    """The second model's scores, and the paired test."""

    bleu_difference: Difference
    chrf_difference: Difference
    wins: int  # sentences on which the first model has the higher chrF
    losses: int
    most_different: tuple[Row, ...]


class CorpusRead(Struct, frozen=True):
    name: str
    pairs: int
    layout: str
    findings: tuple[str, ...]


class Evaluation(Scores, frozen=True):
    pairs: int
    signatures: tuple[str, ...]
    origin: Origin
    device: str
    precision: str
    corpora: tuple[CorpusRead, ...]
    notes: tuple[str, ...] = ()
    against: Comparison | None = None
    diagnosed: int = 0
    groups: tuple[Group, ...] = ()  # the overall one first; none is empty
    format_version: int = FORMAT_VERSION
    rows: tuple[Row, ...] = ()

    @property
    def warnings(self) -> list[str]:
        """Everything that bears on how far the figures can be trusted."""
        named = len(self.corpora) > 1
        found = [f"{own.name}: " * named + finding for own in self.corpora for finding in own.findings]
        return [*found, *self.notes]


class Step(Struct, frozen=True):
    """An evaluation's progress, and what it has found since the last step."""

    activity: str
    done: int = 0
    total: int = 0  # 0 if it is unknown
    rows: tuple[Row, ...] = ()  # They end at `done`, and replace any earlier versions of themselves.
    summary: Evaluation | None = None  # without rows

    def update(self, rows: list[Row]) -> None:
        rows[self.done - len(self.rows) : self.done] = self.rows
