"""The Geometry panel: the text, the encoders, how far measuring has come, and the results."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QProgressBar

from balm_core.errors import BalmError
from balm_core.text.files import write_text
from balm_gui.geometry.form import FOLDER, Form
from balm_gui.geometry.roster import Roster
from balm_gui.geometry.study import Study
from balm_gui.geometry.views import Views
from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.widgets.banner import Banner
from balm_gui.widgets.basics import Line, action, button, column, order_tabs, row, tooltip
from balm_gui.widgets.corpus import FileDrop, spare
from balm_gui.widgets.dialogs import ask_path
from balm_gui.widgets.plots import PICTURES, save_picture
from balm_gui.widgets.reading import remedy_for

_FORMATS = PICTURES | {"The numbers, for a spreadsheet (*.csv)": ".csv"}
ROSTER_WIDTHS = 210, 320  # pixels
BAR_STEPS = 1000


class GeometryPanel(FileDrop):
    announced = Signal(str)

    def __init__(self, state: State, theme: Theme) -> None:
        super().__init__()
        self._state, self._theme = state, theme
        self.study = study = Study(state, self)
        self.form, self.banner = Form(study, state), Banner(theme)
        self.roster, self.views = Roster(study, state, theme), Views(study, theme)
        self.status, self.bar = Line(), QProgressBar(textVisible=False)
        self.bar.setFixedWidth(100)
        self.export_action = action(self, "Export this view…", self._ask_export, short="Export")
        theme.give_icon(self.export_action, "export")
        self._lay_out()
        study.failed.connect(self._show_error)
        study.edited.connect(self.banner.hide)
        for signal in (study.progressed, self.views.drawn):
            signal.connect(self._refresh)
        self._refresh()
        # What the user has set up may take long or download, so it waits to be asked for.
        if study.is_as_shipped:
            study.measure()

    def export(self, path: Path) -> None:
        """The view on show: its numbers if the name ends in .csv, else its picture."""
        assert self.views.page
        spare(self.study.text.corpus, path)
        if path.suffix.lower() == ".csv":
            write_text(path, self.views.page.csv())
        else:
            save_picture(self.views.page.picture, path, self._theme.colors.card)
        self.announced.emit(f"Saved {path.name}")

    def shut_down(self) -> None:
        self.study.close()
        self.views.shut_down()

    def take_files(self, *names: str) -> None:
        self.form.choose_corpus(*names)

    def resizeEvent(self, _: QResizeEvent) -> None:
        self.roster.setFixedWidth(min(max(self.width() // 4, ROSTER_WIDTHS[0]), ROSTER_WIDTHS[1]))

    def _lay_out(self) -> None:
        head = row(self.views.tabs, self.status, self.bar, button(self.export_action))
        head.setStretch(1, 1)
        results = column(spacing=4)
        results.addLayout(head)
        results.addWidget(self.views, 1)
        body = row(self.roster)
        body.addLayout(results, 1)
        layout = column(self.form, self.banner, spacing=8)
        layout.addLayout(body, 1)
        self.setLayout(layout)
        order_tabs(self)

    def _refresh(self) -> None:
        study, page = self.study, self.views.page
        activity, done, total = study.step
        if study.current:
            text = f"{done / total:.0%} {activity}…" if total else f"{activity}…"
        else:
            text = next((found.extent for _, found in study.shown()), "")
        self.status.setText(text)
        self.status.setToolTip(tooltip(text) if text else "")
        self.bar.setVisible(study.current is not None)
        self.bar.setMaximum(BAR_STEPS * bool(total))
        self.bar.setValue(BAR_STEPS * done // max(total, 1))
        self.export_action.setEnabled(page is not None and page.is_ready)

    def _show_error(self, error: BalmError) -> None:
        self.banner.say(str(error), remedy_for(error, self, self.form.use_encoding, self.form.ask_options))

    def _ask_export(self) -> None:
        assert self.views.page
        suggestion = Path(self._state.text(FOLDER)) / f"geometry-{self.views.page.title.lower()}"
        try:
            path = ask_path(self, "Export", suggestion, _FORMATS)
            if path and self.views.page.is_ready:  # A result may have come in while the dialog was open.
                self._state.settings.setValue(FOLDER, str(path.parent))
                self.export(path)
            elif path:
                self.banner.say("The view has changed meanwhile; export it again when it is drawn.")
        except BalmError as error:
            self.banner.say(str(error))
