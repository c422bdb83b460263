"""The list of encoders: adding, hiding and removing them, and what became of each."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QPushButton, QWidget

from balm_core.errors import BalmError
from balm_core.evaluation.records import STARTER
from balm_core.geometry.lineage import languages_of, title_of
from balm_core.phrases import counted, shortened
from balm_gui.geometry.adding import AddDialog
from balm_gui.geometry.calls import Entry
from balm_gui.geometry.legend import SWATCH, swatch
from balm_gui.geometry.study import Member, Study
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.widgets.basics import (
    Card,
    action,
    button,
    column,
    literal,
    menu_button,
    paragraph,
    row,
    tooltip,
)
from balm_gui.widgets.plots import series_style

_SUGGESTED = (
    (Entry("bert-base-cased", "en"), "BERT, a 440 MB download"),
    (Entry("t5-small", "en"), "An MT encoder, 240 MB"),
    (Entry("opus-mt-en-de", "en"), "Marian's encoder, 300 MB"),
)
_BEFORE = "Add a BALM model as it was before training, or a hybrid before alignment and its MT encoder."
LONGEST_REMARK = 260  # characters


class Roster(Card):
    def __init__(self, study: Study, state: State, theme: Theme) -> None:
        body, menu = QWidget(), QMenu()
        self.add_button = menu_button("Add", menu)
        super().__init__("Encoders", body, self.add_button)
        menu.setParent(self, menu.windowFlags())
        self._study, self._state, self._theme, self.menu = study, state, theme, menu
        self._listed: list[Member] = []
        self.add_button.setAccessibleName("Add an encoder")
        self.list = QListWidget()
        self.list.setIconSize(SWATCH)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setAccessibleName("Encoders")
        self.list.setProperty("role", "roster")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.remark = paragraph(role="warning")
        self.before = QPushButton("Before and after")
        self.before.setToolTip(tooltip(_BEFORE))
        self.before.clicked.connect(self._add_before)
        self.remove_action = action(self, "Remove this encoder", self._remove, "Del")
        self.remove_action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.addAction(self.remove_action)
        theme.give_icon(self.remove_action, "close")
        layout = column(self.list, self.remark, spacing=6)
        layout.addLayout(row(self.before, None, button(self.remove_action, with_text=False)))
        body.setLayout(layout)
        menu.aboutToShow.connect(self._offer)
        self.list.currentRowChanged.connect(self._describe)
        self.list.itemChanged.connect(self._ticked)
        for signal in (study.changed, theme.changed):
            signal.connect(self._fill)
        self._fill()

    @property
    def selected(self) -> Member | None:
        return self._listed[self.list.currentRow()] if self.list.currentRow() >= 0 else None

    def ask_encoder(self) -> None:
        if entry := AddDialog(self).ask():
            self._study.add(entry)

    def _fill(self) -> None:
        """Items are kept, because this may run inside the signal of one that was ticked."""
        members, grew = self._study.members, len(self._study.members) > len(self._listed) > 0
        self._listed = list(members)
        with QSignalBlocker(self.list):
            while self.list.count() > len(members):
                self.list.takeItem(self.list.count() - 1)
            for place, member in enumerate(members):
                item = self.list.item(place) or QListWidgetItem(self.list)
                item.setText(f"{' '.join(member.title.split())}\u2028{self._status(member)}")
                item.setToolTip(tooltip(member.title, member.entry.name, *self._remarks(member)))
                item.setIcon(swatch(series_style(member.style, self._theme.colors)))
                item.setCheckState(Qt.CheckState.Checked if member.is_shown else Qt.CheckState.Unchecked)
            if grew or self.list.currentRow() < 0:
                self.list.setCurrentRow(len(members) - 1 if grew else 0)
        self._describe()

    def _status(self, member: Member) -> str:
        if found := self._study.result(member):
            layers = sum(not own.is_projection for own in found.layers) - 1
            return counted(layers, "layer") + ", with a note" * bool(found.notes)
        if member.failure:
            return "Cannot read this text" if member.failure.is_of_text else "Failed"
        if member is self._study.current:
            return "Measuring…"
        return "Waiting" if self._study.current and member.is_shown else "Not measured"

    def _remarks(self, member: Member) -> tuple[str, ...]:
        found = self._study.result(member)
        return found.notes if found else (str(member.failure.error),) if member.failure else ()

    def _describe(self) -> None:
        member = self.selected
        remark = " ".join(self._remarks(member)) if member else ""
        self.remark.setText(shortened(remark, LONGEST_REMARK))
        self.remark.setVisible(bool(remark))
        self.remove_action.setEnabled(member is not None)
        self.before.setEnabled(bool(member and _entries(member.entry.name)))

    def _ticked(self, item: QListWidgetItem) -> None:
        self._study.show(self._listed[self.list.row(item)], item.checkState() == Qt.CheckState.Checked)

    def _add_before(self) -> None:
        if member := self.selected:
            self._study.add_before_and_after(member)

    def _remove(self) -> None:
        if member := self.selected:
            self._study.remove(member)

    def _offer(self) -> None:
        self.menu.clear()
        self.menu.addAction("By name or folder…", self.ask_encoder)
        self.menu.addSeparator()
        for name in (STARTER, *map(str, self._state.known_models())):
            for entry, title in _entries(name):
                self.menu.addAction(literal(title), partial(self._study.add, entry))
        self.menu.addSeparator()
        for entry, about in _SUGGESTED:
            self.menu.addAction(f"{entry.name}\t{about}", partial(self._study.add, entry))


def _entries(name: str) -> list[tuple[Entry, str]]:
    """A BALM model's or a hybrid's, with their titles. Anything else has none."""
    with suppress(BalmError):
        entries = [Entry(name, code) for code in languages_of(name)]
        return [(own, title_of(own.source, own.language)) for own in entries]
    return []
