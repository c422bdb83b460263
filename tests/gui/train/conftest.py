import msgspec
import pytest

from balm_gui.state import State
from balm_gui.train import runs
from tests.gui.train.desk import Desk
from trainers.events import Status
from trainers.options import parse_settings
from trainers.runs import METRICS, Run

PAIRS = {"Dobry den.": "Good day.", "Kde je pes?": "Where is it?", "Mam hlad.": "I am hungry."}


@pytest.fixture
def sit_down(qtbot, launch, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # At toy size, threads only wait for each other.
    monkeypatch.setattr(runs, "POLL", 30)
    monkeypatch.setattr(runs, "SCAN", 30)

    def open_tab():
        with (
            monkeypatch.context() as patch
        ):  # Loading the starter would take longer than most of these tests.
            patch.setattr(State, "start", lambda *_: None)
            return Desk(qtbot, launch())

    return open_tab


@pytest.fixture
def desk(sit_down):
    return sit_down()


@pytest.fixture
def corpus(tmp_path):
    """In the toy model's languages."""
    path = tmp_path / "pairs.tsv"
    path.write_text("cs\ten\n" + "".join(f"{cs}\t{en}\n" for cs, en in PAIRS.items()))
    return path


@pytest.fixture
def record():
    """Write events and a status as a training process would, to a new run or to a given one."""

    def write(*events, run=None, name="pairs.tsv", **status):
        run = run or Run.create(parse_settings("finetune", {"corpus": [name]}))
        with (run.folder / METRICS).open("ab") as file:
            file.write(msgspec.json.Encoder().encode_lines(events))
        if status:
            run.write_status(Status(**status))
        return run

    return write
