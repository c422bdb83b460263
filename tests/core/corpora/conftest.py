import gzip

import pytest


@pytest.fixture
def write(tmp_path):
    """Saves a file, gzipped if its name says so, and returns its path as a user would type it."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, bytes) else content.encode(encoding)
        path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return str(path)

    return write
