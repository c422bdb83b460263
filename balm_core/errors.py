"""The one error that a user is meant to read."""


class BalmError(Exception):
    """Something the user can put right. The message is one sentence that names the cause."""


def first_line(error: BaseException) -> str:
    """A library's error, cut down to what fits inside one of our sentences."""
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return (text.strip().partition("\n")[0] or type(error).__name__).rstrip(".")


def unforeseen(error: BaseException) -> BalmError:
    """A bug, in words, for places that must not show a traceback."""
    return BalmError(f"Something went wrong ({type(error).__name__}: {first_line(error)}).")
