"""The starter's scores, and what its warnings catch: `python -m tests.benchmarks.quality`."""

import random
import re
from statistics import mean

import faker
from sacrebleu import BLEU, CHRF

import balm_core
from tests import corpora

TEST_SETS = ("Multi30k test2016", "Multi30k test2017", "Tatoeba test", "Europarl dev", "NTREX")


def texts(results):
    return [result.text for result in results]


def bleu(results, references):
    return f"{BLEU().corpus_score(texts(results), [references]).score:.1f}"


def translation(fast, exact):
    print("| Set | BLEU | chrF | BLEU, float32 | BLEU, greedy | Lines with a warning | chrF with, without |")
    for name in TEST_SETS:
        german, english = corpora.read(name)
        results = fast.translate(german)

        def chrf(keep, results=results, english=english):
            pairs = [(r.text, reference) for r, reference in zip(results, english, strict=True) if keep(r)]
            return CHRF().corpus_score([text for text, _ in pairs], [[text for _, text in pairs]]).score

        cells = [
            bleu(results, english),
            f"{chrf(lambda _: True):.1f}",
            bleu(exact.translate(german), english),
            bleu(fast.translate(german, beam=1), english),
            f"{mean(bool(result.warnings) for result in results):.0%}",
            f"{chrf(lambda r: r.warnings):.0f}, {chrf(lambda r: not r.warnings):.0f}",
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def other_uses(model):
    german, english = corpora.read("Multi30k test2016")
    print("English to German:", bleu(model.translate(english, reverse=True), german))
    for language, lines in (("en", english), ("de", german)):
        print(f"Autoencoder, {language}:", bleu(model.reconstruct(lines, language), lines))
    umlauts = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ß": "ss"})
    for name, respell in (("upper", str.upper), ("lower", str.lower), ("ue", lambda s: s.translate(umlauts))):
        print(f"Source spelt {name}:", bleu(model.translate(map(respell, german)), english))
    alone = [model.translate([line])[0].text for line in german]
    print(
        "Differ alone and in a batch:",
        sum(a != b for a, b in zip(alone, texts(model.translate(german)), strict=True)),
    )
    print(
        "English given as German, flagged:", f"{mean(bool(r.warnings) for r in model.translate(english)):.0%}"
    )


def names(model):
    """Tatoeba's Tom, replaced by random first names, last names and towns."""
    faker.Faker.seed(7)
    fake, rng = faker.Faker(["de_DE", "de_AT", "pl_PL", "tr_TR"]), random.Random(7)
    lines = [line for line in corpora.read("Tatoeba test")[0] if re.search(r"\bTom\b", line)] * 2
    chosen = [rng.choice([fake.first_name, fake.last_name, fake.city])().split()[0] for _ in lines]
    results = model.translate(
        re.sub(r"\bTom\b", name, line) for line, name in zip(lines, chosen, strict=True)
    )
    lost = [result for result, name in zip(results, chosen, strict=True) if name not in result.text]
    flagged = mean(bool(result.warnings) for result in lost)
    print(f"Names lost: {len(lost)} of {len(lines)}, flagged: {flagged:.0%}")
    german, english = corpora.read("Tatoeba test")
    right = [r for r, reference in zip(model.translate(german), english, strict=True) if r.text == reference]
    print(f"Exactly right and flagged: {sum(bool(r.warnings) for r in right)} of {len(right)}")


if __name__ == "__main__":
    starter = balm_core.load(device="cpu")
    translation(starter, balm_core.load(device="cpu", precision="float32"))
    other_uses(starter)
    names(starter)
