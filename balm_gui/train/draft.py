"""The run that is being set up: the form's values, and what has been found out about them."""

import re
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from balm_core.errors import BalmError
from balm_gui.state import State
from balm_gui.train.checks import Checked, check
from balm_gui.worker import Job, Worker
from trainers.options import Option, options, parse_settings
from trainers.settings import RECIPES, AnySettings

TYPING_DELAY = 200  # milliseconds
# Recipes share the data and the machine. A language or an encoder means another thing to each.
_SHARED_KINDS = {"pairs", "text", "lines", "model"}
_SHARED_NAMES = {"encoding", "columns", "data_folder", "device", "precision"}


class Draft(QObject):
    filled = Signal()  # the recipe or the values changed, and not by typing
    changed = Signal()

    def __init__(self, state: State, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.recipe = next(iter(RECIPES))
        self.settings: AnySettings | None = None
        self.fault: BalmError | None = None  # in the values, or else in the data
        self.checked: Checked | None = None  # while `is_checking`, of earlier values
        self.is_wanted = False  # The form is on show. Checking takes seconds, and loads torch.
        self.worker = Worker(self, frees_memory=True)
        self._state = state
        self._values: dict[tuple[str, ...], Any] = {}
        self._job: Job | None = None
        self._unswapped: object = None
        self._typing = QTimer(self, singleShot=True, interval=TYPING_DELAY)
        self._typing.timeout.connect(self._check)
        state.model_changed.connect(self._refill)
        self._parse()

    @property
    def options(self) -> list[Option]:
        return [option for option in options(self.recipe) if option.kind != "out"]

    @property
    def is_checking(self) -> bool:
        return self._job is not None or self._typing.isActive()

    def option(self, name: str) -> Option:
        return next(option for option in self.options if option.name == name)

    def value(self, option: Option) -> Any:
        default = str(self._state.choice.folder or "") if option.kind == "model" else option.default
        return self._values.get(self._key(option), default)

    def is_changed(self, option: Option) -> bool:
        value = self._values.get(self._key(option), "")
        return value != "" and str(value) != str(option.default)

    def edit(self, option: Option, value: Any) -> None:
        """For the field that shows the value already."""
        self._values[self._key(option)] = value
        if option.name == "corpus":
            self.checked = None
            if not value:  # How the last files were to be read says nothing about the next.
                self.set(columns="", encoding="")
        self._parse()

    def set(self, **values: Any) -> None:
        for name, value in values.items():
            self._values[self._key(self.option(name))] = value
        self._refill()

    def add(self, names: list[str], option: Option | None = None) -> None:
        option = option or self.option("corpus")
        self.edit(option, tuple(dict.fromkeys((*self.value(option), *names))))
        self.filled.emit()

    def set_recipe(self, recipe: str) -> None:
        self.recipe, self.checked = recipe, None
        self._refill()

    def reset(self, dropped: list[Option]) -> None:
        for option in dropped:
            self._values.pop(self._key(option), None)
        self._refill()

    def copy(self, settings: AnySettings) -> None:
        self.recipe, self.checked = settings.recipe, None
        for option in self.options:
            self._values[self._key(option)] = getattr(settings, option.name)
        self._refill()

    def swap_columns(self) -> None:
        if self.settings and self.checked and self.checked.previews:
            first = self.checked.previews[0]
            columns = re.split("[,;]", self.settings.columns)
            if len(columns) != 2:
                columns = re.findall(r"\bcolumn (\d+)", first.layout)
            if len(columns) != 2:  # Two files, which may have been taken in either order.
                columns, self._unswapped = ["1", "2"], first.rows
            self.set(columns=",".join(reversed(columns)))

    def recheck(self) -> None:
        """The files may have changed."""
        if not self.is_checking:
            self._parse()

    def rest(self) -> None:
        """Estimating has loaded torch, whose memory a run that has started needs more."""
        self._typing.stop()
        if self._job:
            self._job.cancel()
        self._job = None
        self.worker.rest()

    def close(self) -> None:
        self._typing.stop()
        self.worker.close()

    def _key(self, option: Option) -> tuple[str, ...]:
        is_shared = option.kind in _SHARED_KINDS or option.name in _SHARED_NAMES
        return "" if is_shared else self.recipe, option.name, option.kind

    def _refill(self) -> None:
        self._parse()
        self.filled.emit()

    def _parse(self) -> None:
        if self._job:
            self.worker.abandon(self._job)
        self._job = self.settings = self.fault = None
        try:
            self.settings = parse_settings(self.recipe, {own.name: self.value(own) for own in self.options})
        except BalmError as error:
            self.fault = error
        self._typing.start() if self.settings and self.is_wanted else self._typing.stop()
        self.changed.emit()

    def _check(self) -> None:
        self._job = self.worker.submit(check, self.settings, done=self._checked, failed=self._failed)

    def _checked(self, checked: Checked) -> None:
        unswapped, self._unswapped = self._unswapped, None
        self._job, self.checked = None, checked
        if checked.previews and checked.previews[0].rows == unswapped:
            self.swap_columns()
        self.changed.emit()

    def _failed(self, error: BalmError) -> None:
        self._job, self.checked, self.fault, self._unswapped = None, None, error, None
        self.changed.emit()
