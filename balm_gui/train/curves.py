"""A run's plots, side by side on the same steps, with other runs laid over them."""

import html
import math

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QMenu, QVBoxLayout, QWidget

from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.train import words
from balm_gui.train.history import MEASURES, RATE, History
from balm_gui.train.plot import Plot, Shown, View, whole_span
from balm_gui.train.runs import Runs
from balm_gui.train.watched import Watched
from balm_gui.widgets.basics import action, button, label, literal, menu_button, paragraph, row, slider
from balm_gui.widgets.plots import HUES

MOST_OFFERED = 30  # runs in the Compare menu
SHAPE = 1.7  # a plot's best width for its height


class Curves(QWidget):
    def __init__(self, runs: Runs, state: State, theme: Theme) -> None:
        super().__init__()
        self._runs, self._state, self._theme = runs, state, theme
        self.history: History | None = None
        self.overlays: dict[Watched, Shown] = {}
        self.plots: dict[str, Plot] = {}
        self.span: tuple[float, float] | None = None  # None follows the run
        self._hidden = {RATE}
        self._stale: list[str] = []
        self._arranged: tuple[list[str], int] = [], 0
        # One plot in each turn of the event loop, because making or painting them all would be a stall.
        self._drawing = QTimer(self, interval=1)
        self._drawing.timeout.connect(self._draw_next)
        self._lay_out()
        theme.changed.connect(self.refresh)
        runs.listed.connect(self._drop_deleted)

    @property
    def is_drawn(self) -> bool:
        return not (self._drawing.isActive() or any(own.history.is_loading for own in self._shown()))

    def show_history(self, history: History) -> None:
        self.history, self.span = history, None
        history.changed.connect(self.refresh)
        self.refresh()

    def compare(self, watched: Watched, is_on: bool) -> None:
        if is_on:
            color = next(own for own in HUES if own not in {o.color for o in self.overlays.values()})
            history = History(watched, self)
            history.changed.connect(self.refresh)
            self.overlays[watched] = Shown(words.dated(watched.run), color, history)
        else:
            self.overlays.pop(watched).history.close()
        self.refresh()

    def show_plot(self, title: str, is_on: bool) -> None:
        self._hidden = self._hidden - {title} if is_on else self._hidden | {title}
        self.refresh()

    def look_at(self, span: tuple[float, float] | None) -> None:
        self.span = span
        self.refresh()

    def refresh(self) -> None:
        if not (self.history and self.isVisible()):
            return
        shown, titles = self._shown(), [title for title in self._titles() if title not in self._hidden]
        self._stale = list(dict.fromkeys(own for own in self._stale + titles if own in titles))
        self._drawing.start()
        self._fit.setVisible(self.span is not None)
        entries = (f'<font color="{own.color}">●</font>&nbsp;{html.escape(own.name)}' for own in shown)
        self.legend.setText(" &nbsp; ".join(entries))
        self.legend.setVisible(len(shown) > 1)
        faults = " ".join(own.history.fault for own in shown).strip()
        empty = "The curves begin with the first step." if not self._titles() else "No plot is chosen."
        self.hint.setText(faults or empty)
        self.hint.setVisible(bool(faults or not titles))
        self._arrange(titles)

    def resizeEvent(self, _: QResizeEvent) -> None:
        self.refresh()

    def showEvent(self, _: QShowEvent) -> None:
        self.refresh()

    def _lay_out(self) -> None:
        self.smoothing = slider("Smoothing", 100)
        self.smoothing.setValue(min(abs(self._state.number("train/smoothing", 60)), 100))
        self.smoothing.valueChanged.connect(self._changed_view)
        self.log = QCheckBox("Log scale")
        self.log.setChecked(bool(self._state.number("train/log", 0)))
        self.log.toggled.connect(self._changed_view)
        self.fit_action = action(self, "Show all", lambda: self.look_at(None))
        self.fit_action.setToolTip("Show the whole run, as a double click does")
        self._fit = button(self.fit_action)
        self.compare_menu, self.plots_menu = QMenu(self), QMenu(self)
        self.compare_menu.aboutToShow.connect(self._offer_runs)
        self.plots_menu.aboutToShow.connect(self._offer_plots)
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True, indent=4)
        self.legend.setMinimumWidth(1)
        self.hint = paragraph(role="muted")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._area = QWidget()
        self._area.setMinimumHeight(90)
        self._grid = QGridLayout(self._area)
        layout = QVBoxLayout(self)
        for own in (layout, self._grid):
            own.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        name = label("Smoothing", "muted")
        name.setIndent(4)
        menus = menu_button("Plots", self.plots_menu), menu_button("Compare", self.compare_menu)
        tools = row(name, self.smoothing, self.log, None, self._fit, *menus)
        tools.setSpacing(10)
        layout.addLayout(tools)
        layout.addWidget(self.legend)
        layout.addWidget(self.hint)
        layout.addWidget(self._area, 1)

    def _shown(self) -> list[Shown]:
        if self.history is None:
            return []
        others = [own for watched, own in self.overlays.items() if watched is not self.history.watched]
        return [Shown("This run", self._theme.colors.accent, self.history), *others]

    def _titles(self) -> list[str]:
        """Each loss first. Another run's losses get a plot only while this one has none."""
        found = next((own.history for own in self._shown() if own.history.series), None)
        return [*found.losses, *MEASURES] if found else []

    def _arrange(self, titles: list[str]) -> None:
        def size(columns: int) -> float:
            return min(
                self._area.width() / columns / SHAPE, self._area.height() / math.ceil(len(titles) / columns)
            )

        made = [title for title in titles if title in self.plots]
        columns = max(range(1, len(titles) + 1), key=size, default=1)
        if (made, columns) == self._arranged:
            return
        self._arranged = made, columns
        for title, plot in self.plots.items():
            self._grid.removeWidget(plot)
            if title in made:
                self._grid.addWidget(plot, *divmod(titles.index(title), columns))
            plot.setVisible(title in made)
        for place in range(max(self._grid.columnCount(), self._grid.rowCount(), len(titles))):
            self._grid.setColumnStretch(place, place < columns)
            self._grid.setRowStretch(place, place * columns < len(titles))

    def _draw_next(self) -> None:
        if not self._stale:
            self._drawing.stop()
        elif self._stale[0] not in self.plots:
            plot = self.plots[self._stale[0]] = Plot(self._stale[0], self._theme.colors)
            plot.setParent(self._area)
            plot.moved.connect(lambda low, high: self.look_at((low, high)))
            plot.reset.connect(self.fit_action.trigger)
            self.refresh()
        else:
            shown = self._shown()
            last = max(1, *(own.history.last_step for own in shown))
            low, high = self.span or whole_span(last)
            view = View(low, high, self.smoothing.value() / 100, self.log.isChecked())
            plot = self.plots[self._stale.pop(0)]
            plot.box.setLimits(xMin=-0.1 * last, xMax=1.1 * last + 1)
            plot.draw(shown, view, self._theme.colors)

    def _changed_view(self) -> None:
        self._state.settings.setValue("train/smoothing", self.smoothing.value())
        self._state.settings.setValue("train/log", int(self.log.isChecked()))
        self.refresh()

    def _offer_runs(self) -> None:
        self.compare_menu.clear()
        others = [own for own in self._runs.all if self.history and own is not self.history.watched]
        for place, watched in enumerate(others):
            if place < MOST_OFFERED or watched in self.overlays:
                entry = self.compare_menu.addAction(literal(words.dated(watched.run)).replace("\t", " "))
                entry.setCheckable(True)
                entry.setChecked(watched in self.overlays)
                entry.setEnabled(entry.isChecked() or len(self.overlays) < len(HUES))
                entry.toggled.connect(lambda is_on, watched=watched: self.compare(watched, is_on))
        if not others:
            self.compare_menu.addAction("There is no other run").setEnabled(False)

    def _offer_plots(self) -> None:
        self.plots_menu.clear()
        for title in self._titles() or MEASURES:
            entry = self.plots_menu.addAction(literal(title))
            entry.setCheckable(True)
            entry.setChecked(title not in self._hidden)
            entry.toggled.connect(lambda is_on, title=title: self.show_plot(title, is_on))

    def _drop_deleted(self) -> None:
        for watched in self.overlays.keys() - set(self._runs.all):
            self.compare(watched, False)
