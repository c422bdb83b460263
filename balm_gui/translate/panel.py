"""The Translate panel: source on the left, translation on the right, the current sentence below."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QFontInfo, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QSplitter

from balm_core.diagnosis.trace import Case
from balm_gui import examples
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.translate.corrections import CorrectionsBar
from balm_gui.translate.details import Details
from balm_gui.translate.document import Document
from balm_gui.translate.editor import Editor
from balm_gui.translate.files import Files
from balm_gui.translate.marks import Marker
from balm_gui.translate.panes import SourcePane
from balm_gui.translate.places import Place
from balm_gui.translate.risks import Risks
from balm_gui.translate.target import TargetPane
from balm_gui.widgets.banner import Banner, Remedy
from balm_gui.widgets.basics import Card, action, button, label

TYPING_DELAY = 80  # milliseconds
ZOOM_RANGE = range(-4, 25)  # points added to the text's size


class TranslatePanel(QSplitter):
    announced = Signal(str)  # a passing message for the status bar
    finetune_requested = Signal(str, bool)  # the corrections file; whether it is for the model's reverse
    debug_requested = Signal(object, bool, int)  # a Case; whether it is in reverse; the beam

    def __init__(self, state: State, theme: Theme, banner: Banner) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._state, self._banner = state, banner
        self.document = Document(state, self)
        self.editor = Editor(self.document, self)
        self.source, self.target = SourcePane(), TargetPane(self.editor)
        self.risks = Risks(state, self.document, self)
        self.marker = Marker(self.editor, self.risks, (self.source, self.target), theme, self)
        self.details = Details(self.editor, self.marker, theme)
        self.corrections = CorrectionsBar(self.editor, theme, banner)
        self.files = Files(state, banner, self)
        self._typing = QTimer(self, singleShot=True, interval=TYPING_DELAY)
        self._create_actions(theme)
        self._lay_out()
        self._connect()
        self.document.beam = state.beam
        self.shade_action.setChecked(bool(state.number("translate/shading", 1)))
        self._shading_toggled()
        self.risk_action.setChecked(bool(state.number("translate/risks", 1)))
        self._risks_toggled()
        self.zoom(0)
        self._show_languages()
        self._update_actions()

    @property
    def is_settled(self) -> bool:
        """Whether the right pane is the whole translation of what the left one says."""
        return self.document.is_complete and not (self._typing.isActive() or self.source.is_filling)

    def may_close(self) -> bool:
        """Save a correction in progress. If that fails, the user decides."""
        return self.corrections.may_close()

    def shut_down(self) -> None:
        self._typing.stop()
        self.risks.close()

    def set_beam(self, beam: int) -> None:
        self._state.settings.setValue("translate/beam", beam)
        self.document.beam = beam
        self.document.retranslate()

    def zoom(self, steps: int | None) -> None:
        """None goes back to the usual size."""
        zoom = 0 if steps is None else self._state.number("translate/zoom", 0) + steps
        zoom = min(max(zoom, ZOOM_RANGE[0]), ZOOM_RANGE[-1])
        self._state.settings.setValue("translate/zoom", zoom)
        size = QFontInfo(QGuiApplication.font()).pointSizeF() + 3 + zoom
        for pane in (self.source, self.target):
            # A style sheet, because a change of theme would reset a font.
            pane.setStyleSheet(f"QPlainTextEdit {{ font-size: {size:.0f}pt; }}")
        self.marker.refresh()

    def _create_actions(self, theme: Theme) -> None:
        keys = QKeySequence.StandardKey
        self.open_action = action(self, "&Open text file…", self.files.ask_open, keys.Open, "Open")
        self.save_action = action(self, "&Save translation…", self._save, keys.Save, "Save")
        self.copy_action = action(self, "Copy t&ranslation", self._copy, "Ctrl+Shift+C", "Copy")
        self.clear_action = action(self, "C&lear", lambda: self.source.set_text(""), "Ctrl+L")
        self.swap_action = action(self, "S&wap direction", self._swap, "Ctrl+Shift+S", "Swap")
        self.stop_action = action(self, "&Cancel", self._stop, "Esc")
        self.warning_action = self.details.warning_action
        self.alternative_action = self.details.alternative_action
        self.corrections_action = self.corrections.list_action
        self.shade_action = action(self, "&Shade uncertain words", self._shading_toggled)
        self.shade_action.setCheckable(True)
        self.debug_action = self.details.debug_action
        self.risk_action = action(self, "Mark ris&ky sentences", self._risks_toggled)
        self.risk_action.setCheckable(True)
        for name in ("open", "save", "copy", "swap"):
            theme.give_icon(getattr(self, f"{name}_action"), name)
        theme.give_icon(self.clear_action, "close")

    def _lay_out(self) -> None:
        self._legend = label("uncertain word", "legend")
        self._legend.setMinimumWidth(1)
        self._legend.hide()
        self._legend.setToolTip(
            "The less likely the model found a word, the stronger its shade. Point at one."
        )
        self._source_card = Card(
            "Source", self.source, *map(button, (self.open_action, self.clear_action, self.swap_action))
        )
        self._target_card = Card(
            "Translation", self.target, self._legend, *map(button, (self.copy_action, self.save_action))
        )
        self._target_card.layout().addWidget(self.corrections)  # type: ignore[union-attr]
        self.texts = QSplitter()
        for splitter, cards in (
            (self.texts, (self._source_card, self._target_card)),
            (self.details, ()),
            (self, (self.texts, self.details)),
        ):
            splitter.setChildrenCollapsible(False)
            splitter.setHandleWidth(10)
            for card in cards:
                splitter.addWidget(card)
        self.setStretchFactor(0, 1)
        for own, other in ((self.texts, self.details), (self.details, self.texts)):
            own.splitterMoved.connect(lambda *_, own=own, other=other: other.setSizes(own.sizes()))
        self.setObjectName("rows")
        self.texts.setObjectName("texts")
        self.details.setObjectName("details")
        self.reset_layout()
        self.setFocusProxy(self.source)

    def reset_layout(self) -> None:
        self.setSizes([400, 170])
        for splitter in (self.texts, self.details):
            splitter.setSizes([10_000, 10_000])

    def _connect(self) -> None:
        self._state.model_changed.connect(self._show_languages)
        self.source.edited.connect(self._typing.start)
        self.source.edited.connect(self.risks.hold)
        self.details.debug_requested.connect(self._debug)
        self.marker.margin.clicked.connect(self._debug)
        self.source.refused.connect(self._banner.say)
        self.source.file_dropped.connect(lambda name: self.files.open(Path(name)))
        self._typing.timeout.connect(self._read_source)
        self.target.refused.connect(self.announced)
        self.target.tabbed_into.connect(self.marker.enter_target)
        self.corrections.changed.connect(self.marker.refresh)
        self.corrections.announced.connect(self.announced)
        self.corrections.finetune_requested.connect(
            lambda path: self.finetune_requested.emit(path, self.document.reverse)
        )
        self.document.progressed.connect(self._update_actions)
        self.document.failed.connect(
            lambda message: self._banner.say(message, Remedy("Try again", self.document.resume))
        )
        self.marker.shaded.connect(self._legend.setVisible)
        self.files.opened.connect(self.source.set_text)
        self.files.saved.connect(lambda name: self.announced.emit(f"Saved {name}"))

    def _read_source(self) -> None:
        if not self.source.is_filling:
            self.document.set_source(self.source.text())

    def _show_languages(self) -> None:
        if self._state.model is None:
            return
        config = self._state.model.manifest.config
        if self.document.reverse and not config.translates_from(config.target):
            self.document.reverse = False
            self.document.retranslate()
        source, target = config.direction(self.document.reverse)
        names = [config.languages[code].writing.name for code in (source, target)]
        for card, pane, name in zip(
            (self._source_card, self._target_card), (self.source, self.target), names, strict=True
        ):
            card.title.setText(name)
            pane.setAccessibleName(name)
        self.corrections.set_direction((source, target), names)
        self.source.setPlaceholderText(f"Type or paste {names[0]}")
        self.source.set_examples(examples.to_translate(source))
        self._update_actions()

    def _update_actions(self) -> None:
        has_text = not self.target.document().isEmpty()
        self.copy_action.setEnabled(has_text)
        self.save_action.setEnabled(has_text)
        self.clear_action.setEnabled(not self.source.document().isEmpty())
        self.stop_action.setEnabled(self.document.is_busy)
        config = self._state.model and self._state.model.manifest.config
        self.swap_action.setEnabled(bool(config and all(map(config.translates_from, config.languages))))
        if self.document.is_busy or self.document.is_complete:
            self._banner.withdraw(self.document.resume)

    def _shading_toggled(self) -> None:
        self._state.settings.setValue("translate/shading", int(self.shade_action.isChecked()))
        self.marker.set_shading(self.shade_action.isChecked())

    def _risks_toggled(self) -> None:
        self._state.settings.setValue("translate/risks", int(self.risk_action.isChecked()))
        self.risks.is_on = self.risk_action.isChecked()
        self.marker.refresh()

    def _debug(self, place: Place) -> None:
        """The model's wording is what is explained. The user's is the reference."""
        sentence, pair = place.sentence, self.editor.saved(place.sentence)
        reference = sentence.text.strip() if sentence.is_corrected else pair.text if pair else ""
        case = Case(sentence.source, reference, sentence.chosen.text)
        self.debug_requested.emit(case, self.document.reverse, self.document.beam)

    def _stop(self) -> None:
        self.document.stop()
        self._offer_to_finish(f"Cancelled at {self.document.progress:.0%}.")

    def _offer_to_finish(self, message: str) -> None:
        self._banner.say(message, Remedy("Translate the rest", self.document.resume))

    def _whole_translation(self) -> str | None:
        """A part is never passed off as the whole."""
        if self.is_settled:
            return self.document.text
        if self.document.is_busy or self.document.is_complete:
            self.announced.emit("The translation is not finished yet")
        else:
            self._offer_to_finish("The translation is not finished.")
        return None

    def _copy(self) -> None:
        if text := self._whole_translation():
            QGuiApplication.clipboard().setText(text)
            self.announced.emit("Translation copied")

    def _save(self) -> None:
        if (text := self._whole_translation()) and (model := self._state.model):
            self.files.ask_save(text, model.manifest.config.direction(self.document.reverse)[1])

    def _swap(self) -> None:
        """The translation becomes the source, unless the source was in the other language all along."""
        text = self.document.text if self.is_settled and not self.document.looks_reversed else None
        self.document.reverse = not self.document.reverse
        self._show_languages()
        self.document.set_source("")
        if text:
            self.source.set_text(text)
        self._typing.start()
