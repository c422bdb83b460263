"""A corpus in both thought-spaces, and the questions that can be put to it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from balm_core.engines.base import Floats
from balm_core.errors import BalmError
from balm_core.maps import colourings
from balm_core.maps.embedding import Embedding, anchor_rows
from balm_core.maps.plane import best_axes, turn
from balm_core.maps.quality import retrieve
from balm_core.maps.records import (
    SOURCE,
    STRIDES,
    TARGET,
    Chart,
    Colouring,
    Layout,
    Near,
    Placed,
    Points,
    Quality,
    Rows,
    Scheme,
    Side,
    Step,
    View,
    Walk,
)
from balm_core.maps.search import Index
from balm_core.maps.sentences import Sentences, evenly
from balm_core.maps.space import Space, blocks
from balm_core.model import Model

RETRIEVED = 2_500  # pairs at most; precision falls as there are more references to choose from
TRAIL = 12  # words


class Atlas:
    """`spaces` has the source's thoughts, then the references' or else the bridge's, if there are any."""

    def __init__(self, model: Model, sentences: Sentences, spaces: Sequence[Space]) -> None:
        self.model, self.sentences, self.spaces = model, sentences, spaces
        config, source = model.config, sentences.language
        self.languages = (source, config.other(source))[: len(spaces)]
        self.reverse = source != config.source
        self.colourings: dict[Scheme, Colouring] = {}  # those that have been asked for, and never change
        self.judgements = colourings.Judgements(model, sentences, self.reverse)
        self.embeddings: list[Embedding] = []
        self.bridged: Floats | None = None  # in the target's components
        self.quality: Quality | None = None
        if len(sentences.sides) == 2 and source in config.bridges:
            thoughts, target = spaces[SOURCE].thoughts, spaces[TARGET]
            self.bridged = np.concatenate(
                [target.project(self._carry(own, SOURCE)) for own in blocks(thoughts)]
            )
            rows = evenly(len(sentences), RETRIEVED)
            self.quality, _ = retrieve(self._carry(thoughts[rows], SOURCE), target.thoughts[rows])

    @cached_property
    def chart(self) -> Chart:
        sentences, config = self.sentences, self.model.config
        sides = tuple(
            Side(code, config.language(code).writing.name, space.thoughts.shape[1], space.components())
            for code, space in zip(self.languages, self.spaces, strict=True)
        )
        schemes: list[Scheme] = ["topic"] if sentences.topics else []
        schemes += ["cluster", "length"]
        if config.translates_from(sentences.language):
            schemes += ["risk", "verdict"]
        is_paired = len(sentences.sides) == 2
        return Chart(
            sentences.name, len(sentences), self.reverse, sides, is_paired, self.quality, tuple(schemes),
            sentences.notes, View(*best_axes(self.spaces[SOURCE].coordinates)),
        )  # fmt: skip

    @cached_property
    def index(self) -> Index:
        return Index(self.sentences.sides)

    def layout(self, view: View) -> Layout:
        """t-SNE needs `embed` first."""
        if view.is_tsne:
            return Layout(view, tuple(own.points for own in self.embeddings))
        points = tuple(_plane(space.coordinates, view) for space in self.spaces)
        return Layout(view, points, None if self.bridged is None else _plane(self.bridged, view))

    def anchors(self) -> list[Floats]:
        """For each side, the vectors that t-SNE is to lay out."""
        return [own.gist(own.thoughts[anchor_rows(len(self.sentences))]) for own in self.spaces]

    def embed(self, pictures: Sequence[Points]) -> None:
        """Take what t-SNE made of `anchors`. The second picture is turned to resemble the first."""
        turned = (own @ turn(own, pictures[SOURCE]) for own in pictures)
        self.embeddings = [Embedding(*own) for own in zip(self.spaces, turned, strict=True)]

    def colour(self, scheme: Scheme, beam: int, first: Rows | None = None) -> Iterator[Step]:
        """`first` are the rows to diagnose before the others."""
        if scheme in ("risk", "verdict"):
            yield from self.judgements.judge(scheme, beam, first)
            return
        if scheme not in self.colourings:
            texts, space = self.sentences.sides[SOURCE], self.spaces[SOURCE]
            if scheme == "cluster":
                yield Step("Finding clusters")
                self.colourings[scheme] = colourings.by_cluster(space.gist(space.thoughts), texts)
            elif scheme == "topic":
                self.colourings[scheme] = colourings.by_topic(self.sentences.topics)
            else:
                self.colourings[scheme] = colourings.by_length(texts)
        yield Step("Colouring", found=self.colourings[scheme])

    def neighbours(self, row: int) -> tuple[tuple[Near, ...], ...]:
        return tuple(space.nearest(space.thoughts[row], but=row) for space in self.spaces)

    def place(self, text: str, language: str, view: View) -> Placed:
        """The axes are the corpus's, so nothing else moves."""
        if language not in self.languages:
            raise BalmError(f"This map has no {self.model.config.language(language).writing.name} side.")
        words, own = text.split(), self.languages.index(language)
        starts = [" ".join(words[:count]) for count in range(max(1, len(words) - TRAIL + 1), len(words) + 1)]
        sides = self._on_each_side(self.model.encode(starts or [""], language, cut=True), own)
        trails = tuple(self._points(thoughts, side, view) for side, thoughts in enumerate(sides))
        near = (space.nearest(t[-1]) if len(t) else () for space, t in zip(self.spaces, sides, strict=True))
        return Placed(text, trails, tuple(near))

    def walk(self, first: str, last: str, view: View, beam: int) -> Walk:
        """Both sentences are in the source language."""
        start, end = self.model.encode([first, last], self.languages[SOURCE], cut=True)
        sides = self._on_each_side(np.linspace(start, end, STRIDES + 1, dtype=np.float32), SOURCE)
        texts = (
            self.model.decode(thoughts, code, beam=beam) if self.model.config.language(code).decoder else ()
            for code, thoughts in zip(self.languages, sides, strict=True)
        )
        paths = tuple(self._points(thoughts, side, view) for side, thoughts in enumerate(sides))
        return Walk(paths, tuple(map(tuple, texts)))

    def _carry(self, thoughts: Floats, side: int) -> Floats:
        return self.model.bridge(thoughts, reverse=self.reverse != (side == TARGET))

    def _on_each_side(self, thoughts: Floats, own: int) -> list[Floats]:
        has_bridge = self.languages[own] in self.model.config.bridges
        return [
            thoughts if side == own else self._carry(thoughts, own) if has_bridge else space.thoughts[:0]
            for side, space in enumerate(self.spaces)
        ]

    def _points(self, thoughts: Floats, side: int, view: View) -> Points:
        if view.is_tsne and len(thoughts):
            return self.embeddings[side].place(thoughts)
        return _plane(self.spaces[side].project(thoughts), view)


def _plane(coordinates: Floats, view: View) -> Points:
    return coordinates[:, [view.across, view.up]]
