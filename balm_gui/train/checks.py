"""What the form has its worker find out about a run that has yet to start. No Qt."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from balm_core.corpora.corpus import Preview, Reading
from balm_core.corpora.public import is_at_hand
from trainers.options import encoders_of, languages_of
from trainers.settings import AnySettings


@dataclass(frozen=True)
class Checked:
    languages: tuple[str, ...]  # their names, source first
    previews: tuple[Preview, ...] = ()
    downloads: tuple[str, ...] = ()  # named corpora that Start would fetch
    encoders: tuple[str, ...] = ()  # and pretrained models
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
    encoders = tuple(sorted(filter(_is_absent, encoders_of(settings))))
    if corpus != settings.corpus:
        return Checked(
            named, previews, downloads, encoders, "Time and memory can be estimated once the data is here."
        )
    expected = estimate(settings, list(previews))
    return Checked(named, previews, downloads, encoders, str(expected), expected.fits)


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


def _is_absent(encoder: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    try:
        return not (_stamp(encoder) or isinstance(try_to_load_from_cache(encoder, "config.json"), str))
    except ValueError:  # It is no name on the hub, which the run will say.
        return False


def _stamp(name: str) -> tuple[int, int] | None:
    try:
        found = Path(name).expanduser().stat()
    except OSError, RuntimeError, ValueError:
        return None
    return found.st_mtime_ns, found.st_size
