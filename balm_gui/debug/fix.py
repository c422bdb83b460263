"""The question behind Fix this: what should the translation have been?"""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QFrame, QWidget

from balm_core.corrections import Correction, tidy
from balm_core.diagnosis.trace import STAGES, Trace
from balm_core.phrases import shortened
from balm_gui.debug.session import LONGEST
from balm_gui.widgets.basics import column, label, paragraph, set_role
from balm_gui.widgets.field import Field

WIDTH = 580  # pixels


class FixDialog(QDialog):
    def __init__(self, trace: Trace, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Fix this translation")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._trace = trace
        # After an experiment, what is on show is not what the model says when left alone.
        self._was = (
            "" if trace.case.start or trace.case.meaning or trace.case.translation else trace.translation
        )
        self.text, self.hint = Field("The correct translation", LONGEST), paragraph()
        self.text.set_text(trace.reference or trace.translation)
        buttons = QDialogButtonBox()
        buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self.confirm = buttons.addButton(
            "Save and set up fine-tuning", QDialogButtonBox.ButtonRole.AcceptRole
        )
        self.confirm.setProperty("role", "primary")
        card = QFrame()
        card.setProperty("role", "card")
        form = QFormLayout(card)
        form.setContentsMargins(14, 12, 14, 12)
        form.setHorizontalSpacing(14)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow(label(trace.origin.names[0], "muted"), paragraph(shortened(trace.source)))
        if self._was:
            form.addRow(label("The model wrote", "muted"), paragraph(shortened(self._was)))
        form.addRow(label("It should be", "muted"), self.text)
        layout = column(card, self.hint, None, buttons, spacing=10)
        layout.setContentsMargins(14, 14, 14, 14)
        self.setLayout(layout)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.text.entered.connect(self.confirm.click)
        self.text.edited.connect(self._check)
        self.text.refused.connect(self.hint.setText)
        self.text.setFocus()
        self._check()
        self.resize(WIDTH, self.heightForWidth(WIDTH))

    @property
    def correction(self) -> Correction:
        return Correction(tidy(self._trace.source), tidy(self.text.text()), self._was)

    def _check(self) -> None:
        trace, is_new = self._trace, self.correction.text not in ("", tidy(self._was))
        titles = [trace.stages[name].title for name in STAGES if name in trace.stages_to_tune]
        plan = (
            "The pair joins your corrections. A copy of the model can then learn them all, in "
            f"{'this stage' if len(titles) == 1 else 'these stages'}: {', '.join(titles)}."
        )
        self.hint.setText(plan if is_new else "Type the translation as it should be.")
        set_role(self.hint, "muted")
        self.confirm.setEnabled(is_new)
