"""BERT's geometry on the STS sentences, beside Ethayarajh's published figures, with time and peak memory.

python -m tests.benchmarks.geometry DATA_FOLDER [--sentences N] [--precision float32]
"""

import argparse
import random
import resource
import sys
import time
from pathlib import Path

from balm_cli.output import progress_shown
from balm_core.corpora.reader import read_texts
from balm_core.geometry.job import measure

LAYERS = (0, 4, 8, 11, 12)
PUBLISHED = {
    "avg_sim": (0.105, 0.327, 0.399, 0.675, 0.477),
    "self_sim": (0.954, 0.798, 0.731, 0.839, 0.755),
    "intra_sim": (0.435, 0.642, 0.720, 0.870, 0.776),
}
FURTHEST, LARGEST = 0.05, 4e9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with sts/sentences.en.gz")
    parser.add_argument("--sentences", type=int, help="a random part, for a rehearsal")
    parser.add_argument("--precision", default="auto")
    arguments = parser.parse_args()
    [texts] = read_texts([str(arguments.data / "sts" / "sentences.en.gz")], "en")[0].sides
    if arguments.sentences:
        texts = random.Random(0).sample(texts, arguments.sentences)
    with progress_shown() as progress:
        found = measure(
            "bert-base-cased",
            texts,
            unit="piece",
            device="cpu",
            precision=arguments.precision,
            progress=progress,
        )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{found.sentences:,} sentences, {found.occurrences:,} pieces, {len(found.words):,} with a SelfSim")
    print(
        f"{found.precision}, {time.process_time():.0f} s of processor time, peak memory {peak / 1e9:.2f} GB"
    )
    gaps = []
    for name, published in PUBLISHED.items():
        for layer, theirs in zip(LAYERS, published, strict=True):
            ours = found.layers[layer].value(name)
            gaps.append(abs(ours - theirs))
            print(f"{name:9}  layer {layer:2}  {ours:.4f}  published {theirs:.3f}  {ours - theirs:+.3f}")
    for title, words in zip(("Most", "Least"), found.contextual(), strict=True):
        print(f"{title} contextual:", *(word.text for word in words))
    return max(gaps) > FURTHEST or peak > LARGEST


if __name__ == "__main__":
    sys.exit(main())
