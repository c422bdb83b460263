"""Defaults and limits that the window, the command line and Python share."""

from balm_core.errors import BalmError

DEFAULT_BEAM = 4
WIDEST_BEAM = 32
LONGEST_TEXT = 2_000_000  # characters in one text: a line on the command line, a document in the window


def check_length(characters: int, what: str) -> None:
    if characters > LONGEST_TEXT:
        raise BalmError(f"{what} has more than {LONGEST_TEXT:,} characters, which is the limit.")


def check_beam(beam: int) -> None:
    if not 1 <= beam <= WIDEST_BEAM:
        raise BalmError(f"The beam must be from 1 to {WIDEST_BEAM}, not {beam}.")
