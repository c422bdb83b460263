"""Choosing the model and the device. Both show what `State` has, so a choice that fails springs back."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFileDialog

from balm_gui.state import State
from balm_gui.widgets.basics import tooltip

_BROWSE = "browse"


def device_name(device: str) -> str:
    return "Apple GPU (MPS)" if device == "mps" else "CPU" if device == "cpu" else f"GPU ({device.upper()})"


class _Picker(QComboBox):
    def __init__(self, state: State, name: str) -> None:
        super().__init__()
        self._state = state
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(12)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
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

    def browse(self) -> None:
        self._fill()
        if folder := QFileDialog.getExistingDirectory(self, "Open a model folder"):
            self._state.pick_model(Path(folder))

    def _fill(self) -> None:
        self.clear()
        self.addItem("Starter", "")
        current = self._state.choice.folder
        for folder in dict.fromkeys(filter(None, [*self._state.known_models(), current])):
            self.addItem(folder.name, str(folder))
            self.setItemData(self.count() - 1, tooltip(str(folder)), Qt.ItemDataRole.ToolTipRole)
        self.insertSeparator(self.count())
        self.addItem("Open a model folder…", _BROWSE)
        self.setCurrentIndex(self.findData(str(current or "")))
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)

    def _picked(self) -> None:
        folder = self.currentData()
        if folder == _BROWSE:
            self.browse()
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
