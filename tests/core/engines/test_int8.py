"""The exported graphs against the torch modules that they come from."""

import time

import numpy as np
import pytest
import torch

import balm_core
from balm_core import paths
from balm_core.engines import graphs
from balm_core.engines.stages import best
from balm_core.storage.manifest import read_manifest
from tests import toys
from tests.sentences import GERMAN


def cosines(a, b):
    return (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


def assert_parity(fast, exact, sentences):
    assert (fast.precision, exact.precision) == ("int8", "float32")
    language = fast.config.source
    thoughts = exact.encode(sentences, language)
    assert cosines(fast.encode(sentences, language), thoughts).min() > 0.999
    assert cosines(fast.bridge(thoughts), exact.bridge(thoughts)).min() > 0.999
    written = [result.sentences[0].chosen for result in exact.translate(sentences)]
    found = [result.sentences[0].chosen for result in fast.translate(sentences)]
    assert np.median([abs(a.score - b.score) for a, b in zip(found, written, strict=True)]) < 0.02
    scores = [[c.score for c in model.score(sentences, sentences)] for model in (fast, exact)]
    np.testing.assert_allclose(*scores, rtol=0.05)
    return np.mean([a.text == b.text for a, b in zip(found, written, strict=True)])


def test_the_shipped_graphs_compute_what_the_network_does(starter, exact_starter):
    assert assert_parity(starter, exact_starter, GERMAN[::3]) >= 0.85


def test_the_shipped_graphs_are_the_starters_and_hold_no_weights_or_paths():
    config = read_manifest(paths.starter()).config
    shipped = [path for path in paths.resource("graphs").iterdir() if path.is_dir()]
    assert {folder.name for folder in shipped} == {
        graphs.graph_name(config, *s) for s in graphs.stages_of(config)
    }
    for folder in shipped:
        content = (folder / graphs.GRAPH).read_bytes()
        assert len(content) < 100_000
        assert b".py" not in content


def test_a_new_architecture_runs_in_torch_until_its_graphs_are_built(tmp_path):
    folder = toys.save(toys.thesis_like(width=72), tmp_path / "model")
    first = balm_core.load(folder, device="cpu")
    assert "being built" in first.notes[0]
    deadline = time.monotonic() + 120
    while graphs.missing_graphs(first.config) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert_parity(balm_core.load(folder, device="cpu"), first, ["Pes spi.", "Ano", "Ahoj, Evo!"])


def test_asking_for_int8_builds_the_graphs_and_a_damaged_one_is_named(tmp_path):
    folder = toys.save(toys.starter_like(width=72), tmp_path / "model")
    exact = balm_core.load(folder, device="cpu", precision="float32")
    assert_parity(balm_core.load(folder, precision="int8"), exact, ["Pes spi.", "Ano", "Ahoj, Evo!"])
    next(graphs.graph_cache().glob(f"encode-*/{graphs.GRAPH}")).write_bytes(b"junk")
    with pytest.raises(balm_core.BalmError, match="delete it"):
        balm_core.load(folder, precision="int8").translate(["Pes"])


@pytest.mark.parametrize("size", [100, 64 * 70])
def test_the_best_in_two_rounds_are_the_best(size):
    scores = torch.randn(5, size)
    scores[0, :8] += 10  # All in one block.
    values, ids = best(scores, 8)
    assert torch.equal(values, scores.topk(8).values)
    assert torch.equal(ids, scores.topk(8).indices)
