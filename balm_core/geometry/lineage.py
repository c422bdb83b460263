"""What a name stands for, and what that encoder came from. Only manifests are read, without torch."""

import os
import re
from contextlib import suppress
from pathlib import Path

from balm_core import hub, paths
from balm_core.errors import BalmError
from balm_core.evaluation.records import STARTER
from balm_core.geometry.records import Source
from balm_core.hybrid import HybridManifest, is_hybrid, read_hybrid_manifest
from balm_core.storage.manifest import MANIFEST, Manifest, read_manifest
from balm_core.text.files import legible

_OWN_MODEL = re.compile(r"(.*) \(([0-9a-f]{12})\)", re.DOTALL)  # a name, and the start of a fingerprint


def expanded(name: str) -> str:
    return str(paths.starter()) if name == STARTER else os.path.expanduser(name)  # noqa: PTH111 - `~old`


def manifest_of(name: str) -> Manifest | HybridManifest | None:
    """None for anything but a BALM model or a hybrid."""
    folder = Path(expanded(name))
    if not os.path.isfile(folder / MANIFEST):  # noqa: PTH113 - pathlib's raises on a name that is too long
        return None
    return read_hybrid_manifest(folder) if is_hybrid(folder) else read_manifest(folder)


def languages_of(name: str) -> list[str]:
    """Those that a BALM model or a hybrid reads. Other encoders do not say."""
    manifest = manifest_of(name)
    if isinstance(manifest, HybridManifest):
        return [manifest.config.encoder.language]
    return list(manifest.config.direction(reverse=False)) if manifest else []


def before_and_after(name: str) -> list[Source]:
    """A hybrid's come with the encoder that it was aligned to. Any other encoder stands alone."""
    manifest = manifest_of(name)
    before = [Source(name, "before")] * (manifest is not None)
    return [*before, Source(name), *[Source(name, "mt")] * isinstance(manifest, HybridManifest)]


def title_of(source: Source, language: str) -> str:
    manifest = manifest_of(source.name)
    name = manifest.card.name if manifest else hub.title(expanded(source.name))
    if isinstance(manifest, HybridManifest) and source.part == "mt":
        return f"{Path(manifest.translator).name} ({language}), MT encoder"
    return legible(f"{name} ({language})" + ", before" * (source.part == "before"))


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
    found = (own.parent for top, below in places for own in top.glob(f"{below}/{MANIFEST}"))
    return [paths.starter(), *found]
