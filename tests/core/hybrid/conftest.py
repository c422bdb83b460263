import pytest

from tests.core.hybrid.parts import Parts


@pytest.fixture(scope="session")
def parts(tmp_path_factory):
    return Parts(tmp_path_factory.mktemp("hybrids"))
