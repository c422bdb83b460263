"""Where a BALM model's encoder came from."""

import re
from contextlib import suppress
from pathlib import Path

from balm_core import paths
from balm_core.errors import BalmError
from balm_core.storage.manifest import MANIFEST, Manifest, read_manifest

_OWN_MODEL = re.compile(r"(.*) \(([0-9a-f]{12})\)", re.DOTALL)  # a name, and the start of a fingerprint


def parent_of(folder: Path, manifest: Manifest, language: str) -> Path | str:
    """A BALM model's folder, or else the name of the pretrained encoder that this language started from."""
    name, parent = manifest.card.name, manifest.card.parent
    if not parent:
        raise BalmError(f"{name} does not say what it was trained from, so there is no “before” to measure.")
    if own := _OWN_MODEL.fullmatch(parent):
        for candidate in _known_models(folder):
            with suppress(BalmError):
                if read_manifest(candidate).fingerprint.startswith(own[2]):
                    return candidate
        raise BalmError(
            f"{name} was trained from {own[1]}, which is neither among your models nor beside it; "
            "name that model's folder as a second encoder."
        )
    encoders = parent.split(", ")  # The thesis's model has one for each language.
    return encoders[language == manifest.config.target] if len(encoders) == 2 else parent


def _known_models(beside: Path) -> list[Path]:
    home = paths.data_home()
    places = (home / "models", "*"), (home / "runs", "*/model"), (beside.resolve().parent, "*")
    return [
        paths.starter(),
        *(own.parent for top, below in places for own in top.glob(f"{below}/{MANIFEST}")),
    ]
