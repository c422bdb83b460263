"""The starter against the outputs and scores of the prototype that trained its weights."""

import json
import subprocess
import sys

import numpy as np
import pytest
import sacrebleu
import torch

from balm_core import paths
from balm_core.network.balm import Balm
from balm_core.storage.folder import read_model
from tests import corpora

pytestmark = corpora.needed


def test_expected_outputs_are_reproduced_in_float32(exact_starter):
    stored = read_model(paths.starter())
    network = Balm.from_stored(stored)
    lines = (corpora.ROOT / "reference-model/expected.jsonl").read_text(encoding="utf-8").splitlines()
    assert lines
    for expected in map(json.loads, lines):
        text, language, reverse = expected["text"], expected["language"], expected["language"] == "en"
        assert stored.tokenizers[language].encode(text).ids == expected["ids"]
        thought = exact_starter.encode([text], language)
        np.testing.assert_allclose(thought[0, :8], expected["thought_start"], atol=1e-3)
        bridged = exact_starter.bridge(thought, reverse=reverse)
        np.testing.assert_allclose(bridged[0, :8], expected["bridged_start"], atol=1e-3)
        ids = torch.tensor([expected["ids"]])
        log_prob, token = network(language, ids, ids >= 0, ids[:, :1])[0, 0].log_softmax(dim=0).max(dim=0)
        assert token == expected["first_token"]
        assert log_prob.item() == pytest.approx(expected["first_log_prob"], abs=1e-3)
        assert exact_starter.reconstruct([text], language)[0].text == expected["echo"]
        assert exact_starter.translate([text], beam=1, reverse=reverse)[0].text == expected["translation"]


def test_the_default_path_keeps_the_reference_score():
    german, english = corpora.read("Multi30k test2016")
    command = [sys.executable, "-m", "balm_cli", "translate"]
    output = subprocess.run(
        command, input="\n".join(german), capture_output=True, encoding="utf-8", check=True
    )
    assert sacrebleu.corpus_bleu(output.stdout.split("\n")[:-1], [english]).score >= 44.5
