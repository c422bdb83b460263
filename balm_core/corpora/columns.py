"""Which column of a table is which language."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

from balm_core.corpora.header import find_header
from balm_core.corpora.labels import language_name, languages_in, named_language, role
from balm_core.corpora.languages import CLEAR, fit
from balm_core.corpora.table import NoCorpusError, Row, Table
from balm_core.errors import BalmError

FEW = 10  # rows; from here on, text that does not tell its languages apart is ambiguous, not just short
# A key such as `menu.file_open`, a path, an address, or a credit such as `tatoeba.org #2877272`.
REFERENCE = re.compile(r"^\S*(?:\w[_./:@]\w|\d)\S*$|#\d{3}|^CC[- ]BY")


@dataclass(frozen=True)
class Columns:
    """Where the texts are, and how that is known."""

    places: tuple[int, ...]  # one for each language
    basis: str  # "user", "labels", "text" or "order"
    labels: Sequence[str]
    header: int  # its line, or 0
    width: int  # a row with text beyond this has a separator too many

    def title(self, place: int, part: str) -> str:
        label = self.labels[place].strip() if place < len(self.labels) else ""
        if part != "column":
            return label if part == "file" else f"{part} '{label}'"
        return f"column {place + 1} ('{label}')" if label else f"column {place + 1}"


def advice(languages: tuple[str, ...]) -> str:
    names = " and then the ".join(map(language_name, languages))
    return f"give the {names} column with --columns, such as {'1,2' if len(languages) > 1 else '1'}"


def choose_columns(table: Table, sample: Sequence[Row], languages: tuple[str, ...], override: str) -> Columns:
    """`sample` holds the first rows that are not blank."""
    chosen = [name.strip() for name in re.split("[,;]", override)] if override.strip() else []
    labels, line = table.labels, 0
    if labels is None and (place := find_header(sample, languages, chosen)) is not None:
        (line, labels), sample = sample[place], sample[place + 1 :]
    labels = labels or ()
    widths = Counter(len(cells) for _, cells in sample if len(cells) >= len(languages))
    width = max(len(labels), max(sorted(widths), key=widths.__getitem__, default=1))
    named = table.languages or [named_language(label, languages) for label in labels]

    if chosen and width > 1:
        places, basis = _from_user(table, chosen, labels, width, languages), "user"
    elif chosen and len(languages) == 1:
        places, basis = (0,), "user"
    elif places := _from_labels(table, labels, named, languages):
        basis = "labels"
    else:
        places, basis = _from_text(table, sample, labels, named, width, languages)
    return Columns(places, basis, labels, line, width)


def _from_user(
    table: Table, chosen: list[str], labels: Sequence[str], width: int, languages: tuple[str, ...]
) -> tuple[int, ...]:
    known = {label.strip().casefold(): place for place, label in enumerate(labels) if label.strip()}
    known |= {str(place + 1): place for place in range(width)}
    if len(chosen) != len(languages) or len({known.get(name.casefold(), name) for name in chosen}) < len(
        chosen
    ):
        raise BalmError(f"'{','.join(chosen)}' is not one column for each language; {advice(languages)}.")
    for name in chosen:
        if name.casefold() not in known:
            names = f" ({', '.join(labels)})" if labels else ""
            raise NoCorpusError(f"{table.name} has no column '{name}', only columns 1 to {width}{names}.")
    return tuple(known[name.casefold()] for name in chosen)


def _from_labels(
    table: Table, labels: Sequence[str], named: Sequence[str | None], languages: tuple[str, ...]
) -> tuple[int, ...]:
    places = []
    for language in languages:
        found = [place for place, name in enumerate(named) if name == language]
        # `en` wins over `en_notes`.
        found = [place for place in found if len(labels[place].strip()) <= len(language)] or found
        found = [place for place in found if labels[place].strip().isalpha()] or found
        if len(found) > 1 and table.part == "column":
            raise BalmError(
                f"{table.name} has several {language_name(language)} columns "
                f"({', '.join(labels[place] for place in found)}); {advice(languages)}."
            )
        places += found if len(found) == 1 else []
    return tuple(places) if len(places) == len(languages) else ()


def _candidates(texts: dict[int, list[str]], labelled: set[int], rows: int, needed: int) -> list[int]:
    """The columns that may hold sentences. A test is dropped if it would leave too few."""
    places = [place for place, cells in texts.items() if any(any(map(str.isalpha, cell)) for cell in cells)]
    for passes in (
        labelled.__contains__,
        lambda place: sum(not REFERENCE.search(cell) for cell in texts[place]) > len(texts[place]) / 2,
        lambda place: len(texts[place]) > rows / 2,
        lambda place: len(set(texts[place])) > rows / 2,
    ):
        if len(kept := list(filter(passes, places))) >= needed:
            places = kept
    return places


def _from_text(
    table: Table,
    sample: Sequence[Row],
    labels: Sequence[str],
    named: Sequence[str | None],
    width: int,
    languages: tuple[str, ...],
) -> tuple[tuple[int, ...], str]:
    # A column labelled with another language is out, even if the identifier cannot tell the two apart.
    texts = {
        place: [cells[place] for _, cells in sample if place < len(cells) and cells[place].strip()]
        for place in range(width)
        if place >= len(named) or named[place] in (None, *languages)
    }
    labelled = {
        place for place, label in enumerate(labels) if named[place] or role(label) not in (None, "id")
    }
    places = _candidates(texts, labelled, len(sample), len(languages))
    if len(places) < len(languages):
        if others := [language_name(name) for name in dict.fromkeys(named) if name]:
            cause = f"is labelled {' and '.join(others)}"
        else:
            cause = "has only one column of text" if places else "has no text"
        wanted = " and ".join(map(language_name, languages))
        raise NoCorpusError(f"{table.name} {cause}, but {wanted} text is needed.")

    fits = {place: fit(texts[place], languages) for place in places}
    totals = {
        choice: sum(fits[place][side] for side, place in enumerate(choice))
        for choice in permutations(places, len(languages))
        if all(
            place >= len(named) or named[place] in (None, languages[side])
            for side, place in enumerate(choice)
        )
    } or dict.fromkeys(permutations(places, len(languages)), 0.0)
    best, *rest = sorted(totals, key=totals.__getitem__, reverse=True)
    if not rest or totals[best] - totals[rest[0]] >= CLEAR:
        return best, "text"
    if len(places) > len(languages) or len(sample) >= FEW:
        titles = [labels[place] if table.part != "column" else str(place + 1) for place in places]
        raise NoCorpusError(
            f"The text of {table.name} does not show which of {table.part}s {', '.join(titles)} is "
            f"{' and which is '.join(map(language_name, languages))}; {advice(languages)}."
        )
    is_backwards = tuple(languages_in(table.name, languages)) == languages[::-1]
    return tuple(places[::-1] if is_backwards else places), "order"
