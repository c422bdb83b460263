from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from tests.gui.conftest import PATIENCE


class Desk:
    """A window with its Train tab open, and what a user does there."""

    def __init__(self, qtbot, window):
        self._qtbot, self.window = qtbot, window
        window.show_panel(window.train)
        self.until(lambda: window.train.panel and window.train.panel.is_settled)
        self.panel = window.train.panel
        self.draft, self.runs = self.panel.draft, self.panel.runs

    @property
    def controls(self):
        return self.panel.page.controls

    @property
    def state(self):
        return self.controls.badge.text()

    def until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def form(self):
        """Once it shows all there is to know about its values."""
        self.window.train.new_run()
        self.until(lambda: self.panel.current is None and self.panel.is_settled)
        self.until(lambda: self.panel.new_run.form.is_built and not self.draft.is_checking)
        return self.panel.new_run

    def type(self, **values):
        form = self.form().form
        if not form.unfold_action.isChecked():
            form.unfold_action.trigger()
            self.until(lambda: form.is_built)
        for name, text in values.items():
            form.fields[name].text.selectAll()
            self._qtbot.keyClicks(form.fields[name].text, str(text))
        return self.form()

    def open(self, run):
        """Pick it in the list."""
        listed = self.panel.list
        self.until(lambda: run.folder in [own.folder for own in listed.shown])
        listed.list.setCurrentRow([own.folder for own in listed.shown].index(run.folder))
        return self.page()

    def page(self):
        self.until(lambda: self.panel.current and self.panel.is_settled)
        self.until(lambda: self.panel.page.curves.is_drawn)
        return self.panel.page

    def press(self, button):
        self.until(lambda: button.isVisible() and button.isEnabled())
        button.click()

    def answer(self, choice, asking):
        """Call `asking`, press `choice` in the question that it opens, and return the question."""
        asked = []

        def press():
            if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
                timer.stop()
                asked.append(box.text())
                next(own for own in box.buttons() if own.text().replace("&", "") == choice).click()

        timer = QTimer(interval=1)
        timer.timeout.connect(press)
        timer.start()
        asking()
        timer.stop()
        return asked[0]
