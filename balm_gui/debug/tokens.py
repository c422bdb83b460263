"""The output piece by piece, with what the decoder could have written instead."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from balm_core.diagnosis.trace import Token
from balm_gui.debug.words import percent
from balm_gui.theme import Theme
from balm_gui.translate.marks import CONFIDENT
from balm_gui.widgets.basics import column
from balm_gui.widgets.chips import Chip, Chips
from balm_gui.widgets.prose import Prose, Run


class Tokens(QWidget):
    tried = Signal(str, str)  # an experiment's change and its text

    def __init__(self, theme: Theme, tokens: Sequence[Token], can_try: bool) -> None:
        super().__init__()
        self._tokens, self._can_try = tokens, can_try
        self.pieces, self._lead = Chips(theme, "Pieces of the output"), Prose(theme)
        self.rivals = Chips(theme, "Rivals" * can_try, keeps_choice=not can_try)
        self.setLayout(column(self.pieces, self._lead, self.rivals, spacing=6))
        self.pieces.show_chips([_chip(own) for own in tokens])
        self.pieces.moved.connect(self._show_rivals)
        self.rivals.clicked.connect(self._force)
        self.pieces.move_to(min(range(len(tokens)), key=lambda index: tokens[index].probability))

    def _show_rivals(self, index: int) -> None:
        token = self._tokens[index]
        hint = " Pick one to see how the sentence would go on." * self._can_try
        self._lead.set_runs([Run(f"The rivals of {_quoted(token.text)}.{hint}", "muted")])
        self._lead.setVisible(bool(token.rivals))
        self.rivals.show_chips([Chip(_shown(text), percent(share)) for text, share in token.rivals])

    def _force(self, index: int) -> None:
        before = "".join(own.text for own in self._tokens[: self.pieces.current])
        rival = self._tokens[self.pieces.current].rivals[index][0]
        self.tried.emit("start" if rival else "translation", (before + rival).strip())


def _chip(token: Token) -> Chip:
    return Chip(
        _shown(token.text),
        percent(token.probability),
        f"The decoder found {_quoted(token.text)} {percent(token.probability)} likely here.",
        strength=max(0, 1 - token.probability / CONFIDENT),
        joined=token.text[:1] not in ("", " "),
    )


def _shown(piece: str) -> str:
    return piece.strip() or ("(space)" if piece else "(end)")


def _quoted(piece: str) -> str:
    return f"“{piece.strip()}”" if piece.strip() else "a space" if piece else "the end"
