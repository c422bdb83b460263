"""A trace on the page, or two of them: the original and an experiment."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from balm_core.diagnosis.trace import STAGES, StageName, Trace
from balm_gui.debug.evidence import Evidence
from balm_gui.debug.pipeline import Pipeline
from balm_gui.debug.summary import Summary
from balm_gui.theme import Theme
from balm_gui.widgets.basics import column, label, paragraph, row, set_role

_NAMES = "Original", "Experiment"


class TraceView(QWidget):
    """Verdicts and evidence stand side by side, and the pipelines above each other, stage over stage."""

    tried = Signal(str, str)
    training_requested = Signal(object)
    opened = Signal()  # the user has picked a stage
    rebuilt = Signal()  # it has new widgets, which need their place in the tab order

    def __init__(self, theme: Theme, *buttons: QWidget) -> None:
        super().__init__()
        self.stage: StageName = STAGES[0]
        self._traces: tuple[Trace, ...] = ()
        self._state: object = None
        self._can_try = False
        self.summaries = Summary(theme, _NAMES[0], *buttons), Summary(theme, _NAMES[1])
        self.pipelines = Pipeline(theme), Pipeline(theme)
        self.evidence = Evidence(theme), Evidence(theme)
        self._captions = (
            label(_NAMES[0], "heading"),
            label(f"{_NAMES[1]}, with the differences marked", "heading"),
        )
        self.waiting = paragraph()  # in the experiment's place, while it has no trace
        self.waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.waiting.setMargin(12)
        heads, feet = row(*self.summaries, self.waiting), row(*self.evidence)
        for line in (heads, feet):
            line.setSpacing(10)
            for index in range(line.count()):
                line.setStretch(index, 1)
        layout = column(spacing=2)
        layout.addLayout(heads)
        layout.addSpacing(8)
        for caption, pipeline, evidence in zip(self._captions, self.pipelines, self.evidence, strict=True):
            caption.setIndent(4)
            layout.addWidget(caption)
            layout.addWidget(pipeline)
            pipeline.selected.connect(self.select)
            pipeline.selected.connect(self.opened)
            evidence.tried.connect(self.tried)
            evidence.training_requested.connect(self.training_requested)
        layout.addLayout(feet)
        self.setLayout(layout)

    def show_waiting(self, text: str, is_error: bool) -> None:
        self.waiting.setText(text)
        set_role(self.waiting, "warning" if is_error else "muted")

    def show_traces(self, trace: Trace, trial: Trace | None, is_paired: bool, can_try: bool) -> None:
        if self._state == (state := (trace.stages, trace.case, trace.origin, trial, is_paired, can_try)):
            return
        if not self._traces or self._traces[0].stages != trace.stages:
            self.stage = _telling_stage(trace) or self.stage
        self._state, self._can_try = state, can_try
        self._traces = (trace, trial) if trial else (trace,)
        for widget in (self.summaries[1], self.pipelines[1], self.evidence[1], *self._captions):
            widget.setVisible(trial is not None)
        self.waiting.setVisible(is_paired and trial is None)
        for side, (own, other) in enumerate(zip(self._traces, (trial, trace), strict=False)):
            self.summaries[side].show_trace(own, other, is_paired)
            self.pipelines[side].show_trace(own, other)
        self.select(self.stage)

    def select(self, name: StageName) -> None:
        self.stage = name
        sides = zip(self._traces, self.pipelines, self.evidence, _NAMES, strict=False)
        for trace, pipeline, evidence, caption in sides:
            pipeline.select(name)
            evidence.show_stage(trace.stages[name], self._can_try, caption * (len(self._traces) > 1))
        self.rebuilt.emit()


def _telling_stage(trace: Trace) -> StageName | None:
    states = "faulty", "doubtful"
    return next((name for state in states for name in STAGES if trace.stages[name].state == state), None)
