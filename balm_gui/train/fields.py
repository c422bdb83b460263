"""One widget for each kind of option. A field shows the draft's value, and hands it every edit."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from balm_core import paths
from balm_core.corpora.labels import named_language
from balm_core.corpora.public import NAMES
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.train.draft import Draft
from balm_gui.train.words import corpus_name
from balm_gui.widgets.basics import Choices, Line, action, button, literal, row, tooltip
from balm_gui.widgets.corpus import FileDrop, ask_files
from balm_gui.widgets.pickers import fill_models, picked_model
from trainers.options import Option

MOST_NAMES = 8  # shown one by one
_LANGUAGES = "language", "source", "target"  # options


class Field(QWidget):
    def __init__(self, option: Option, draft: Draft, state: State, theme: Theme) -> None:
        super().__init__()
        self.option, self._draft, self._state, self._theme = option, draft, state, theme
        self.setToolTip(
            tooltip(f"{option.title}: {option.description}", option.flag * (option.name != "corpus"))
        )
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(4)
        widgets = self._build()
        line = row(*widgets)
        line.setSpacing(6)
        self._layout.addLayout(line)
        assert widgets[0] is not None
        widgets[0].setAccessibleName(option.title)
        self.setFocusProxy(widgets[0])
        self.refresh()

    def refresh(self) -> None:
        self._show(self._draft.value(self.option))

    def _edit(self, value: Any) -> None:
        self._draft.edit(self.option, value)

    def _build(self) -> list[QWidget | None]:
        raise NotImplementedError

    def _show(self, value: Any) -> None:
        raise NotImplementedError


class Word(Field):
    def _build(self) -> list[QWidget | None]:
        default = self.option.default
        hint = "automatic" if default is None and self.option.kind == "number" else default
        self.text = QLineEdit(placeholderText=self.option.description if hint in (None, "") else str(hint))
        self.text.setAcceptDrops(False)
        self.text.textEdited.connect(lambda text: self._edit(text.strip()))
        return [self.text]

    def _show(self, value: Any) -> None:
        text = "" if value is None or value == self.option.default else str(value)
        if text != self.text.text().strip():
            self.text.setText(text)


class Language(Word):
    """A language, by its code or its name."""

    def _edit(self, value: Any) -> None:
        is_name = len(value) > 3 and value.isalpha()
        super()._edit((is_name and named_language(value, ())) or value)


class Folder(Word):
    def _build(self) -> list[QWidget | None]:
        browse = action(self, "Choose a folder…", self._browse)
        self._theme.give_icon(browse, "open")
        return [*super()._build(), button(browse, with_text=False)]

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, self.option.title):
            self._draft.set(**{self.option.name: folder})


class Lines(Field):
    def _build(self) -> list[QWidget | None]:
        self.text = QPlainTextEdit(placeholderText="One a line", tabChangesFocus=True)
        self.text.setProperty("role", "field")
        self.text.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 8)
        self.text.textChanged.connect(lambda: self._edit(self._lines()))
        return [self.text]

    def _lines(self) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, self.text.toPlainText().split("\n"))))

    def _show(self, value: Any) -> None:
        if value != self._lines():
            with QSignalBlocker(self.text):
                self.text.setPlainText("\n".join(value))


class Switch(Field):
    def _build(self) -> list[QWidget | None]:
        self.box = QCheckBox()
        self.box.clicked.connect(self._edit)
        self.box.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        return [self.box, Line(self.option.description)]

    def _show(self, value: Any) -> None:
        self.box.setChecked(bool(value))


class Several(Field):
    def _build(self) -> list[QWidget | None]:
        in_order = dict.fromkeys((*self.option.default, *self.option.choices))
        self.boxes = {choice: QCheckBox(choice) for choice in in_order}
        for box in self.boxes.values():
            box.clicked.connect(
                lambda: self._edit(tuple(n for n, own in self.boxes.items() if own.isChecked()))
            )
        return [*self.boxes.values(), None]

    def _show(self, value: Any) -> None:
        for choice, box in self.boxes.items():
            box.setChecked(choice in value)


class One(Field):
    def _build(self) -> list[QWidget | None]:
        self.choices = Choices(self.option.title)
        self.choices.addItems(self.option.choices)
        self.choices.textActivated.connect(self._edit)
        return [self.choices]

    def _show(self, value: Any) -> None:
        self.choices.setCurrentText(value)


class Model(Field):
    def _build(self) -> list[QWidget | None]:
        self.choices = Choices(self.option.title)
        self.choices.activated.connect(self._picked)
        return [self.choices]

    def _show(self, value: Any) -> None:
        fill_models(self.choices, self._state, Path(value) if value else None)

    def _picked(self) -> None:
        if (folder := picked_model(self.choices)) is not None:
            self._edit(folder)
        self.refresh()


class Corpora(Field, FileDrop):
    """Files and named corpora, in the order given."""

    def _build(self) -> list[QWidget | None]:
        self._rows: list[QWidget] = []
        self._names: tuple[str, ...] = ()
        self.browse, self.named = QPushButton("Add files…"), QPushButton("By name")
        self.browse.clicked.connect(self._browse)
        menu = QMenu(self.named)
        menu.aboutToShow.connect(partial(self._offer, menu))
        self.named.setProperty("role", "menu")
        self.named.setMenu(menu)
        return [self.browse, self.named, None]

    def take_files(self, *names: str) -> None:
        self._draft.add(list(names), self.option)

    def _offer(self, menu: QMenu) -> None:
        menu.clear()
        corrections = sorted(map(str, paths.corrections().absolute().glob("*.jsonl")))
        for name, about in (dict.fromkeys(corrections, "from the Translate panel") | NAMES).items():
            menu.addAction(f"{literal(corpus_name(name))}\t{about}", partial(self.take_files, name))

    def _browse(self) -> None:
        if names := ask_files(self, self.option.title, self._state, "train/folder"):
            self._draft.add(names, self.option)

    def _show(self, value: Any) -> None:
        if value == self._names:
            return
        for old in self._rows:
            old.hide()
            old.deleteLater()
        self._names = value
        groups = [value[n : n + 1] for n in range(min(len(value), MOST_NAMES - 1))] + [
            value[MOST_NAMES - 1 :]
        ]
        self._rows = [self._row(names) for names in groups if names]
        for place, own in enumerate(self._rows):
            self._layout.insertWidget(place, own)

    def _row(self, names: tuple[str, ...]) -> QWidget:
        def remove() -> None:
            self._edit(tuple(name for name in self._names if name not in names))
            self.refresh()

        widget = QWidget()
        widget.setProperty("role", "chip")
        widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        widget.setToolTip(tooltip(*names[:20]))
        removal = action(widget, "Remove", remove)
        self._theme.give_icon(removal, "close")
        text = Line(f"{len(names):,} more" if len(names) > 1 else corpus_name(names[0]), "plain")
        layout = row(text, button(removal, with_text=False))
        layout.setContentsMargins(4, 0, 0, 0)
        widget.setLayout(layout)
        return widget


_FIELDS: dict[str, type[Field]] = {
    "pairs": Corpora,
    "text": Corpora,
    "lines": Lines,
    "choices": Several,
    "model": Model,
    "encoder": Folder,
    "folder": Folder,
    "choice": One,
    "switch": Switch,
    "number": Word,
    "word": Word,
}


def field_for(option: Option) -> type[Field]:
    return Language if option.name in _LANGUAGES else _FIELDS[option.kind]
