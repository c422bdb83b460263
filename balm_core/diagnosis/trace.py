"""What the debugger returns. Plain records, which import nothing heavy, and are also the saved format."""

from typing import Literal, Self, get_args

from msgspec import Struct

from balm_core.storage.manifest import Manifest

FORMAT_VERSION = 1

StageName = Literal["input", "encoder", "bridge", "decoder", "search"]
Verdict = Literal["ok", "input", "encoder", "bridge", "decoder", "search", "inconclusive"]
STAGES: tuple[StageName, ...] = get_args(StageName)
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

WRONG = 45  # A translation counts as wrong if its chrF against a reference is below this.
RISKY = 0.5  # the risk from which a sentence is marked


class Case(Struct, frozen=True, omit_defaults=True):
    """What to trace. The last three are experiments, and a case has at most one of them."""

    source: str
    reference: str = ""
    translation: str = ""  # to explain in place of the model's first choice
    start: str = ""  # words that the output must begin with
    meaning: str = ""  # a sentence in the target language, whose thought replaces the bridge's


class Measure(Struct, frozen=True):
    """A number beside what is usual for this model on held-out sentences that it translates well."""

    name: str
    title: str
    description: str  # what was done to get it, for someone who is new to BALM
    value: float
    usual: float  # the median
    worse_than: float  # the share of those sentences that do better, 0 to 1
    grade: Literal["usual", "unusual", "extreme"]

    @property
    def standing(self) -> str:
        if self.worse_than <= 0.5:
            return "as good as usual"
        share = "over 99%" if self.worse_than > 0.99 else f"{self.worse_than:.0%}"
        return f"worse than {share} of good translations"


class Echo(Struct, frozen=True):
    """A sentence, and what came back after a trip through part of the model."""

    name: Literal["echo", "carried back", "round trip", "swap test"]
    title: str
    sent: str
    returned: str


class ReadWord(Struct, frozen=True):
    pieces: tuple[str, ...]  # joined, they are the word with its punctuation
    mark: Literal["", "shattered", "stand-in"] = ""

    @property
    def text(self) -> str:
        return "".join(self.pieces)


class Carried(Struct, frozen=True):
    """A span that went past the model instead of through it."""

    text: str
    stand_in: str  # what the model read in its place, if anything
    unknown: bool  # the model has no pieces for it


class Neighbour(Struct, frozen=True):
    text: str
    similarity: float  # the cosine of the two thoughts, whitened


class Token(Struct, frozen=True):
    """One piece of the output. It starts with a space if it starts a word; the end token's text is empty."""

    text: str
    probability: float
    rivals: tuple[tuple[str, float], ...]  # the likeliest other pieces


class Alternative(Struct, frozen=True):
    text: str
    score: float  # mean log-probability of a piece; search prefers the highest
    role: Literal["output", "beam", "reference"]


class Missing(Struct, frozen=True):
    """A part that the model lacks, and the recipe that trains it."""

    message: str
    recipe: Literal["autoencoder", "bridge"]
    language: str = ""  # the autoencoder's


class Stage(Struct, frozen=True, omit_defaults=True):
    title: str
    job: str  # what this stage does, in a few plain words
    state: Literal["fine", "doubtful", "faulty", "unchecked"]  # At most one stage is faulty.
    finding: str  # one sentence
    measures: tuple[Measure, ...] = ()
    echoes: tuple[Echo, ...] = ()
    missing: tuple[Missing, ...] = ()
    words: tuple[ReadWord, ...] = ()  # input
    carried: tuple[Carried, ...] = ()  # input
    neighbours: tuple[Neighbour, ...] = ()  # encoder
    tokens: tuple[Token, ...] = ()  # decoder
    alternatives: tuple[Alternative, ...] = ()  # search, best score first


class Origin(Struct, frozen=True):
    """The model and the settings behind a trace."""

    model: str
    fingerprint: str
    languages: tuple[str, str]  # codes, source first
    names: tuple[str, str]
    reverse: bool
    beam: int

    @classmethod
    def of(cls, manifest: Manifest, reverse: bool, beam: int) -> Self:
        languages = manifest.config.direction(reverse)
        first, second = (manifest.config.language(code).writing.name for code in languages)
        return cls(manifest.card.name, manifest.fingerprint, languages, (first, second), reverse, beam)


class Trace(Struct, frozen=True):
    format_version: int
    source: str
    reference: str  # empty if there is none
    translation: str
    verdict: Verdict
    explanation: str  # the verdict as a plain sentence
    words: tuple[str, ...]  # those that the explanation names
    risk: float  # that the translation is wrong, judged without the reference
    chrf: float | None  # against the reference
    foreign: bool  # the input is unlike anything the model knows
    warnings: tuple[str, ...]
    stages: dict[StageName, Stage]  # in the order of STAGES
    case: Case
    origin: Origin
    own_verdict: Verdict | None = None  # the user's
    note: str = ""  # the user's

    @property
    def is_risky(self) -> bool:
        return self.risk >= RISKY

    @property
    def is_fault(self) -> bool:
        return self.verdict in STAGES

    @property
    def stages_to_tune(self) -> tuple[str, ...]:
        """For fine-tuning: the stage at fault, or all three if it is none of them.

        No earlier stage can make a decoder say what it cannot, so a doubtful decoder learns too.
        """
        tunable = ("encoder", "bridge", "decoder")
        if self.verdict not in tunable:
            return tunable
        return (self.verdict, "decoder") if self.stages["decoder"].state == "doubtful" else (self.verdict,)


class Influence(Struct, frozen=True):
    """Which source words each output word depends on."""

    source: tuple[str, ...]  # the words as the model read them
    output: tuple[str, ...]  # and as it wrote them
    # [output word][source word]: the share of its probability that it loses without that word, 0 to 1.
    losses: tuple[tuple[float, ...], ...]


class RoundTrip(Struct, frozen=True):
    """Text in the target language, through that language's autoencoder."""

    echo: Echo
    finding: str
    measures: tuple[Measure, ...]
    tokens: tuple[Token, ...]  # of `echo.sent`
