"""The sentences that were lassoed, found, or picked in the legend."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from balm_core.phrases import counted
from balm_gui.maps import calls
from balm_gui.maps.focus import Focus
from balm_gui.maps.mapper import Mapper
from balm_gui.maps.rows import RowList, SideChoice
from balm_gui.theme import Theme
from balm_gui.widgets.basics import Line, action, button, column, label, row, tooltip

_HINT = "Lasso some sentences, search, or click an entry of the legend. The rest of the map then fades."


class GroupPage(QWidget):
    finetune_requested = Signal(str, bool)  # a corpus; whether it is for the model's reverse
    announced = Signal(str)

    def __init__(self, mapper: Mapper, focus: Focus, theme: Theme) -> None:
        super().__init__()
        self._mapper, self._focus = mapper, focus
        self.title = Line(role="title")
        self.list = RowList(mapper, focus, theme, "The group's sentences", lambda own: (int(own), ""), "")
        self.clear_action = action(self, "Let go of the group", lambda: focus.gather(None))
        theme.give_icon(self.clear_action, "close")
        self.export, self.finetune = QPushButton("Export…"), QPushButton("Fine-tune…")
        self.finetune.clicked.connect(self._finetune)
        head = row(self.title, button(self.clear_action, with_text=False))
        head.setStretch(0, 1)
        layout = column(self.list, spacing=4)
        layout.insertLayout(0, head)
        layout.insertLayout(1, row(label("Listed in", "heading"), SideChoice(mapper, focus), None))
        layout.addLayout(row(self.export, self.finetune))
        self.setLayout(layout)
        focus.group_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        group, chart = self._focus.group, self._mapper.chart
        count = 0 if group is None else len(group)
        self.title.setText(
            "No group" if group is None else f"{counted(count, 'sentence')} · {self._focus.group_name}"
        )
        self.list.hint = _HINT if group is None else "No sentence fits."
        self.list.sentences.show([] if group is None else group)  # type: ignore[arg-type]
        self.list.scrollToTop()
        self.clear_action.setEnabled(group is not None)
        self.export.setEnabled(count > 0)
        can_learn = bool(chart and chart.is_paired and "risk" in chart.schemes)
        self.finetune.setEnabled(count > 0 and can_learn)
        about = (
            "Set up fine-tuning on these pairs."
            if can_learn
            else "It takes pairs that the model can translate."
        )
        self.finetune.setToolTip(tooltip(about))

    def _finetune(self) -> None:
        def written(answer: tuple[Path, int]) -> None:
            assert self._mapper.chart is not None
            self.finetune_requested.emit(str(answer[0]), self._mapper.chart.reverse)
            if answer[1]:
                self.announced.emit(
                    f"Left out {counted(answer[1], 'sample')} that BALM keeps for checking models"
                )

        self._mapper.caller.ask("lessons", calls.lessons, self._focus.group, done=written)
