"""The starter's scores, and what its warnings catch: `python -m tests.benchmarks.quality`."""

from statistics import mean

from sacrebleu import BLEU, CHRF

import balm_core
from tests import corpora


def texts(results):
    return [result.text for result in results]


def bleu(results, references):
    return f"{BLEU().corpus_score(texts(results), [references]).score:.1f}"


def translation(fast, exact):
    print("| Set | BLEU | chrF | BLEU, float32 | BLEU, greedy | Lines with a warning | chrF with, without |")
    for name in corpora.REPORTED:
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
    thoughts = model.encode(german, "de")
    for name, own in (("With the bridge", model.bridge(thoughts)), ("Bridge bypassed", thoughts)):
        print(f"{name}, no pipeline: {BLEU().corpus_score(model.decode(own, 'en'), [english]).score:.1f}")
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
    german, english = corpora.read("Tatoeba test")
    right = [r for r, reference in zip(model.translate(german), english, strict=True) if r.text == reference]
    print(f"Exactly right and flagged: {sum(bool(r.warnings) for r in right)} of {len(right)}")


if __name__ == "__main__":
    starter = balm_core.load(device="cpu")
    translation(starter, balm_core.load(device="cpu", precision="float32"))
    other_uses(starter)
