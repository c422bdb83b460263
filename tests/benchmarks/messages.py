"""Software messages, from the German gettext catalogues that are installed on this computer."""

import random
import re
from contextlib import suppress
from pathlib import Path

from babel.messages.mofile import read_mo

CATALOGUES = Path("/usr/share/locale/de/LC_MESSAGES")


def _key(text):
    return re.sub(r"\W", "", text.lower())


def messages():
    """5,000 pairs to train on, 1,000 to tune on and 1,000 to report on. No two share a sentence.

    A message is one line of 3 to 30 words. Lists of countries, languages and keyboards are not messages.
    """
    pairs, seen = [], set()
    for path in sorted(CATALOGUES.glob("*.mo")):
        if not path.name.startswith(("iso_", "iso-", "xkeyboard")):
            with path.open("rb") as file, suppress(UnicodeDecodeError):  # A few misname their encoding.
                for message in read_mo(file):
                    if message.id and not message.pluralizable:
                        pair = message.string.strip(), message.id.strip()
                        keys = set(map(_key, pair))
                        is_line = all(3 <= len(t.split()) <= 30 and t == " ".join(t.split()) for t in pair)
                        if is_line and len(keys) == 2 and not keys & seen:
                            seen |= keys
                            pairs.append(pair)
    random.Random(0).shuffle(pairs)
    assert len(pairs) >= 7000, f"{CATALOGUES} has only {len(pairs)} messages"
    return pairs[:5000], pairs[5000:6000], pairs[6000:7000]
