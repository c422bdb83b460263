"""The one error that a user is meant to read."""


class BalmError(Exception):
    """Something the user can put right. The message is one sentence that names the cause."""


def first_line(error: BaseException) -> str:
    """A library's error, cut down to what fits inside one of our sentences."""
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return (text.strip().partition("\n")[0] or type(error).__name__).rstrip(".")
