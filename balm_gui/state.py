"""What all panels share: the settings, the worker, and the model that is loaded in it."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QByteArray, QObject, QSettings, Signal

from balm_core import paths
from balm_core.errors import BalmError
from balm_core.limits import DEFAULT_BEAM, WIDEST_BEAM
from balm_core.storage.manifest import MANIFEST
from balm_gui import service
from balm_gui.service import Choice, Loaded
from balm_gui.worker import Job, Worker

RECENT_MODELS = 8


class State(QObject):
    loading_changed = Signal()
    model_changed = Signal()
    problem = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.settings = QSettings(str(paths.data_home() / "settings.ini"), QSettings.Format.IniFormat, self)
        self.worker = Worker(self)
        self.model: Loaded | None = None
        self.choice = Choice()  # the model that is loading, or else the one that is loaded
        self._job: Job | None = None

    @property
    def is_loading(self) -> bool:
        return self._job is not None

    @property
    def beam(self) -> int:
        return min(max(1, self.number("translate/beam", DEFAULT_BEAM)), WIDEST_BEAM)

    def start(
        self, folder: Path | None = None, device: str | None = None, precision: str | None = None
    ) -> None:
        """Load what the command line names, and for the rest what was chosen last time."""
        remembered = self.text("model/folder")
        if not (device or precision):
            device, precision = self.text("model/device"), self.text("model/precision")
        folder = folder.absolute() if folder else Path(remembered) if remembered else None
        self.load(Choice(folder, device or "auto", precision or "auto"))

    def pick_model(self, folder: Path | None) -> None:
        self.load(replace(self.choice, folder=folder), remember=True)

    def pick_device(self, device: str, precision: str) -> None:
        self.load(replace(self.choice, device=device, precision=precision), remember=True)

    def load(self, choice: Choice, remember: bool = False) -> None:
        if self._job:
            self._job.cancel()
        self.choice = choice
        self._job = self.worker.submit(
            service.load, choice, done=lambda model: self._loaded(model, remember), failed=self._failed
        )
        self.loading_changed.emit()

    def known_models(self) -> list[Path]:
        """Folders opened lately, then those in the user's own `models` folder."""
        own = sorted(manifest.parent for manifest in (paths.data_home() / "models").glob(f"*/{MANIFEST}"))
        return [folder for folder in dict.fromkeys(self._recent() + own) if folder.is_dir()]

    def text(self, key: str, default: str = "") -> str:
        return str(self.settings.value(key, default))

    def number(self, key: str, default: int) -> int:
        text = self.text(key)
        return int(text) if text.removeprefix("-").isdecimal() else default

    def stored(self, key: str) -> QByteArray:
        value = self.settings.value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    def _recent(self) -> list[Path]:
        return [Path(line) for line in self.text("model/recent").split("\n") if line]

    def _loaded(self, model: Loaded, remember: bool) -> None:
        self._job, self.model = None, model
        choice = model.choice
        if choice.folder:
            recent = list(dict.fromkeys([choice.folder, *self._recent()]))[:RECENT_MODELS]
            self.settings.setValue("model/recent", "\n".join(map(str, recent)))
        if remember:
            self.settings.setValue("model/folder", str(choice.folder or ""))
            self.settings.setValue("model/device", choice.device)
            self.settings.setValue("model/precision", choice.precision)
        self.loading_changed.emit()
        self.model_changed.emit()
        if model.notes:
            self.problem.emit(" ".join(model.notes))

    def _failed(self, error: BalmError) -> None:
        self._job = None
        if self.model:
            self.choice = self.model.choice
        self.loading_changed.emit()
        self.problem.emit(str(error))
