"""The model's process, called directly."""

import threading

import pytest

from balm_core.diagnosis.trace import Case
from balm_core.errors import BalmError
from balm_gui import service
from balm_gui.debug.calls import Preparing, Tracing, ask


def test_translating_goes_on_while_the_debugger_prepares_and_a_failure_is_told(starter, monkeypatch):
    release = threading.Event()

    def prepare(progress):
        progress("Calibrating", 1, 4)
        release.wait(60)
        raise BalmError("The disk is full.")

    choice, question = service.Choice(), Tracing(False, Case("Es schneit."), 4)
    monkeypatch.setattr(service, "_models", {choice: starter})
    monkeypatch.setattr(service, "attached", {})
    monkeypatch.setattr(starter.debugger(), "prepare", prepare)
    while ask(choice, question) != Preparing(0.25):
        pass
    assert service.translate(choice, ["Guten Morgen!"], False, 4)[0].text == "Good morning!"
    release.set()
    with pytest.raises(BalmError, match="disk is full"):
        while isinstance(ask(choice, question), Preparing):
            pass
    assert service.attached == {}  # The next question tries again.
