"""A slider through the thoughts between two sentences, with what each decoder makes of them."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QSlider, QWidget

from balm_core.maps.records import SOURCE, STRIDES
from balm_core.phrases import shortened
from balm_gui.debug.session import LONGEST
from balm_gui.maps.focus import Focus
from balm_gui.maps.mapper import Mapper
from balm_gui.widgets.basics import action, button, column, label, paragraph, row
from balm_gui.widgets.field import Field

TYPING_DELAY = 250  # milliseconds


class BetweenPage(QScrollArea):
    def __init__(self, mapper: Mapper, focus: Focus) -> None:
        super().__init__(widgetResizable=True)
        self._mapper, self._focus = mapper, focus
        self.fields = [Field(name, LONGEST) for name in ("Sentence A", "Sentence B")]
        self.takers = [action(self, "Use the selected", partial(self._take, end)) for end in (0, 1)]
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(STRIDES)
        self.slider.setPageStep(STRIDES // 4)
        self.slider.setAccessibleName("From A to B")
        self._share = label(role="muted")
        self._share.setMinimumWidth(self.fontMetrics().horizontalAdvance("100% B"))
        self._names, self.outputs = [label(role="heading") for _ in range(2)], [paragraph() for _ in range(2)]
        self._typing = QTimer(self, singleShot=True, interval=TYPING_DELAY)
        self._lay_out()
        self._typing.timeout.connect(lambda: focus.set_ends(*(own.text() for own in self.fields)))
        for field in self.fields:
            field.edited.connect(lambda _: self._typing.start())
        self.slider.valueChanged.connect(focus.step_to)
        self.slider.setValue(STRIDES // 2)
        focus.walk_changed.connect(self._show)
        focus.subject_changed.connect(self._offer)
        mapper.cleared.connect(self._typing.stop)
        self._offer()

    def span(self, first: int, last: int) -> None:
        texts = self._mapper.texts[SOURCE]
        self._focus.set_ends(texts[first], texts[last])

    def showEvent(self, _: QShowEvent) -> None:
        """So that there is something to slide, it starts with two sentences that lie far apart."""
        chart, selected = self._mapper.chart, self._focus.selected
        if chart and not any(self._focus.ends):
            component = chart.sides[SOURCE].components[self._mapper.view.up]
            self.span(component.low[0] if selected is None else selected, component.high[0])

    def _lay_out(self) -> None:
        layout = column(spacing=4)
        for end, field, taker in zip("AB", self.fields, self.takers, strict=True):
            layout.addLayout(row(label(end, "heading"), None, button(taker, role="inline")))
            layout.addWidget(field)
        layout.addSpacing(4)
        layout.addLayout(row(self.slider, self._share))
        for name, output in zip(self._names, self.outputs, strict=True):
            layout.addSpacing(4)
            layout.addWidget(name)
            layout.addWidget(output)
        layout.addStretch()
        body = QWidget()
        body.setLayout(layout)
        self.setWidget(body)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for own in (body, self.viewport()):
            own.setAutoFillBackground(False)

    def _offer(self) -> None:
        for taker in self.takers:
            taker.setEnabled(self._focus.selected is not None)

    def _take(self, end: int) -> None:
        if (selected := self._focus.selected) is not None:
            ends = [own.text() for own in self.fields]
            ends[end] = self._mapper.texts[SOURCE][selected]
            self._focus.set_ends(*ends)

    def _show(self) -> None:
        focus, sides = self._focus, self._mapper.chart.sides if self._mapper.chart else ()
        if not self._typing.isActive():
            for field, text in zip(self.fields, focus.ends, strict=True):
                field.set_text(text)
        self._share.setText(f"{focus.stride / STRIDES:.0%} B")
        for side, (name, output) in enumerate(zip(self._names, self.outputs, strict=True)):
            own = sides[side].name if side < len(sides) else ""
            name.setText(own and own + ", across the bridge" * (side != SOURCE))
            if not (own and focus.walk):
                output.setText("…" * bool(own and all(map(str.strip, focus.ends))))
            elif texts := focus.walk.texts[side]:
                output.setText(shortened(texts[focus.stride]))
            else:
                output.setText(f"This model cannot write these thoughts in {own}.")
