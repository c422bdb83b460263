"""The menu bar."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

from balm_gui.widgets.about import about_balm
from balm_gui.widgets.basics import action, add_choices

if TYPE_CHECKING:
    from balm_gui.window import MainWindow

_KEYS = QKeySequence.StandardKey
_EDITS = (
    ("&Undo", "undo", _KEYS.Undo),
    ("Re&do", "redo", _KEYS.Redo),
    None,
    ("Cu&t", "cut", _KEYS.Cut),
    ("&Copy", "copy", _KEYS.Copy),
    ("&Paste", "paste", _KEYS.Paste),
    ("Select &all", "selectAll", _KEYS.SelectAll),
    None,
)


def build_menus(window: MainWindow) -> None:
    bar, panel = window.menuBar(), window.translate

    menu = bar.addMenu("&File")
    menu.addActions([panel.open_action, panel.save_action])
    menu.addAction(action(window, "Open a saved &trace…", window.debug.ask_open))
    menu.addSeparator()
    menu.addAction(action(window, "&New training run", window.train.new_run, "Ctrl+N"))
    menu.addAction(action(window, "Open &model folder…", window.model_picker.browse, "Ctrl+Shift+O"))
    menu.addAction(window.folder_action)
    menu.addSeparator()
    menu.addAction(action(window, "&Quit", window.close, "Ctrl+Q"))

    menu = bar.addMenu("&Edit")
    for edit in _EDITS:
        if edit is None:
            menu.addSeparator()
        else:
            text, method, keys = edit
            menu.addAction(action(window, text, partial(_call_on_focus, method), keys))
    menu.addActions([panel.copy_action, panel.clear_action])

    menu = bar.addMenu("&Translate")
    menu.addActions([panel.swap_action, panel.alternative_action, panel.warning_action, panel.stop_action])
    menu.addSeparator()
    menu.addActions([panel.debug_action, panel.corrections_action])
    searches = {"&Greedy: fastest, no alternatives": 1, "Beam of &4": 4, "Beam of &8: more alternatives": 8}
    add_choices(menu.addMenu("&Search"), searches, panel.document.beam, panel.set_beam)

    menu = bar.addMenu("&View")
    tabs = {
        "Tr&anslate": panel,
        "&Debug": window.debug,
        "&Evaluate": window.evaluate,
        "Th&ought-spaces": window.maps,
        "Trai&n": window.train,
        "&Geometry": window.geometry_tab,
    }
    for number, (text, tab) in enumerate(tabs.items(), 1):
        menu.addAction(action(window, text, partial(window.show_panel, tab), f"Ctrl+{number}"))
    menu.addSeparator()
    menu.addActions([panel.shade_action, panel.risk_action])
    themes = {"Like the &system": "system", "&Light": "light", "&Dark": "dark"}
    add_choices(menu.addMenu("&Theme"), themes, window.theme.mode, window.set_theme)
    menu.addSeparator()
    larger = action(window, "&Larger text", partial(panel.zoom, 1))
    larger.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
    smaller = action(window, "S&maller text", partial(panel.zoom, -1), _KEYS.ZoomOut)
    for size in (larger, smaller, action(window, "&Usual text size", partial(panel.zoom, None), "Ctrl+0")):
        menu.addAction(window.translating.addAction(size))
    menu.addAction(action(window, "&Reset layout", window.reset_layout))

    menu = bar.addMenu("&Help")
    menu.addActions([window.model_action, action(window, "&About BALM", partial(about_balm, window))])


def _call_on_focus(method: str) -> None:
    if function := getattr(QApplication.focusWidget(), method, None):
        function()
