"""The list of corrections: search, edit, delete and export."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QLineEdit, QPushButton, QTableView, QVBoxLayout, QWidget

from balm_core.corrections import Changes, Correction, tidy
from balm_core.errors import BalmError
from balm_gui.theme import Theme
from balm_gui.translate.book import Book
from balm_gui.widgets.banner import Banner
from balm_gui.widgets.basics import Card, Line, action, button, row
from balm_gui.widgets.dialogs import ask_path
from balm_gui.widgets.sentences import Cell, Index, Sentences, SentenceTable

_FORMATS = {"JSON Lines (*.jsonl)": ".jsonl", "Translation memory (*.tmx)": ".tmx"}
_SOURCE, _TEXT, _WAS = range(3)


class CorrectionList(QDialog):
    def __init__(self, book: Book, names: list[str], theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Corrections")
        self.book = book
        self._history: list[Changes] = []  # what takes each change back
        self._due = False  # the book changed while a cell was being edited
        self.rows = _Pairs(self, (names[0], f"Your {names[1]}", "The model wrote"))
        self.table = SentenceTable(theme, self.rows, "Corrections")
        self.table.setEditTriggers(
            QTableView.EditTrigger.DoubleClicked | QTableView.EditTrigger.EditKeyPressed
        )
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search")
        self.search.setMaximumWidth(200)
        self.banner, self.status = Banner(theme), Line()
        keys = QKeySequence.StandardKey
        self.edit_action = action(self, "Edit", self._edit, "Return")
        self.delete_action = action(self, "Delete", self._delete, keys.Delete)
        self.undo_action = action(self, "Undo", self._undo, keys.Undo)
        self.export_action = action(self, "Export…", self._export, short="Export…")
        self._lay_out(" to ".join(names))
        self.search.textChanged.connect(self._refresh)
        self.table.selectionModel().selectionChanged.connect(self._update_actions)
        self.table.itemDelegate().closeEditor.connect(self._catch_up, Qt.ConnectionType.QueuedConnection)
        book.changed.connect(self._refresh)
        book.troubled.connect(self._show_trouble)
        self._refresh()
        self._show_trouble()

    def revise(self, old: Correction, source: str, text: str) -> Correction:
        """The pair as it is afterwards."""
        new = Correction(tidy(source), tidy(text), old.was)
        if not (new.source and new.text):
            self.status.setText("A sentence cannot be empty. Delete removes the pair.")
        elif new.source != old.source and new.source in self.book.pairs:
            self.status.setText("That sentence has a correction already.")
        elif new != old:
            self._change({old.source: None} | {new.source: new}, "Changed.")
            return new
        return old

    def done(self, result: int) -> None:
        self.table.setFocus()  # An open cell hands in its text when it loses the focus.
        super().done(result)

    def _lay_out(self, title: str) -> None:
        actions = self.edit_action, self.delete_action, self.undo_action, self.export_action
        for own in actions[:2]:  # Their keys mean something else in the search field and in a cell.
            own.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            self.table.addAction(own)
        self.addAction(self.undo_action)
        close = QPushButton("Close", autoDefault=False)
        close.clicked.connect(self.accept)
        self.banner.remedy.setAutoDefault(False)
        layout = QVBoxLayout(self)
        layout.addWidget(self.banner)
        layout.addWidget(Card(title, self.table, *map(button, actions), self.search), 1)
        footer = row(self.status, close)
        footer.setStretch(0, 1)
        layout.addLayout(footer)
        self.status.setText("Double-click a sentence to edit it. Changes are saved as you go.")
        self.resize(780, 460)
        self.table.setFocus()

    def _catch_up(self) -> None:
        if self._due:
            self._refresh()

    def _refresh(self) -> None:
        self._due = self.table.state() == QTableView.State.EditingState
        if self._due:
            return
        wanted = self.search.text().casefold()
        pairs = list(reversed(self.book.pairs.values()))
        if wanted:
            pairs = [pair for pair in pairs if wanted in f"{pair.source}\n{pair.text}".casefold()]
        self.table.hint = (
            "No correction has this text."
            if self.book.pairs
            else "No corrections yet. Type in a translated sentence, and it is saved here."
        )
        if pairs != self.rows.records:
            self.table.show_in_place(pairs)
        self._update_actions()

    def _show_trouble(self) -> None:
        if message := self.book.error or self.book.damage:
            self.banner.say(message)
        else:
            self.banner.hide()

    def _update_actions(self) -> None:
        for own in (self.edit_action, self.delete_action):
            own.setEnabled(self.table.selectionModel().hasSelection())
        self.undo_action.setEnabled(bool(self._history))
        self.export_action.setEnabled(bool(self.book.pairs))

    def _change(self, changes: Changes, message: str) -> None:
        self._history.append({source: self.book.pairs.get(source) for source in changes})
        self.book.update(changes)
        self.status.setText(message)

    def _edit(self) -> None:
        index = self.table.currentIndex().siblingAtColumn(_TEXT)
        self.table.setCurrentIndex(index)
        if self.table.state() != QTableView.State.EditingState:  # A click on the button leaves a cell open.
            self.table.edit(index)

    def _delete(self) -> None:
        parts = self.table.selectionModel().selection()
        ranges = map(parts.at, range(parts.count()))  # Listing 10,000 rows' indexes would be slow.
        rows = {own for part in ranges for own in range(part.top(), part.bottom() + 1)}
        sources = [self.rows.records[own].source for own in sorted(rows, reverse=True)]
        self._change(dict.fromkeys(sources), f"Deleted {len(rows):,}. Undo brings back what was deleted.")

    def _undo(self) -> None:
        self.book.update(self._history.pop())
        self.status.setText("Undone.")

    def _export(self) -> None:
        suggestion = Path(f"corrections-{self.book.file.path.stem}")
        try:
            if (path := ask_path(self, "Export the corrections", suggestion, _FORMATS)) is None:
                return
            self.book.file.export(self.book.pairs.values(), path)
        except BalmError as error:
            self.banner.say(str(error))
        else:
            self.status.setText(f"Exported {len(self.book.pairs):,} to {path.name}.")


class _Pairs(Sentences):
    def __init__(self, listing: CorrectionList, headers: tuple[str, str, str]) -> None:
        super().__init__(headers, _cells)
        self._revise = listing.revise

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        return usual if index.column() == _WAS else usual | Qt.ItemFlag.ItemIsEditable

    def setData(self, index: Index, value: str, role: int = Qt.ItemDataRole.EditRole) -> bool:
        records, old = list(self.records), self.records[index.row()]
        source, text = (value, old.text) if index.column() == _SOURCE else (old.source, value)
        records[index.row()] = new = self._revise(old, source, text)
        self.records = records
        self.dataChanged.emit(index, index)
        return new != old


def _cells(pair: Correction) -> list[Cell]:
    return [
        Cell(pair.source),
        Cell(pair.text, pair.was or None),
        Cell(pair.was, pair.text, "notice", "muted"),
    ]
