"""The line under the translation: how many corrections there are, their list, and Fine-tune."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from balm_core.corrections import Correction
from balm_core.phrases import counted
from balm_gui.theme import Theme
from balm_gui.translate.book import Book
from balm_gui.translate.editor import Editor
from balm_gui.translate.listing import CorrectionList
from balm_gui.widgets.banner import Banner, Remedy
from balm_gui.widgets.basics import Line, action, button, row
from balm_gui.widgets.dialogs import Question


class CorrectionsBar(QWidget):
    changed = Signal()
    announced = Signal(str)
    finetune_requested = Signal(str)  # the file

    def __init__(self, editor: Editor, theme: Theme, banner: Banner) -> None:
        super().__init__()
        self.listing: CorrectionList | None = None
        self._editor, self._theme, self._banner = editor, theme, banner
        self._books: dict[tuple[str, str], Book] = {}
        self._names: list[str] = []
        self._to_train: Book | None = None  # Fine-tune was clicked, and waits for this book's file
        self._then: Callable[[str], None] = self.finetune_requested.emit
        self.list_action = action(self, "C&orrections…", self._open_list)
        self.list_action.setToolTip("View, edit and export your corrections")
        self.finetune_action = action(self, "Fine-tune", self._finetune)
        self.finetune_action.setToolTip(
            "Train a copy of this model on your corrections, then compare the two"
        )
        self.hint = Line()
        self.count, self.finetune = (
            button(self.list_action, role="link"),
            button(self.finetune_action, role="link"),
        )
        layout = row(self.hint, self.count, self.finetune)
        layout.setStretch(0, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        self.setLayout(layout)
        self.setMinimumHeight(self.count.sizeHint().height())  # The text stays put when the buttons appear.
        editor.document.progressed.connect(self._refresh)
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.applicationStateChanged.connect(self._sync)  # Another window may have saved meanwhile.
        self._refresh()

    def set_direction(self, direction: tuple[str, str], names: list[str]) -> None:
        self._to_train = None
        self._editor.book, self._names = self._book(direction), names
        self._editor.book.sync()
        self._refresh()

    def add(self, direction: tuple[str, str], pair: Correction, then: Callable[[str], None]) -> None:
        """Save a correction, and call `then` with its file once that can be trained on."""
        book = self._book(direction)
        book.put(pair.source, pair)
        self._train_on(book, then)

    def may_close(self) -> bool:
        self._to_train = None
        if self.listing:
            self.listing.close()
        failed = [book for book in self._books.values() if not book.flush()]
        if not failed:
            return True
        count = sum(book.unsaved for book in failed)
        text = (
            f"{failed[0].error}\n\nClosing now loses {counted(count, 'change')} to your "
            "corrections. The list of corrections can export them to another place."
        )
        return Question(self, text, "Close anyway").ask()

    def _book(self, direction: tuple[str, str]) -> Book:
        if direction not in self._books:
            book = self._books[direction] = Book(*direction, self)
            book.changed.connect(self._refresh)
            book.changed.connect(self.changed)
            book.saved.connect(lambda: self.announced.emit("Corrections saved"))
            book.synced.connect(lambda: self._hand_over(book))
            book.troubled.connect(lambda: self._show_trouble(book))
        return self._books[direction]

    def _sync(self) -> None:
        for book in self._books.values():
            book.sync()

    def _show_trouble(self, book: Book) -> None:
        self._banner.withdraw(book.sync)
        if book.error:
            held = " Your latest corrections are only in this window." * bool(book.unsaved)
            self._banner.say(book.error + held, Remedy("Try again", book.sync))
        elif book.damage:
            self._banner.say(book.damage)

    def _refresh(self) -> None:
        book = self._editor.book
        count = len(book.pairs) if book else 0
        self.list_action.setEnabled(book is not None)
        self.list_action.setIconText(counted(count, "correction"))
        self.finetune_action.setEnabled(count > 0)
        self.count.setVisible(count > 0)
        self.finetune.setVisible(count > 0)
        hint = "Type to correct" if count else "Click a sentence and type to correct it"
        self.hint.setText("" if self._editor.document.is_empty else hint)

    def _open_list(self) -> None:
        if (book := self._editor.book) is None:
            return
        if self.listing and self.listing.book is not book:
            self.listing.close()
            self.listing.deleteLater()
            self.listing = None
        self.listing = self.listing or CorrectionList(book, self._names, self._theme, self.window())
        book.sync()
        self.listing.show()
        self.listing.raise_()
        self.listing.activateWindow()

    def _finetune(self) -> None:
        if self._editor.book:
            self._train_on(self._editor.book, self.finetune_requested.emit)

    def _train_on(self, book: Book, then: Callable[[str], None]) -> None:
        self._to_train, self._then = book, then
        book.sync()

    def _hand_over(self, book: Book) -> None:
        if book is not self._to_train:
            return
        if book.error or book.damage:  # A run would refuse the file.
            self._to_train = None
            self._show_trouble(book)
        elif book.unsaved:
            book.sync()
        else:
            self._to_train = None
            self._then(str(book.file.path))
