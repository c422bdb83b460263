"""Fetching one file into the cache."""

import hashlib
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from balm_core.corpora.corpus import Progress
from balm_core.errors import BalmError, first_line
from balm_core.text.files import BLOCK, staged

PATIENCE = 30  # seconds without a byte
SIGNATURES = {".gz": b"\x1f\x8b", ".zip": b"PK"}


def download(url: str, path: Path, sha256: str | None, progress: Progress) -> None:
    """The file appears whole or not at all."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with staged(path) as place, urlopen(url, timeout=PATIENCE) as response, place.open("w+b") as file:
            total = int(response.headers.get("Content-Length", 0))
            while block := response.read1(BLOCK):
                file.write(block)
                progress(f"Downloading {path.name}", file.tell(), total)
            is_whole = file.tell() >= total
            file.seek(0)
            # Without a checksum, this still keeps a hotel's log-in page out of the cache.
            is_archive = file.read(2) == SIGNATURES[path.suffix]
            file.seek(0)
            is_pinned_file = sha256 in (None, hashlib.file_digest(file, "sha256").hexdigest())
            if not (is_whole and is_archive and is_pinned_file):
                raise BalmError(f"What came from {url} is cut short or not the expected file; try again.")
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise BalmError(
            f"Cannot download {url} ({first_line(cause) if isinstance(cause, Exception) else cause}); "
            "check the connection, or name a folder that holds the corpus with --data-folder."
        ) from error
