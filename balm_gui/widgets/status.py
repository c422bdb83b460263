"""The status bar: what is going on and how far it has come, or else what the model is good for."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton

from balm_gui.state import State
from balm_gui.widgets.basics import Line, button, label, tooltip
from balm_gui.widgets.pickers import device_name

PATIENCE = 300  # milliseconds of work before progress is shown, so that typing does not flash it
MESSAGE_TIME = 4000


class StatusBar(QStatusBar):
    def __init__(self, state: State, cancel: QAction) -> None:
        super().__init__(sizeGripEnabled=False)
        self._state = state
        self._progress: float | None = None
        self._message = ""
        self.activity, self.device = Line(), label()
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setFixedWidth(160)
        self.cancel = button(cancel)
        self.cancel.setMaximumHeight(26)
        self.training = QToolButton()
        self.training.setToolTip("Show the run")
        self.training.setProperty("role", "link")
        self.training.setMaximumHeight(26)
        self.setContentsMargins(10, 0, 14, 2)
        self.setMinimumHeight(32)
        self.addWidget(self.activity, 1)
        for widget in (self.bar, self.cancel, self.training, self.device):
            self.addPermanentWidget(widget)
        self.training.hide()
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE)
        self._passing = QTimer(self, singleShot=True, interval=MESSAGE_TIME)
        for signal in (self._patience.timeout, self._passing.timeout, state.loading_changed):
            signal.connect(self._refresh)
        self._refresh()

    def announce(self, message: str) -> None:
        self._message = message
        self._passing.start()
        self._refresh()

    def show_training(self, text: str) -> None:
        self.training.setText(text)
        self.training.setVisible(bool(text))

    def set_progress(self, progress: float | None) -> None:
        """From 0 to 1, or None when there is no work."""
        if self._progress is None and progress is not None:
            self._patience.start()
        self._progress = progress
        self._refresh()

    def _refresh(self) -> None:
        model, progress = self._state.model, None if self._patience.isActive() else self._progress
        self.device.setText(f"{device_name(model.device)} · {model.precision}" if model else "")
        about = model.manifest.card.description if model else ""
        self.bar.setVisible(progress is not None)
        self.cancel.setVisible(progress is not None)
        if progress is not None:
            self.bar.setValue(round(progress * self.bar.maximum()))
        if self._passing.isActive():
            self.activity.setText(self._message)
        elif self._state.is_loading:
            self.activity.setText("Loading the model…")
        elif progress is not None:
            self.activity.setText(f"Translating… {progress:.0%}")
        else:
            self.activity.setText(" ".join(about.split()) or "Ready" if model else "No model is loaded")
        self.activity.setToolTip(tooltip(about) if about else "")
