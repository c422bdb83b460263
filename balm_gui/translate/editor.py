"""Turning what is typed in the translation into corrections, and taking them back. No widget is involved."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from balm_core.corrections import Correction, tidy
from balm_core.errors import BalmError
from balm_core.results import Sentence, Translation
from balm_gui.translate.book import Book
from balm_gui.translate.document import Document
from balm_gui.translate.places import TARGET, Place, cut, units

LONGEST_INSERTION = 5_000  # characters
LAYOUT = "Line breaks and whatever stands between sentences follow the source: change them there"


class Edit(NamedTuple):
    place: Place
    text: str  # the whole sentence afterwards
    span: tuple[int, int]  # what is replaced in the translation
    cursor: int


class _Version(NamedTuple):
    sentence: Sentence
    saved: Correction | None
    cursor: int  # from the start of the sentence


@dataclass
class _Step:
    passage: int  # where to look first; passages move when the source is edited
    before: _Version
    after: _Version


class Editor(QObject):
    """Typing saves a pair. Picking an alternative only changes the text."""

    moved = Signal(int)  # Undo or Redo has changed the text at this position

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = document
        self.book: Book | None = None  # None until a model says which languages these are
        self._done: list[_Step] = []
        self._undone: list[_Step] = []
        self._typing: Edit | None = None  # the last keystroke, if the next may join its step
        self._earlier: dict[str, Correction | None] = {}  # what was saved before a sentence was edited
        document.review = self._vouched
        document.renewed.connect(self._forget)

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def saved(self, sentence: Sentence) -> Correction | None:
        return self.book.get(sentence.source) if self.book else None

    def sentence_for(self, start: int, end: int) -> Place:
        """The one sentence that an edit of this span belongs to. A BalmError says why there is none."""
        near = self.document.places(TARGET, start, end)
        if start < end:
            found = list(islice((p for p in near if p.start < end and start < p.end), 2))
            if found[1:]:
                raise BalmError("Correct one sentence at a time: each is saved with its source")
        else:
            before = [place for place in near if place.start <= start]
            found = [place for place in before if start <= place.end]
            found.sort(key=self._is_being_typed, reverse=True)  # Two may meet without a space.
            # A click beyond the end of a line lands after the source's trailing spaces.
            found += [p for p in before[-1:] if not self.document.between(p.end, start).strip(" ")]
        if found:
            return found[0]
        if self.document.is_complete or self.document.place_at(TARGET, start):
            raise BalmError(LAYOUT)
        raise BalmError("This part is not translated yet")

    def plan(self, start: int, end: int, typed: str) -> Edit:
        """What replacing a span comes to. Layout that was selected along with a sentence stays."""
        place = self.sentence_for(start, end)
        if start > place.end:
            typed = " " + typed
        start, end = (min(max(position, place.start), place.end) for position in (start, end))
        old = place.sentence.text
        text = cut(old, 0, start - place.start) + typed + cut(old, end - place.start)
        return Edit(place, text, (start, end), start + units(typed))

    def apply(self, edit: Edit, on_screen: bool) -> None:
        """`on_screen`: the pane shows the edit already."""
        place, sentence = edit.place, edit.place.sentence.corrected(edit.text)
        goes_on = self._typing and self._is_being_typed(place) and self._typing.cursor in edit.span
        before = self._done.pop().before if goes_on else self._version(place, edit.span[1])
        after = _Version(sentence, self._pair_for(place, sentence), edit.cursor - place.start)
        self._record(place, before, after, on_screen)
        self._typing = edit

    def pick(self, place: Place, wording: int | str) -> None:
        """Show one of the model's candidates, or a text of the user's."""
        old = place.sentence
        new = old.corrected(wording) if isinstance(wording, str) else old.picked(wording)
        self._earlier.pop(old.source, None)
        self._change(place, new, self.saved(old))

    def keep(self, place: Place) -> None:
        """Save the wording on screen as the correction."""
        sentence = place.sentence.picked(0).corrected(place.sentence.text)
        self._change(place, sentence, _pair(sentence))

    def remove(self, place: Place) -> None:
        """Delete the saved correction, and show the model's wording in its place."""
        self._change(place, place.sentence.picked(place.sentence.choice), None)

    def undo(self) -> None:
        self._take_back(self._done, self._undone)

    def redo(self) -> None:
        self._take_back(self._undone, self._done)

    def _take_back(self, steps: list[_Step], inverses: list[_Step]) -> None:
        """The last step whose sentence is still in the text."""
        while steps:
            step = steps.pop()
            if self._restore(step.passage, step.after, step.before):
                inverses.append(_Step(step.passage, step.after, step.before))
                return

    def _vouched(self, translation: Translation) -> Translation:
        """No warning stands against a sentence that a model says exactly as the user corrected it."""

        def cleared(sentence: Sentence) -> Sentence:
            pair = self.saved(sentence) if sentence.warnings else None
            if pair is None or pair.text != tidy(sentence.text):
                return sentence
            first, *others = sentence.candidates
            return replace(sentence, candidates=(replace(first, warnings=()), *others))

        return replace(translation, sentences=tuple(map(cleared, translation.sentences)))

    def _is_being_typed(self, place: Place) -> bool:
        last = self._typing
        return last is not None and (last.place.start, last.text) == (place.start, place.sentence.text)

    def _version(self, place: Place, cursor: int) -> _Version:
        return _Version(place.sentence, self.saved(place.sentence), cursor - place.start)

    def _pair_for(self, place: Place, new: Sentence) -> Correction | None:
        """Going back to the model's text removes this edit's pair, but not one from another occasion."""
        old, saved = place.sentence, self.saved(place.sentence)
        if old.correction is not None and saved and (pair := _pair(new)):
            return pair
        # The same sentence may be corrected elsewhere in the text too.
        twins = [_pair(p.sentence) for p in self.document.find(old.source, corrected=True) if p != place]
        if old.correction is None or saved is None:
            self._earlier[old.source] = None if saved in twins else saved
        return _pair(new) or next(filter(None, twins), self._earlier.get(old.source))

    def _change(self, place: Place, sentence: Sentence, pair: Correction | None) -> None:
        before, after = self._version(place, place.start), _Version(sentence, pair, 0)
        if before != after and place in self.document.places(TARGET, place.start, place.end):
            self._record(place, before, after)

    def _record(self, place: Place, before: _Version, after: _Version, on_screen: bool = False) -> None:
        self._done.append(_Step(place.passage, before, after))
        self._undone.clear()
        self._show(place, after.sentence, after.saved, on_screen)

    def _show(self, place: Place, sentence: Sentence, pair: Correction | None, on_screen: bool) -> None:
        self._typing = None
        self.document.reword(place, sentence, on_screen)
        if self.book:
            self.book.put(sentence.source, pair)

    def _restore(self, passage: int, now: _Version, wanted: _Version) -> bool:
        """False if the sentence has left the text."""
        places = self.document.find(now.sentence.source, corrected=now.sentence.correction is not None)
        place = min(
            (place for place in places if place.sentence.text == now.sentence.text),
            key=lambda place: (abs(place.passage - passage), place.sentence.start != now.sentence.start),
            default=None,
        )
        if place is None:
            return False
        saved = self.saved(place.sentence)  # It stays if it was changed in the list meanwhile.
        pair = wanted.saved if saved == now.saved else saved
        self._show(place, place.sentence.worded_like(wanted.sentence), pair, on_screen=False)
        self.moved.emit(place.start + wanted.cursor)
        return True

    def _forget(self) -> None:
        self._done, self._undone, self._typing, self._earlier = [], [], None, {}


def _pair(sentence: Sentence) -> Correction | None:
    if sentence.is_corrected and (text := tidy(sentence.text)):
        return Correction(tidy(sentence.source), text, sentence.candidates[0].text)
    return None
