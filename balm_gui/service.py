"""The model's side of the window: a process that runs one call after another. It imports no Qt.

A thread would not do. Importing torch or building a graph holds Python's lock for a long time, which
would freeze the window, and a crash in a driver would take the user's text with it.
"""

import ctypes
import gc
import os
import pickle
import signal
import struct
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import balm_core
from balm_core.errors import BalmError, unforeseen
from balm_core.results import Translation
from balm_core.storage.manifest import Manifest

HEADER = struct.Struct("<Q")  # the length of the message that follows


@dataclass(frozen=True)
class Choice:
    """Which model to run, and where."""

    folder: Path | None = None  # None is the starter
    device: str = "auto"
    precision: str = "auto"


@dataclass(frozen=True)
class Loaded:
    choice: Choice
    manifest: Manifest
    device: str
    precision: str
    notes: tuple[str, ...]
    gpus: tuple[str, ...]


# Every call names its model, so a process that was restarted needs no reminding.
_models: dict[Choice, balm_core.Model] = {}
attached: dict[object, Any] = {}  # whatever calls keep for as long as the model is loaded
idle = threading.Event()  # set between calls, which is when work in the background may go on


def load(choice: Choice) -> Loaded:
    """Load a model in place of the current one, which stays if this fails."""
    from balm_core.engines.devices import gpus

    model = balm_core.load(choice.folder, device=choice.device, precision=choice.precision)
    model.translate(["Hm. Hm."])  # Opens what the first real sentence would have to wait for.
    if _models:
        _models.clear()
        attached.clear()
        gc.collect()  # A model and its debugger refer to each other.
        return_memory()
    _models[choice] = model
    return Loaded(choice, model.manifest, model.device, model.precision, model.notes, tuple(gpus()))


def model_for(choice: Choice) -> balm_core.Model:
    if choice not in _models:
        load(choice)
    return _models[choice]


def translate(choice: Choice, passages: list[str], reverse: bool, beam: int) -> list[Translation]:
    return model_for(choice).translate(passages, reverse=reverse, beam=beam, alternatives=beam - 1)


def give_way() -> None:
    """Lower this process's priority, so that translating comes first."""
    if sys.platform != "win32":
        os.nice(max(0, 5 - os.nice(0)))


def return_memory() -> None:
    """Hand back to the system what has been freed."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # Only glibc has it, and only glibc keeps all that was freed.
            ctypes.CDLL(None).malloc_trim(0)


def pack(message: object) -> bytes:
    """Only the window and its own child process exchange these. Nothing stored is pickled."""
    content = pickle.dumps(message)
    return HEADER.pack(len(content)) + content


def serve() -> None:
    """Answer calls from standard input until the window closes it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not land among the answers.
    while header := sys.stdin.buffer.read(HEADER.size):
        function, arguments = pickle.loads(sys.stdin.buffer.read(*HEADER.unpack(header)))
        idle.clear()
        try:
            answer = function(*arguments)
        except BalmError as error:
            answer = error
        except Exception as error:
            answer = unforeseen(error)
        answers.write(pack(answer))
        answers.flush()
        idle.set()
