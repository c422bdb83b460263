"""The one error that a user is meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class BalmError(Exception):
    """Something the user can put right. The message is one sentence that names the cause."""


def first_line(error: BaseException) -> str:
    """A library's error, cut down to what fits inside one of our sentences."""
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return (text.strip().partition("\n")[0] or type(error).__name__).rstrip(".")


@contextmanager
def explained(action: str) -> Iterator[None]:
    """Turns the system's refusal into "Cannot `action`", with its cause."""
    try:
        yield
    except OSError as error:
        raise BalmError(f"Cannot {action}: {first_line(error)}.") from error


def unforeseen(error: BaseException) -> BalmError:
    """A bug, in words, for places that must not show a traceback."""
    return BalmError(f"Something went wrong ({type(error).__name__}: {first_line(error)}).")
