"""All that a run has said so far, read in slices and then followed."""

from collections import defaultdict

from PySide6.QtCore import QObject, QTimer, Signal

from balm_core.errors import BalmError
from balm_gui.train.series import Series
from balm_gui.train.watched import Watched
from trainers.events import Ending, Event, Note, Phase, Step, Validation
from trainers.runs import Follower

VALIDATION_LOSS, BLEU, RATE = "Validation loss", "Validation BLEU", "Learning rate"
MEASURES = VALIDATION_LOSS, BLEU, RATE  # the series that every run has
BYTES = 1 << 17  # at a time: a few milliseconds
REPORTED_AT = 50_000  # events


_MEANINGS = {  # by a title's beginning
    "Translation": "How unlikely the model finds the references that it is learning. Lower is better.",
    "Distance loss": "How far the bridge's outputs lie from the references' own thoughts. Lower is better.",
    "Autoencoder": "How unlikely a language finds a sentence, given its own thought of it. Lower is better.",
    "Forgetting": "How far the model has moved from its old answers on general text. It should stay low.",
    "Drift": "How far the encoder's thoughts have moved on general text. It should stay low.",
    "Pieces not yet": "The share of your translations' pieces that the model would not yet write.",
    "General pieces": "The share of pieces in general text about which the model has changed its mind.",
    VALIDATION_LOSS: "How unlikely the model finds the validation references. Lower is better.",
    BLEU: "How well the validation sentences are translated, from 0 to 100.",
}


def meaning(title: str) -> str:
    return next((text for start, text in _MEANINGS.items() if title.startswith(start)), "")


def loss_title(name: str) -> str:
    """A name may end in a language or a direction, as `distance de-en` does. A longer one is a title."""
    kind, space, languages = name.partition(" ")
    if " " in languages:
        return name.capitalize()
    return f"{kind.capitalize().replace('_', ' ')} loss{space}{languages}"


class History(QObject):
    changed = Signal()

    def __init__(self, watched: Watched, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.watched = watched
        self._follower = Follower(watched.run)
        self._clear()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._read)
        self._timer.start(0)
        watched.changed.connect(self._wake)

    @property
    def is_loading(self) -> bool:
        return self._timer.isActive()

    @property
    def last_step(self) -> int:
        return int(max((own.steps[-1] for own in self.series.values() if own), default=0))

    @property
    def losses(self) -> list[str]:
        """The titles of the training losses, in the order in which they began."""
        return [title for title in self.series if title not in MEASURES]

    def phase_at(self, step: int) -> str:
        return next((phase.name for phase in reversed(self.phases) if phase.step < step), "")

    def close(self) -> None:
        self._timer.stop()
        self.watched.changed.disconnect(self._wake)
        self.deleteLater()

    def _clear(self) -> None:
        self.series: dict[str, Series] = {}
        self.phases: list[Phase] = []
        self.validations: list[Validation] = []
        self.notes: list[str] = []
        self.fault = ""  # why the rest cannot be read
        self._unreported = 0

    def _wake(self) -> None:
        if not self._timer.isActive():
            self._timer.start(0)

    def _read(self) -> None:
        try:
            rewound, events = self._follower.read(BYTES)
        except BalmError as error:
            self.fault = str(error)
            self.changed.emit()
            return
        if rewound:
            self._clear()
        self._take(events)
        self._unreported += len(events) + rewound
        if events:
            self._timer.start(0)
        # While a long file loads, drawing every slice would take longer than reading it.
        if self._unreported > (REPORTED_AT if events else 0):
            self._unreported = 0
            self.changed.emit()

    def _take(self, events: list[Event]) -> None:
        losses: dict[str, list[tuple[int, float]]] = defaultdict(list)
        others: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for event in events:
            match event:
                case Step():
                    for name, loss in event.losses.items():
                        losses[name].append((event.step, loss))
                    others[RATE].append((event.step, event.rate))
                case Validation():
                    self.validations.append(event)
                    others[VALIDATION_LOSS].append((event.step, event.loss))
                    others[BLEU].append((event.step, event.bleu))
                case Phase():
                    self.phases.append(event)
                    self.notes.append(f"From step {event.step + 1:,}: {event.name}")
                case Note():
                    self.notes.append(event.message)
                case Ending():
                    self.notes.append(event.message)
        for title, points in ({loss_title(name): own for name, own in losses.items()} | others).items():
            self.series.setdefault(title, Series()).extend(points)
