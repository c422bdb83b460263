import pytest


@pytest.fixture(scope="session")
def debugger(starter, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BALM_HOME", str(tmp_path_factory.mktemp("home")))
        starter.debugger().prepare()
    return starter.debugger()
