"""The trace on show, and those that left the screen with an annotation that no file has."""

from dataclasses import dataclass
from typing import Self

from msgspec.structs import replace

from balm_core.diagnosis.trace import Trace, Verdict


@dataclass(eq=False)
class Page:
    trace: Trace
    stored: tuple[Verdict | None, str]  # the annotation as it was last saved or opened
    is_record: bool  # it is shown as it was made, and does not follow the open model

    @classmethod
    def of(cls, trace: Trace, is_record: bool) -> Self:
        return cls(trace, (trace.own_verdict, trace.note), is_record)

    @property
    def annotation(self) -> tuple[Verdict | None, str]:
        return self.trace.own_verdict, self.trace.note

    @property
    def is_unsaved(self) -> bool:
        return self.annotation != self.stored

    def annotate(self, verdict: Verdict | None, note: str) -> None:
        self.trace = replace(self.trace, own_verdict=verdict, note=note)

    def mark_saved(self) -> None:
        self.stored = self.annotation


class Notebook:
    def __init__(self) -> None:
        self.page: Page | None = None
        self.shelf: list[Page] = []  # oldest first

    @property
    def unsaved(self) -> int:
        return len(self.shelf) + bool(self.page and self.page.is_unsaved)

    def turn_to(self, page: Page | None) -> None:
        if self.page and self.page.is_unsaved:
            self.shelf.append(self.page)
        self.page = page
        if page in self.shelf:
            self.shelf.remove(page)

    def renew(self, trace: Trace) -> None:
        """An annotation is about a translation, so it stays with a new trace of the same one."""
        for page in filter(None, (self.page, *reversed(self.shelf))):
            if _subject(page.trace) == _subject(trace):
                annotation, page.trace, page.is_record = page.annotation, trace, False
                page.annotate(*annotation)
                self.turn_to(page)
                return
        self.turn_to(Page.of(trace, is_record=False))


def _subject(trace: Trace) -> tuple[str, str, str]:
    return trace.source, trace.translation, trace.origin.fingerprint
