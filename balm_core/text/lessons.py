"""The pipeline backwards: what the model must read and write for a text to come out as its translation."""

from collections.abc import Iterator
from itertools import accumulate

import regex

from balm_core.config import ModelConfig
from balm_core.text.layout import sentence_spans
from balm_core.text.parts import AS_WRITTEN, CLOSING_MARKS, LONGEST_PART, QUOTES, Part, Plan, Planner
from balm_core.text.placeholders import Placeholder, spaced, tidy
from balm_core.text.tokenizer import Pieces

Lesson = tuple[list[int], ...]  # the pieces of each side, without control tokens

_NUMBER = r"\p{Sc}?\d+(?:[.,:/]\d+)*"


class Lessons:
    """A pair is split, protected and recased as the pipeline will do it, so that what is taught is used.

    `longest` is the length in pieces past which a sentence is taught in parts.
    """

    def __init__(
        self,
        config: ModelConfig,
        pieces: dict[str, Pieces],
        source: str,
        target: str,
        longest: int = LONGEST_PART,
    ) -> None:
        self._source, self._target = source, target
        self._pieces = pieces[target]
        own = config.language(target)
        self._longest = own.longest_lesson
        self._planner = Planner(config.language(source), pieces[source], own.writing, longest)

    def alone(self, text: str) -> list[Lesson]:
        """Monolingual text: each part that the model would read."""
        plans = (self._planner.plan(text[start:end]) for start, end in sentence_spans(text, self._source))
        return [(p.ids,) for plan in plans for p in plan.parts if 0 < len(p.ids) <= self._longest]

    def __call__(self, text: str, translation: str) -> list[Lesson]:
        """A part without words, or whose translation is too long for the decoder, teaches nothing."""
        stretches = self.stretches(text, translation)
        return [(part.ids, ids) for part, stretch in stretches if (ids := self.taught(part, stretch))]

    def stretches(self, text: str, translation: str) -> Iterator[tuple[Part, str]]:
        """Each part that the model reads, with its share of the translation."""
        for sentence, own in self._sentences(text, translation):
            yield from (pair for pair in _parts(self._planner.plan(sentence), own) if pair[0].ids)

    def taught(self, part: Part, text: str) -> list[int]:
        ids = self.written(part, text)
        return ids if len(ids) <= self._longest else []

    def written(self, part: Part, text: str) -> list[int]:
        """What the model must write for `text` to come out of this part."""
        ids = self._pieces.split(tidy(_with_stand_ins(text, part.protected.placeholders)))
        return [piece for piece in ids if piece != self._pieces.vocabulary.unknown]

    def obstacle(self, text: str, translation: str) -> str:
        """Why no weights can give exactly this translation; empty if nothing is known to be in the way."""
        for sentence, _ in self._sentences(text, translation):
            for part in self._planner.plan(sentence).parts:
                for own in part.protected.placeholders:
                    if own.original not in translation:
                        return f"“{own.original}” is carried past the model as it is"
        unknown = (own for own in translation if own not in text and not self._pieces.knows_all(own))
        return next((f"the model cannot write “{own}”" for own in unknown if not own.isspace()), "")

    def _sentences(self, text: str, translation: str) -> Iterator[tuple[str, str]]:
        spans = list(sentence_spans(text, self._source))
        if not spans:
            return iter(())
        sentences = [text[start:end] for start, end in spans]
        if len(spans) > 1 and len(theirs := list(sentence_spans(translation, self._target))) == len(spans):
            return zip(sentences, [translation[start:end] for start, end in theirs], strict=True)
        # Layout, such as a bullet, is copied from the source.
        before, after = text[: spans[0][0]].strip(), text[spans[-1][1] :].strip()
        inner = translation.strip().removeprefix(before).removesuffix(after)
        return zip(sentences, _cut_like(inner, sentences, [[]] * len(sentences)), strict=False)


def _parts(plan: Plan, translation: str) -> Iterator[tuple[Part, str]]:
    if plan.opening:
        translation = regex.sub(rf"^[{QUOTES}(\[]{{,{len(plan.opening)}}}", "", translation)
    if plan.closing:
        translation = regex.sub(rf"[{QUOTES})\]]{{,{len(plan.closing)}}}$", "", translation)
    sources = [part.source + (part.mark or "") for part in plan.parts]
    carried = [[own.original for own in part.protected.placeholders] for part in plan.parts]
    for part, written in zip(plan.parts, _cut_like(translation, sources, carried), strict=False):
        if part.mark is not None:  # The pipeline adds it.
            bare = written.removesuffix(part.mark)
            is_usual = written.endswith(part.mark) and bare == bare.rstrip(CLOSING_MARKS)
            written = bare if is_usual else written + AS_WRITTEN
        yield part, written


def _cut_like(translation: str, sources: list[str], carried: list[list[str]]) -> list[str]:
    """A stretch of `translation` for each source, about as far along, with what that source carries."""
    words, stretches = translation.split(), []
    if len(words) < len(sources):
        return []
    for index, source in enumerate(sources[:-1]):
        ends = list(accumulate(len(word) + 1 for word in words))
        expected = ends[-1] * len(source) / sum(map(len, sources[index:]))
        reach = max(20, min(expected, ends[-1] - expected))
        costs = []
        for count in range(1, len(words) - len(sources) + index + 2):
            last, distance = words[count - 1][-1], abs(ends[count - 1] - expected) / reach
            fit = 0 if last not in CLOSING_MARKS else 0.6 if last == source[-1] else 0.4
            sides = (" ".join(words[:count]), carried[index]), (" ".join(words[count:]), carried[index + 1])
            costs.append(distance - fit + sum(own not in side for side, spans in sides for own in spans))
            if distance > 3 and ends[count - 1] > expected:
                break
        count = costs.index(min(costs)) + 1
        stretches.append(" ".join(words[:count]))
        words = words[count:]
    return [*stretches, " ".join(words)]


def _with_stand_ins(text: str, placeholders: tuple[Placeholder, ...]) -> str:
    taken: list[tuple[int, int, str]] = []

    def take(pattern: str, stand_in: str) -> bool:
        for start, end in (match.span() for match in regex.finditer(pattern, text)):
            if all(end <= other or start >= other_end for other, other_end, _ in taken):
                taken.append((start, end, stand_in))
                return True
        return False

    longest_first = sorted(placeholders, key=lambda own: -len(own.original))
    unfound = [own for own in longest_first if not take(_whole(own.original), own.stand_in)]
    for own in unfound:
        if own.stand_in[:1].isdigit():  # The translation writes the number another way.
            take(rf"(?<![\d.,:])(?!\d\d?\b(?![.,:/]\d)){_NUMBER}", own.stand_in)
    for start, end, stand_in in sorted(taken, reverse=True):
        text = text[:start] + stand_in + text[end:]
    return spaced(text) if taken else text


def _whole(original: str) -> str:
    return r"(?<!\d)" * original[0].isdigit() + regex.escape(original) + r"(?!\d)" * original[-1].isdigit()
