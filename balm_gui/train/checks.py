"""What the form has its worker find out about a run that has yet to start. No Qt."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from balm_core.corpora.corpus import Preview, Reading
from balm_core.corpora.public import is_at_hand
from trainers.options import languages_of
from trainers.settings import AnySettings


@dataclass(frozen=True)
class Checked:
    languages: tuple[str, ...]  # their names, source first
    previews: tuple[Preview, ...] = ()
    downloads: tuple[str, ...] = ()  # named corpora that Start would fetch
    estimate: str = ""
    fits: bool = True  # in this computer's memory


def check(settings: AnySettings) -> Checked:
    """It downloads nothing."""
    from balm_core.corpora.labels import language_name
    from trainers.estimate import estimate

    languages, reading = languages_of(settings), settings.reading
    names = dict.fromkeys((*settings.corpus, *settings.validation, *settings.test))
    downloads = tuple(name for name in names if not is_at_hand(name, reading, languages))
    corpus, test = (
        tuple(name for name in own if name not in downloads) for own in (settings.corpus, settings.test)
    )
    previews = _previews(corpus, languages, reading, test, tuple(map(_stamp, corpus + test)))
    named = tuple(map(language_name, languages))
    if corpus != settings.corpus:
        return Checked(named, previews, downloads, "Time and memory can be estimated once the data is here.")
    expected = estimate(settings, list(previews))
    return Checked(named, previews, downloads, str(expected), expected.fits)


@lru_cache(maxsize=8)
def _previews(
    names: tuple[str, ...],
    languages: tuple[str, ...],
    reading: Reading,
    test: tuple[str, ...],
    _stamps: object,
) -> tuple[Preview, ...]:
    """Cached, so that another number of epochs does not read the corpus again."""
    from balm_core.corpora.preview import preview

    return tuple(preview(names, languages, reading, held_out=test))


def _stamp(name: str) -> tuple[int, int] | None:
    try:
        found = Path(name).expanduser().stat()
    except OSError, RuntimeError, ValueError:
        return None
    return found.st_mtime_ns, found.st_size
