"""The starter against its own card."""

import subprocess
import sys

import pytest
import sacrebleu

from balm_core import paths
from tests import corpora


def test_it_fits_into_45_megabytes():
    assert sum(file.stat().st_size for file in paths.starter().rglob("*") if file.is_file()) < 45e6


@corpora.needed
def test_the_default_path_gives_the_cards_score(starter):
    german, english = corpora.read("Multi30k test2016")
    command = [sys.executable, "-m", "balm_cli", "translate"]
    output = subprocess.run(
        command, input="\n".join(german), capture_output=True, encoding="utf-8", check=True
    )
    score = sacrebleu.corpus_bleu(output.stdout.split("\n")[:-1], [english]).score
    assert score == pytest.approx(starter.manifest.card.scores["BLEU de-en, Multi30k test2016"], abs=0.3)
