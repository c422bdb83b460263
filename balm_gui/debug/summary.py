"""The head of a trace: the verdict, the risk and the translation."""

from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from balm_core.diagnosis.trace import RISKY, WRONG, Trace
from balm_gui.debug.gauges import Gauge
from balm_gui.debug.words import naming, percent, verdict_look
from balm_gui.theme import Theme
from balm_gui.widgets.basics import label, row, set_role
from balm_gui.widgets.prose import Prose, Run, compared
from balm_gui.widgets.sign import Sign

MOST_WARNINGS = 5


class Summary(QFrame):
    def __init__(self, theme: Theme, caption: str, *buttons: QWidget) -> None:
        """`caption` tells it from another trace, and shows only beside one."""
        super().__init__()
        self.setProperty("role", "card")
        self._caption = caption
        self.verdict, self.risk, self._gauge = Sign(theme), label(), Gauge(theme, RISKY, 72)
        self.source, self.translation = Prose(theme), Prose(theme, larger=3)
        self.explanation, self.remarks = Prose(theme), Prose(theme)
        for widget in (self.risk, self._gauge):
            widget.setToolTip("How likely the translation is to be wrong, judged without the reference.")
        head = row(self.verdict, None, self.risk, self._gauge, *buttons)
        head.setSpacing(8)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 10, 12, 12)
        layout.setSpacing(4)
        layout.addWidget(self.source)
        layout.addLayout(head)
        for prose in (self.translation, self.explanation, self.remarks):
            layout.addWidget(prose)
        layout.addStretch()

    def show_trace(self, trace: Trace, other: Trace | None, is_paired: bool) -> None:
        """With another trace, what differs from it is marked; else the words that the verdict names."""
        self.verdict.show_look(verdict_look(trace, trace.verdict))
        self.risk.setText(f"{'High risk' if trace.is_risky else 'Risk'} {percent(trace.risk)}")
        set_role(self.risk, "danger" if trace.is_risky else "muted")
        self._gauge.show_value(trace.risk, "danger" if trace.is_risky else "accent")
        self.source.setVisible(is_paired)
        source = compared(trace.source, other.source if other else None, "accent")
        self.source.set_runs([Run(f"{self._caption}:  ", "muted", bold=True), *source])
        self.translation.set_runs(
            compared(trace.translation, other.translation, "accent")
            if other
            else naming(trace.translation, trace.words)
        )
        self.explanation.set_runs([Run(trace.explanation)])
        remarks = _remarks(trace)
        self.remarks.set_runs([run for remark in remarks for run in (Run("\n"), *remark)][1:])
        self.remarks.setVisible(bool(remarks))


def _remarks(trace: Trace) -> list[list[Run]]:
    warnings = list(trace.warnings)
    if len(warnings) > MOST_WARNINGS + 1:
        warnings[MOST_WARNINGS:] = [f"And {len(warnings) - MOST_WARNINGS} more."]
    if trace.foreign and trace.verdict != "input":
        warnings.insert(0, "The input is unlike anything the model knows.")
    remarks = [[Run("Warning: ", "warning", bold=True), Run(text, "muted")] for text in warnings]
    if trace.chrf is not None:
        match = f"Matches the reference by {trace.chrf:.0f} of 100 (chrF); below {WRONG} counts as wrong."
        remarks.insert(0, [Run(match, "muted")])
    return remarks
