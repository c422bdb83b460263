import pytest
import torch

from tests.trainers.bench import Bench, toy_supplies


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("bench"))


@pytest.fixture(scope="module")
def few_supplies():
    with toy_supplies():
        yield


@pytest.fixture(autouse=True, scope="module")
def module_home(tmp_path_factory):
    """For runs that a module's tests share."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BALM_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """At toy size threads only wait for each other, and their number decides the order of a sum."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
