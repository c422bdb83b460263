"""Choosing the model and the device. Both show what `State` has, so a choice that fails springs back."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFileDialog

from balm_gui.state import State
from balm_gui.widgets.basics import Choices, tooltip

_BROWSE = "browse"


def device_name(device: str) -> str:
    return "Apple GPU (MPS)" if device == "mps" else "CPU" if device == "cpu" else f"GPU ({device.upper()})"


def fill_models(choices: QComboBox, state: State, current: Path | None) -> None:
    choices.clear()
    choices.addItem("Starter", "")
    for folder in dict.fromkeys(filter(None, [*state.known_models(), current])):
        choices.addItem(folder.name, str(folder))
        choices.setItemData(choices.count() - 1, tooltip(str(folder)), Qt.ItemDataRole.ToolTipRole)
    choices.insertSeparator(choices.count())
    choices.addItem("Open a model folder…", _BROWSE)
    choices.setCurrentIndex(choices.findData(str(current or "")))
    choices.view().setMinimumWidth(choices.view().sizeHintForColumn(0) + 24)


def picked_model(choices: QComboBox) -> str | None:
    """A folder, empty for the starter, or None if the user went to look for one and gave up."""
    if (folder := choices.currentData()) != _BROWSE:
        return folder
    return QFileDialog.getExistingDirectory(choices, "Open a model folder") or None


class _Picker(Choices):
    def __init__(self, state: State, name: str) -> None:
        super().__init__(name)
        self._state = state
        self.activated.connect(self._picked)
        state.loading_changed.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        raise NotImplementedError

    def _picked(self) -> None:
        raise NotImplementedError


class ModelPicker(_Picker):
    def __init__(self, state: State) -> None:
        super().__init__(state, "Model")
        self.setMinimumContentsLength(20)
        self.setMinimumWidth(100)

    def browse(self) -> None:
        self.setCurrentIndex(self.findData(_BROWSE))
        self._picked()

    def _fill(self) -> None:
        fill_models(self, self._state, self._state.choice.folder)

    def _picked(self) -> None:
        if (folder := picked_model(self)) is None:
            self._fill()
        else:
            self._state.pick_model(Path(folder) if folder else None)


class DevicePicker(_Picker):
    def __init__(self, state: State) -> None:
        super().__init__(state, "Device")

    def _fill(self) -> None:
        self.clear()
        choice, model = self._state.choice, self._state.model
        options = {
            "auto auto": "Automatic",
            **{f"{gpu} auto": device_name(gpu) for gpu in (model.gpus if model else ())},
            "cpu auto": "CPU, fast",
            "cpu float32": "CPU, float32",
        }
        current = f"{choice.device} {choice.precision}"
        options.setdefault(current, f"{choice.device}, {choice.precision}")
        for key, text in options.items():
            self.addItem(text, key)
        self.setCurrentIndex(self.findData(current))

    def _picked(self) -> None:
        device, _, precision = self.currentData().partition(" ")
        self._state.pick_device(device, precision)
