"""Model-written pairs, and short ways to read them."""

from balm_core.corpora.corpus import Reading
from balm_core.corpora.reader import read_pairs

PAIRS = [
    ("Der Ofen ist kalt.", "The oven is cold."),
    ("Die Katze schläft.", "The cat is sleeping."),
    ("Morgen regnet es.", "It will rain tomorrow."),
    ("Wir kaufen Brot.", "We are buying bread."),
    ("Die Tür ist offen.", "The door is open."),
]
GERMAN, ENGLISH = map(list, zip(*PAIRS, strict=True))
CZECH = ["Trouba je studená.", "Kočka spí.", "Zítra bude pršet.", "Kupujeme chléb.", "Dveře jsou otevřené."]
FRENCH = [
    "Le four est froid.",
    "Le chat dort.",
    "Il pleuvra demain.",
    "Nous achetons du pain.",
    "La porte est ouverte.",
]


def rows(pattern):
    """One line for each pair: `pattern` may use {de}, {en}, {cs}, {fr} and the number {n}."""
    texts = enumerate(zip(GERMAN, ENGLISH, CZECH, FRENCH, strict=True), 1)
    return "".join(pattern.format(n=n, de=de, en=en, cs=cs, fr=fr) + "\n" for n, (de, en, cs, fr) in texts)


def read(*names, languages=("de", "en"), **reading):
    [corpus] = read_pairs(names, languages, Reading(**reading))
    return corpus


def pairs(corpus):
    return list(zip(*corpus.sides, strict=True))


def skipped(corpus):
    return {finding.kind: finding.lines for finding in corpus.skipped}
