"""The Debug panel: the fields on top, and below them a page with the trace."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QFrame, QMenu, QPushButton, QScrollArea, QWidget

from balm_core.diagnosis.trace import RoundTrip, Stage
from balm_core.phrases import counted
from balm_gui.debug.annotation import Annotation
from balm_gui.debug.dependence import Dependence
from balm_gui.debug.evidence import Evidence
from balm_gui.debug.files import TraceFiles
from balm_gui.debug.fix import FixDialog
from balm_gui.debug.inputs import Inputs
from balm_gui.debug.notices import Notices
from balm_gui.debug.session import Change, Session
from balm_gui.debug.view import TraceView
from balm_gui.debug.welcome import Message, Welcome
from balm_gui.debug.words import changes
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.widgets.banner import Banner
from balm_gui.widgets.basics import action, button, column, literal, order_tabs, set_role, tooltip
from balm_gui.widgets.dialogs import Question

EVIDENCE = 150  # pixels of a stage's evidence that come into view when it is picked
PATIENCE = 700  # milliseconds after the last edit for which the trace of an earlier text may stay


class DebugPanel(QWidget):
    announced = Signal(str)
    fix_requested = Signal(object, object)  # a Trace and its Correction
    training_requested = Signal(object)  # a Missing

    def __init__(self, state: State, theme: Theme, banner: Banner) -> None:
        super().__init__()
        self.session = session = Session(state, self)
        self.files = TraceFiles(session, state, banner, self)
        self._create_actions(theme)
        files = map(button, (self.open_action, self.save_action, self.export_action))
        self.inputs, self.notices = Inputs(session, state, theme, *files), Notices(session)
        self.welcome, self.message = Welcome(session, state, theme), Message(session, theme)
        self.view, self.round_trip = TraceView(theme, self.experiments, self.fix), Evidence(theme)
        self.dependence = Dependence(session, theme)
        self.annotation = Annotation(session, button(self.save_action))
        self._pages = self.welcome, self.message, self.round_trip, self.view, self.dependence, self.annotation
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE)
        self._lay_out()
        self._connect()
        self._refresh()

    def may_close(self) -> bool:
        if not (count := self.session.notebook.unsaved):
            return True
        text = f"Closing now loses your annotation of {counted(count, 'trace')} in the Debug panel."
        return Question(self, text, "Close anyway").ask()

    def _create_actions(self, theme: Theme) -> None:
        keys = QKeySequence.StandardKey
        self.open_action = action(self, "Open a saved trace…", self.files.ask_open, keys.Open, "Open")
        self.save_action = action(self, "Save the trace…", self.files.ask_save, keys.Save, "Save")
        self.export_action = action(
            self, "Export as HTML, CSV or JSON…", self.files.ask_export, "Ctrl+E", "Export"
        )
        for own, icon in (
            (self.open_action, "open"),
            (self.save_action, "save"),
            (self.export_action, "export"),
        ):
            theme.give_icon(own, icon)
            self.addAction(own)
        self.fix, self.experiments = QPushButton("Fix this…"), QPushButton("Experiment")
        self.fix.setToolTip("Give the correct translation, and fine-tune the stage at fault on it")
        self.fix.clicked.connect(self._ask_for_fix)
        menu = QMenu(self.experiments, toolTipsVisible=True)
        menu.aboutToShow.connect(partial(self._offer_experiments, menu))
        self.experiments.setProperty("role", "menu")
        self.experiments.setToolTip("Change one thing, and see the rest change beside the original")
        self.experiments.setMenu(menu)

    def _lay_out(self) -> None:
        page = QWidget()
        layout = column(*self._pages, spacing=10)
        layout.addStretch(1)
        page.setLayout(layout)
        self.scroll_area = QScrollArea(widgetResizable=True)
        self.scroll_area.setFrameShape(QFrame.Shape.NoFrame)
        self.scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroll_area.setWidget(page)
        self.setLayout(column(self.inputs, self.notices, self.scroll_area, spacing=8))
        self.setFocusProxy(self.inputs.source)

    def _connect(self) -> None:
        self.session.changed.connect(self._changed)
        self.session.filled.connect(lambda: self.scroll_area.verticalScrollBar().setValue(0))
        self._patience.timeout.connect(self._refresh)
        self.view.tried.connect(self._try_out)
        self.view.rebuilt.connect(partial(order_tabs, self))
        self.view.opened.connect(self._reveal_evidence)
        self.files.announced.connect(self.announced)
        for source in (self.view, self.message):
            source.training_requested.connect(self.training_requested)
        for field in (*self.inputs.fields, self.annotation.note):
            field.refused.connect(self.announced)

    def _changed(self) -> None:
        self._patience.start()
        self._refresh()

    def _refresh(self) -> None:
        session, trace = self.session, self.session.trace
        is_busy, shown = session.main.is_busy, list[QWidget]()
        if session.error or (session.obstacles and not trace) or (is_busy and not self._patience.isActive()):
            shown = [self.message]
        elif trace:
            shown = [self.view] if session.experiment else [self.view, self.dependence, self.annotation]
            self._show_trace()
        elif session.round_trip:
            shown = [self.round_trip]
            self.round_trip.show_stage(_as_stage(session.round_trip), can_try=False)
        elif not is_busy:
            shown = [self.welcome]
            self.welcome.refresh()
        else:
            shown = [self.message]
        self.message.refresh()
        focus = QApplication.focusWidget()
        for page in self._pages:
            if page not in shown and focus and page.isAncestorOf(focus):
                self.setFocus()
            page.setVisible(page in shown)
        for own in (self.save_action, self.export_action):
            own.setEnabled(trace is not None and not is_busy)

    def _show_trace(self) -> None:
        session, trace = self.session, self.session.trace
        assert trace is not None
        is_paired, is_own = session.experiment is not None, session.is_own(trace)
        is_overdue = session.trying.is_busy and not self._patience.isActive()
        waiting = "Tracing…" if session.trying.is_busy else "Type above, and its trace appears here."
        self.view.show_waiting(session.trial_error or waiting, bool(session.trial_error))
        self.view.show_traces(trace, None if is_overdue else session.trial, is_paired, is_own)
        for widget in (self.fix, self.experiments):
            widget.setVisible(is_own and not is_paired)
            widget.setEnabled(session.is_live)
        set_role(self.fix, "primary" if trace.is_fault else "")
        self.dependence.refresh()
        self.annotation.refresh()

    def _reveal_evidence(self) -> None:
        """In a low window it would open out of sight."""
        area, bar = self.scroll_area, self.scroll_area.verticalScrollBar()
        hidden = self.view.evidence[0].mapTo(area, QPoint(0, EVIDENCE)).y() - area.height()
        bar.setValue(bar.value() + max(0, hidden))

    def _offer_experiments(self, menu: QMenu) -> None:
        menu.clear()
        for change, (name, about, text) in changes(self.session.trace).items() if self.session.trace else ():
            menu.addAction(literal(name), partial(self._try_out, change, text)).setToolTip(tooltip(about))

    def _try_out(self, change: Change, text: str) -> None:
        if self.session.is_live:
            self.session.try_out(change, text)
            self.inputs.experiment.setFocus()

    def _ask_for_fix(self) -> None:
        if trace := self.session.trace:
            dialog = FixDialog(trace, self)
            dialog.accepted.connect(lambda: self.fix_requested.emit(trace, dialog.correction))
            dialog.open()


def _as_stage(trip: RoundTrip) -> Stage:
    echo = replace(trip.echo, title="Your text, through its own thought")
    return Stage("Round trip", "", "unchecked", trip.finding, trip.measures, (echo,), tokens=trip.tokens)
