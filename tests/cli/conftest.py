import io
import sys

import pytest

from balm_cli.main import main


@pytest.fixture
def balm(capsys, monkeypatch):
    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()  # what the test itself has printed
        status = main(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return run
