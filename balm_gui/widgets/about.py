"""The two dialogs of the Help menu."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from balm_core import __version__
from balm_gui.service import Loaded

_TRAINING = {
    "hybrid": "Its decoder reads a state for each piece and no single thought, so it cannot be debugged.",
    "untrained": "It has not been trained.",
    "separate": "Its languages were trained separately, so its bridge does the translating.",
    "joint": "Its languages were trained jointly, so their thought-spaces are alike.",
}


def about_balm(parent: QWidget) -> None:
    _show(
        parent,
        "About BALM",
        f"<h3>BALM {__version__}</h3>"
        "<p>An encoder turns each sentence into one vector, its <i>thought</i>. A bridge carries the thought "
        "into the other language, and a decoder turns it into words.</p>"
        "<p>Everything runs on this computer. The code is under the MIT licence; "
        "a model has the terms of its training data.</p>",
    )


def about_model(parent: QWidget, model: Loaded) -> None:
    card = model.manifest.card
    data = "".join(
        f"<p><b>{escape(d.name)}</b>: {escape(d.credit)}. {escape(d.terms)}.</p>" for d in card.data
    )
    scores = "".join(
        f"<tr><td>{escape(name)}&nbsp;&nbsp;</td><td>{score:g}</td></tr>"
        for name, score in card.scores.items()
    )
    parent_model = f" It started from {escape(card.parent)}." if card.parent else ""
    _show(
        parent,
        "About this model",
        f"<h3>{escape(card.name)}</h3><p>{escape(card.description)}</p>"
        f"<p>{_TRAINING[card.training]}{parent_model}</p><table>{scores}</table>{data}",
    )


def _show(parent: QWidget, title: str, content: str) -> None:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.RichText)
    box.setText(content)
    box.setIconPixmap(parent.windowIcon().pixmap(56))
    box.open()
