"""Opening the window, or saying in words why it cannot open."""

import os
import signal
import sys
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from balm_core import __version__, paths
from balm_core.errors import BalmError, first_line, unforeseen

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from balm_gui.window import MainWindow

_INSTEAD = "'balm translate' works without a window"
_QT_PACKAGES = (
    "libxcb-cursor0 libxkbcommon-x11-0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 "
    "libegl1 libgl1 libfontconfig1 libdbus-1-3"
)


def run(folder: Path | None, device: str | None, precision: str | None) -> int:
    app = create_application()
    window = open_window(folder, device, precision)

    def show_bug(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        window.banner.say(str(unforeseen(error)))

    sys.excepthook = show_bug
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler would wait for Qt's loop to end.
    return app.exec()


def open_window(
    folder: Path | None = None, device: str | None = None, precision: str | None = None
) -> MainWindow:
    from balm_gui.state import State
    from balm_gui.window import MainWindow

    state = State()
    state.start(folder, device, precision)  # The model loads while the window is being built.
    window = MainWindow(state)
    window.show()
    return window


def create_application() -> QApplication:
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        raise BalmError(f"There is no display to open the window on; {_INSTEAD}.")
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtGui import QIcon
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise BalmError(_cannot_open(first_line(error))) from error

    def leave_instead_of_aborting(kind: QtMsgType, _: object, __: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts when this returns, so no exception could get out.
            print(f"balm: {_cannot_open('Qt could not use the display')}", file=sys.stderr, flush=True)
            os._exit(2)

    qInstallMessageHandler(leave_instead_of_aborting)
    app = QApplication(["balm"])
    qInstallMessageHandler(None)
    app.setApplicationName("BALM")
    app.setApplicationVersion(__version__)
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(paths.resource("icons/balm.svg"))))
    return app


def _cannot_open(cause: str) -> str:
    advice = f"check DISPLAY and the packages {_QT_PACKAGES}; " if sys.platform == "linux" else ""
    return f"The window cannot open ({cause}): {advice}{_INSTEAD}."
