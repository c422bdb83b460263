"""The panel's first row: the corpus, its direction, the views, what is going on, and Export."""

from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMenu, QProgressBar, QTabBar, QWidget

from balm_core.phrases import counted
from balm_gui.maps.files import Files
from balm_gui.maps.mapper import EXPORT, Mapper
from balm_gui.theme import Theme
from balm_gui.widgets.basics import Line, action, button, menu_button, row, tooltip
from balm_gui.widgets.status import PATIENCE

SPACES, JOINT, TRAINING = range(3)  # the views


class Header(QWidget):
    def __init__(self, mapper: Mapper, files: Files, theme: Theme) -> None:
        super().__init__()
        self._mapper = mapper
        self.corpus, self.exports = files.picker(), QMenu(self)
        self.swap_action = action(self, "Swap the direction", self._swap)
        theme.give_icon(self.swap_action, "swap")
        self.views = QTabBar(drawBase=False, usesScrollButtons=False)
        self.views.setAccessibleName("View")
        self.views.setProperty("role", "tight")
        for title in ("Side by side", "Joint", "Training"):
            self.views.addTab(title)
        self.status, self.bar = Line(), QProgressBar(textVisible=False)
        self.bar.setFixedWidth(60)
        self.stop_action = action(self, "Stop", mapper.stop)
        self._stop, self.export = button(self.stop_action), menu_button("Export", self.exports)
        swap = button(self.swap_action)
        layout = row(self.corpus, swap, self.views, self.status, self.bar, self._stop, self.export)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setStretch(3, 1)
        self.setLayout(layout)
        self._is_working = False
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE)
        for signal in (
            mapper.chosen,
            mapper.caller.progressed,
            self._patience.timeout,
            self.views.currentChanged,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def _swap(self) -> None:
        request = self._mapper.request
        # Columns are named source first.
        reading = replace(request.reading, columns=",".join(request.reading.columns.split(",")[::-1]))
        self._mapper.open(replace(request, reverse=not request.reverse, reading=reading))

    def _refresh(self, *_: object) -> None:
        mapper = self._mapper
        chart, request, steps = mapper.chart, mapper.request, mapper.caller.steps
        self.corpus.show_names(request.corpus)
        if model := mapper.state.model:
            codes = model.manifest.config.direction(chart.reverse if chart else request.reverse)
            self.swap_action.setIconText(" → ".join(codes))
        self.swap_action.setEnabled(model is not None and (chart is None or chart.is_paired))
        self.views.setTabEnabled(JOINT, chart is None or chart.quality is not None)
        self.views.setTabToolTip(
            JOINT, "" if self.views.isTabEnabled(JOINT) else "It takes references and a bridge"
        )
        if steps and not self._is_working:
            self._patience.start()
        self._is_working = bool(steps)
        # Above a run, the corpus's progress and Stop would be taken for the run's.
        is_training = self.views.currentIndex() == TRAINING
        step = None if self._patience.isActive() or is_training else next(reversed(steps.values()), None)
        self.bar.setVisible(step is not None)
        self._stop.setVisible(step is not None and EXPORT not in steps)
        if step:
            self.bar.setRange(0, step.total * (step.done > 0))
            self.bar.setValue(step.done)
            lines = [f"{step.activity}…" + f" {step.done:,} of {step.total:,}" * bool(step.done)]
        elif chart and not is_training:
            size = counted(chart.size, "pair" if chart.is_paired else "sentence")
            lines = [size + "." * bool(chart.notes), *chart.notes]
        else:
            lines = []
        self.status.setText(" ".join(lines))
        self.status.setToolTip(tooltip(*lines[:20]) if lines else "")
