"""Do names and numbers that training never saw come through? `python -m tests.benchmarks.names [MODEL]`.

With `--dev`, it uses the sentences and names on which thresholds may be set.
"""

import gzip
import random
import re
import sys
import zoneinfo
from functools import cache
from statistics import mean

import regex

import balm_core
from tests import corpora
from trainers.data.names import NAME, real_names

TOM = re.compile(r"\bTom\b")
NUMBER = re.compile(r"(?<![\w.,:])\d\d+(?![\w:]|[.,]\d|\. \w)")


@cache
def trained_words():
    """Of the starter's corpora, in any case, and the names that its recipe draws with several seeds."""
    data = corpora.ROOT / "data"
    files = [*data.glob("*/train.de-en.tsv.gz"), *data.glob("multi30k/*/train*.[de][en].gz")]
    text = " ".join(gzip.decompress(file.read_bytes()).decode() for file in files)
    drawn = {name for seed in range(1, 4) for name in real_names(seed)}
    return {word.casefold() for word in drawn | set(regex.findall(r"\p{L}+", text))}


def own_names(corpus):
    """Each sentence with the unseen capitalised words that its translation has too."""
    for german, english in zip(*corpora.read(corpus), strict=True):
        shared = set(NAME.findall(german)) & set(NAME.findall(english))
        for name in sorted(shared):
            if name.casefold() not in trained_words():
                yield german, name


def frames(corpus, pattern):
    pairs = zip(*corpora.read(corpus), strict=True)
    return [
        de for de, en in pairs if pattern.findall(de) == pattern.findall(en) and len(pattern.findall(de)) == 1
    ]


def planted_names(is_dev):
    if is_dev:
        places = {zone.rpartition("/")[2] for zone in zoneinfo.available_timezones()}
        names = {own for own in places if NAME.fullmatch(own) and own.casefold() not in trained_words()}
        names |= {name for _, name in own_names("Europarl dev")}
    else:
        names = {name for _, name in own_names("NTREX")}
    lines, draw = frames("Tatoeba dev" if is_dev else "Tatoeba test", TOM), random.Random(1)
    return [(TOM.sub(name, draw.choice(lines)), name) for name in sorted(names)]


def planted_numbers(is_dev):
    sets = ("Tatoeba dev", "Multi30k val") if is_dev else ("Tatoeba test", "Multi30k test2017")
    lines, draw = [line for own in sets for line in frames(own, NUMBER)], random.Random(1)
    numbers = (str(draw.randrange(10**digits, 10 ** (digits + 1))) for digits in [2, 3, 4, 5] * 150)
    return [(NUMBER.sub(own, draw.choice(lines)), own) for own in numbers if own not in trained_numbers()]


@cache
def trained_numbers():
    files = (corpora.ROOT / "data").glob("*/train.de-en.tsv.gz")
    return {own for file in files for own in re.findall(r"\d+", gzip.decompress(file.read_bytes()).decode())}


def bare(model, lines):
    """Encoder, bridge and decoder, with nothing around them."""
    return model.decode(model.bridge(model.encode(lines, "de", cut=True)), "en")


def is_intact(span, output):
    return bool(regex.search(rf"(?<![\p{{L}}\d]){span}(?![\p{{L}}\d])", output))


def report(model, title, cases):
    lines, spans = zip(*cases, strict=True)
    results = model.translate(lines)
    kept = [is_intact(span, result.text) for span, result in zip(spans, results, strict=True)]
    flagged = [bool(result.warnings) for result, is_kept in zip(results, kept, strict=True) if not is_kept]
    alone = mean(map(is_intact, spans, bare(model, lines)))
    placed = mean(
        any(span in flag.message and "put back" in flag.message for flag in result.warnings)
        for span, result in zip(spans, results, strict=True)
    )
    shares = " | ".join(f"{share:.1%}" for share in (mean(kept), placed, alone))
    print(f"| {title} | {len(cases)} | {shares} | {sum(flagged)} of {len(flagged)} |")


def main(*arguments):
    is_dev, folders = "--dev" in arguments, [own for own in arguments if own != "--dev"]
    model = balm_core.load(*folders, device="cpu")
    print("| Spans | Count | Intact | Put back by position | Without placeholders | Losses with a warning |")
    report(model, "Names in short sentences", planted_names(is_dev))
    report(model, "Names in their own sentences", list(own_names("Europarl dev" if is_dev else "NTREX")))
    report(model, "Numbers of 3 to 6 digits", planted_numbers(is_dev))


if __name__ == "__main__":
    main(*sys.argv[1:])
