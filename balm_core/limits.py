"""Defaults and limits that the window, the command line and Python share."""

from collections.abc import Iterable

from balm_core.errors import BalmError

DEFAULT_BEAM = 4
WIDEST_BEAM = 32
LONGEST_TEXT = 2_000_000  # characters in one text: a line on the command line, a document in the window
LONGEST_TRACED = 20_000  # characters in one text or reference for the debugger
LARGEST_TRACE = 1000 * LONGEST_TRACED  # characters in a saved trace
MOST_LINES = 10_000_000  # in one corpus
LARGEST_CORPUS = 3_000_000_000  # bytes in one of its files, and characters in all
LARGEST_WORKBOOK = 200_000_000  # bytes; a spreadsheet is unpacked whole
MOST_EVALUATED = 500_000  # pairs; every row is kept in memory, at about 1 kB
FEWEST_TO_SPLIT = 500  # pairs; a smaller corpus cannot spare a validation set


def check_length(characters: int, what: str, longest: int = LONGEST_TEXT) -> None:
    if characters > longest:
        raise BalmError(f"{what} has more than {longest:,} characters, which is the limit.")


def check_beam(beam: int) -> None:
    if not 1 <= beam <= WIDEST_BEAM:
        raise BalmError(f"The beam must be from 1 to {WIDEST_BEAM}, not {beam}.")


def listed(texts: Iterable[str]) -> list[str]:
    """Texts from a script, as a list, or else a refusal."""
    if isinstance(texts, str):
        raise BalmError("Expected a list of texts, not one string: put it in brackets.")
    given = list(texts)
    for number, text in enumerate(given, 1):
        if not isinstance(text, str):
            raise BalmError(f"Text {number} is a {type(text).__name__}, not a string.")
        check_length(len(text), f"Text {number}")
        try:
            text.encode()
        except UnicodeEncodeError:
            raise BalmError(
                f"Text {number} is not valid Unicode; was it read with the wrong encoding?"
            ) from None
    return given
