"""Czech from 2,000 pairs and 27,000 lines without their English: `python -m tests.benchmarks.language`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import balm_core
from balm_core import scoring
from tests import corpora

PAIRS = 2000


def main(folder):
    czech, english = (corpora.captions("train", code) for code in ("cs", "en"))
    files = {"pairs.cs": czech[:PAIRS], "pairs.en": english[:PAIRS], "czech.txt": czech[PAIRS:]}
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    command = "train language pairs.cs pairs.en --language cs --source-text czech.txt --out czech"
    sets = "--validation multi30k:val --test multi30k:test2016 --data-folder"
    start = time.monotonic()
    subprocess.run(
        [sys.executable, "-m", "balm_cli", *command.split(), *sets.split(), corpora.ROOT.absolute() / "data"],
        cwd=folder,
        check=True,
    )
    print(f"{time.monotonic() - start:.0f} s")
    model = balm_core.load(folder / "czech")
    czech, english = (corpora.captions("test_2016_flickr", code) for code in ("cs", "en"))
    for name, results, meant in (
        ("Czech to English", model.translate(czech), english),
        ("English to Czech", model.translate(english, reverse=True), czech),
        ("Czech autoencoder", model.reconstruct(czech, "cs"), czech),
    ):
        texts = [result.text for result in results]
        print(f"{name}: BLEU {scoring.bleu(texts, meant):.1f}, chrF {scoring.chrf(texts, meant):.1f}")
    for result in model.translate(["Pes běží po pláži.", "Zítra musím jít k lékaři.", "Vláda zvýšila daně."]):
        print(result.source, result.text)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BALM_HOME"] = scratch
        main(Path(scratch))
