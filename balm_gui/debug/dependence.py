"""Which source words each output word depends on."""

from PySide6.QtWidgets import QPushButton, QWidget

from balm_core.diagnosis.trace import Influence
from balm_gui.debug.session import Session
from balm_gui.debug.words import percent
from balm_gui.theme import Theme
from balm_gui.widgets.basics import Card, column
from balm_gui.widgets.chips import Chip, Chips
from balm_gui.widgets.prose import Prose, Run

NOTABLE = 0.2  # the share of its probability that a word must lose to count as dependent


class Dependence(Card):
    def __init__(self, session: Session, theme: Theme) -> None:
        body, ask = QWidget(), QPushButton("Find out")
        super().__init__("Which word came from where?", body, ask)
        self._session, self.ask = session, ask
        self._influence: Influence | None = None
        self.lead, self._middle = Prose(theme), Prose(theme)
        self.output, self.source = Chips(theme, "Words of the output"), Chips(theme)
        layout = column(self.lead, self.output, self._middle, self.source, spacing=6)
        layout.setContentsMargins(4, 0, 4, 2)
        body.setLayout(layout)
        ask.clicked.connect(session.weigh_words)
        self.output.moved.connect(self._show_word)

    def refresh(self) -> None:
        session, influence = self._session, self._session.influence
        has_words = bool(influence and influence.output and influence.source)
        for widget in (self.output, self._middle, self.source):
            widget.setVisible(has_words)
        if has_words and self.ask.hasFocus():
            self.output.setFocus()
        self.ask.setVisible(influence is None)
        self.ask.setEnabled(session.is_live)
        if session.influence_error:
            lead = Run(session.influence_error, "warning")
        elif session.weighing.is_busy:
            lead = Run("Taking out each word in turn…", "muted")
        elif influence is None:
            lead = Run("Takes out each source word in turn, to see which output words suffer.", "muted")
        elif has_words:
            lead = Run("Under each output word is the source word that it needs most. Pick one.", "muted")
        else:
            lead = Run("No word of this went through the model.", "muted")
        self.lead.set_runs([lead])
        if influence and has_words and influence is not self._influence:
            self._influence = influence
            self.output.show_chips([_output(influence, index) for index in range(len(influence.output))])
            self.output.move_to(0)

    def _show_word(self, index: int) -> None:
        assert self._influence is not None
        word, losses = self._influence.output[index], self._influence.losses[index]
        self._middle.set_runs([Run(f"How much less likely “{word}” is without each source word:", "muted")])
        self.source.show_chips(
            [
                Chip(text, f"{loss:.0%}", tint="accent", strength=loss * (loss >= NOTABLE))
                for text, loss in zip(self._influence.source, losses, strict=True)
            ]
        )


def _output(influence: Influence, index: int) -> Chip:
    word = influence.output[index]
    loss, source = max(zip(influence.losses[index], influence.source, strict=True))
    if loss < NOTABLE:
        return Chip(word, "–", "No single source word matters much to this one.")
    return Chip(word, source, f"Without “{source}”, it is {percent(loss)} less likely.")
