"""BALM's models and text handling, without Qt. Start with `balm_core.load()`."""

from typing import TYPE_CHECKING, Any

from balm_core.errors import BalmError

if TYPE_CHECKING:
    from balm_core.model import Model, load

__version__ = "0.1.0"
__all__ = ["BalmError", "Model", "load"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `balm --help` and the window start without numpy.
    if name in ("Model", "load"):
        from balm_core import model

        return getattr(model, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
