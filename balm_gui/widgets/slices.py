"""Long work on the GUI thread, in slices short enough that the window goes on answering."""

import gc
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QCoreApplication

SLICE = 0.006  # seconds


class _Breather:
    """An import finder that finds nothing, and lets the event loop run between two modules."""

    def __init__(self) -> None:
        self._due = time.perf_counter() + SLICE

    def find_spec(self, *_: object) -> None:
        if time.perf_counter() > self._due:
            self._due = float("inf")  # An event's handler may import something itself.
            QCoreApplication.processEvents()
            self._due = time.perf_counter() + SLICE


@contextmanager
def smooth_imports() -> Iterator[Callable[[], None]]:
    """Events are handled during the imports inside, so their handlers must not need those modules.

    It gives a function that does the same between other pieces of work.

    A thread would do without that rule, but there the cycle collector could destroy Qt objects, and PySide
    sets its classes up on first use, which two threads must not do at once.
    """
    breather, known = _Breather(), len(sys.modules)
    sys.meta_path.insert(0, breather)
    gc.disable()
    try:
        yield breather.find_spec
    finally:
        sys.meta_path.remove(breather)
        if len(sys.modules) > known:
            gc.freeze()  # Modules stay for good, and walking them would make every full collection a stall.
        gc.enable()


@contextmanager
def smooth_plot_imports() -> Iterator[None]:
    """The same for imports that include pyqtgraph, which would have all of Qt's classes set up at once."""
    with smooth_imports() as breathe:
        for module in (QtCore, QtGui, QtWidgets):
            for name in dir(module):
                getattr(module, name)
                breathe()
        yield
