import os

# Files run side by side, a process on each core, where threads would only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest

import balm_core
from tests import toys

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["HF_HUB_OFFLINE"] = "1"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test reads or writes the user's own data."""
    monkeypatch.setenv("BALM_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def starter():
    return balm_core.load(device="cpu")


@pytest.fixture(scope="session")
def exact_starter():
    return balm_core.load(device="cpu", precision="float32")


@pytest.fixture
def toy_folder(tmp_path):
    return toys.save(toys.starter_like(), tmp_path / "toy")
