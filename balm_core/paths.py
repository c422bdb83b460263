"""Where BALM's own files and the user's files live."""

import os
from importlib.resources import files
from pathlib import Path

import platformdirs


def resource(name: str) -> Path:
    """A file or folder that ships with BALM."""
    return Path(str(files("balm_resources"))) / name


def starter() -> Path:
    return resource("starter")


def expanded(name: str) -> Path:
    """A path as the user typed it, with `~` for their home."""
    return Path(os.path.expanduser(name))  # noqa: PTH111 - pathlib's raises on a name such as `~old.tsv`


def data_home() -> Path:
    """What the user would miss: settings, and their own models under `models/`."""
    home = os.environ.get("BALM_HOME")
    return Path(home) if home else platformdirs.user_data_path("balm", appauthor=False)


def cache_home() -> Path:
    """What BALM can build again."""
    home = os.environ.get("BALM_HOME")
    return Path(home) / "cache" if home else platformdirs.user_cache_path("balm", appauthor=False)


def corrections() -> Path:
    return data_home() / "corrections"
