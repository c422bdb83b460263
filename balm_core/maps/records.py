"""What a map is made of. The window unpickles these records, so only numpy is imported here."""

from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from balm_core.corpora.corpus import Reading
from balm_core.samples import SAMPLES

Points = NDArray[np.float32]  # [n, 2]
Rows = NDArray[np.intp]  # indices of a map's sentences
Scheme = Literal["topic", "cluster", "length", "risk", "verdict"]

SOURCE, TARGET = 0, 1  # a map's sides
COMPONENTS = 10
STRIDES = 20  # of a walk
UNKNOWN = -1  # the class of a sentence that has not been judged yet


class Request(Struct, frozen=True):
    """What to map."""

    corpus: tuple[str, ...] = (SAMPLES,)
    reverse: bool = False  # Text in one language is read in that language, whatever this says.
    reading: Reading = Reading()


class View(NamedTuple):
    """How thoughts become points: two principal components, counted from 0, or else t-SNE."""

    across: int = 0
    up: int = 1
    is_tsne: bool = False


class Component(NamedTuple):
    share: float  # of the variance
    low: tuple[int, ...]  # the rows at each end, outermost first
    high: tuple[int, ...]
    is_split: bool  # it does little but tell two groups apart


class Side(NamedTuple):
    language: str
    name: str
    size: int  # of a thought
    components: tuple[Component, ...]


class Quality(Struct, frozen=True):
    """How near the bridge's outputs come to their references."""

    pairs: int
    first: float  # the share whose nearest reference, by cosine, is their own
    top_five: float
    cosine: float  # with their own reference, in the mean
    background: float  # and with the other references


class Chart(NamedTuple):
    """A finished map, less its texts and its points."""

    name: str
    size: int
    reverse: bool
    sides: tuple[Side, ...]  # Without references, the second holds the outputs of any bridge.
    is_paired: bool
    quality: Quality | None  # of a bridge, given references
    schemes: tuple[Scheme, ...]
    notes: tuple[str, ...]
    view: View  # to open on


class Layout(NamedTuple):
    view: View
    points: tuple[Points, ...]  # for each side
    bridged: Points | None = None  # in the target's axes, given references and principal components


class Colouring(NamedTuple):
    scheme: str
    labels: tuple[str, ...]
    classes: NDArray[np.int8]  # for each sentence an index into `labels`, or UNKNOWN
    is_ordered: bool = False

    def counts(self) -> list[int]:
        """For each label, and last for UNKNOWN."""
        return np.roll(np.bincount(self.classes + 1, minlength=len(self.labels) + 1), -1).tolist()


class Step(NamedTuple):
    """A long job's progress, and what it has found since its last step."""

    activity: str
    done: int = 0
    total: int = 0  # 0 if it is unknown
    texts: tuple[list[str], ...] = ()  # the next rows of each side
    found: Chart | Colouring | Layout | None = None


class Near(NamedTuple):
    row: int
    cosine: float  # of the whitened thoughts


class Placed(NamedTuple):
    """A sentence that need not be in the corpus. A side that no bridge leads to has nothing."""

    text: str
    trails: tuple[Points, ...]  # for each side: after each of its last words, so that it ends where it lies
    neighbours: tuple[tuple[Near, ...], ...]


class Walk(NamedTuple):
    """Evenly spaced thoughts from one sentence to another, and what the bridge makes of them."""

    paths: tuple[Points, ...]  # for each side
    texts: tuple[tuple[str, ...], ...]  # for each side; empty without a decoder
