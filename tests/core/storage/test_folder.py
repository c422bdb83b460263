import errno
import json
import os
from pathlib import Path

import numpy as np
import pytest
import torch

import balm_core
from balm_core import BalmError, paths
from balm_core.network.balm import Balm
from balm_core.storage.folder import read_model
from balm_core.storage.manifest import FORMAT_VERSION
from balm_core.storage.weights import Weights
from tests import toys

FORMATS = Path(__file__).parents[2] / "formats"


def refusal(folder):
    with pytest.raises(BalmError) as caught:
        balm_core.load(folder, precision="float32")
    assert "\n" not in str(caught.value)
    return str(caught.value)


def edit_manifest(folder, edit):
    manifest = json.loads((folder / "manifest.json").read_text())
    edit(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize("build", [toys.starter_like, toys.thesis_like])
def test_a_saved_model_comes_back_whole(build, tmp_path):
    network = build()
    loaded = Balm.from_stored(read_model(toys.save(network, tmp_path / "model")))
    assert loaded.config == network.config
    torch.testing.assert_close(loaded.state_dict(), network.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize("kind", ["starter-like", "thesis-like"])
def test_a_folder_of_each_format_version_still_scores_as_it_did(version, kind):
    expected = json.loads((FORMATS / str(version) / "scores.json").read_text())[kind]
    model = balm_core.load(FORMATS / str(version) / kind, device="cpu", precision="float32")
    assert model.score(["Pes spi."], ["A dog."])[0].score == pytest.approx(expected, abs=1e-4)


def test_the_fingerprint_follows_the_weights_and_not_the_card(tmp_path):
    network = toys.starter_like()
    folders = [toys.save(network, tmp_path / name, name) for name in "ab"]
    network.language("en").encoder.positions.data += 1
    a, b, c = (read_model(f).manifest.fingerprint for f in [*folders, toys.save(network, tmp_path / "c")])
    assert a == b != c


def test_int8_rows_have_a_scale_each():
    weights = Weights({"w": np.array([[1.27, -0.5], [0.0, 254.0], [0.0, 0.0]], np.float32)})
    matrix, scale = weights.int8("w")
    assert matrix.tolist() == [[127, -50], [0, 127], [0, 0]]
    np.testing.assert_allclose(
        Weights({"w": matrix, "w.scale": scale}).float32("w"), weights.float32("w"), rtol=1e-6
    )


def test_a_missing_model_is_named(tmp_path):
    (tmp_path / "file").touch()
    for name in ("nowhere", "file"):
        assert refusal(tmp_path / name).startswith(f"There is no model in {tmp_path / name}")


@pytest.mark.parametrize(
    "name", ["manifest.json", "cs/weights.safetensors", "en/bridge.safetensors", "en/tokenizer.json"]
)
def test_a_cut_or_missing_file_is_named(toy_folder, name):
    path = toy_folder / name
    path.write_bytes(path.read_bytes()[:-20])
    assert name in refusal(toy_folder)
    path.unlink()
    assert name in refusal(toy_folder)


def test_one_flipped_bit_is_noticed(toy_folder):
    path = toy_folder / "en/weights.safetensors"
    content = bytearray(path.read_bytes())
    content[-5] ^= 1
    path.write_bytes(content)
    assert "checksum" in refusal(toy_folder)


def test_a_newer_format_asks_for_an_update(toy_folder):
    (toy_folder / "manifest.json").write_text(
        json.dumps({"format_version": FORMAT_VERSION + 1, "all": "new"})
    )
    assert "update BALM" in refusal(toy_folder)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"layers": "four"}, "encoder.layers"),
        ({"heads": 3}, "heads"),
        ({"kind": "lstm"}, "lstm"),
        ({"colour": 1}, "colour"),
        ({"feed_forward": 12}, "feed_forward.up.weight"),
    ],
)
def test_a_wrong_setting_is_named(toy_folder, change, named):
    edit_manifest(
        toy_folder, lambda manifest: manifest["config"]["languages"]["cs"]["encoder"].update(change)
    )
    assert named in refusal(toy_folder)


def test_weights_that_the_configuration_leaves_over_are_refused(toy_folder):
    edit_manifest(toy_folder, lambda own: own["config"]["languages"]["en"]["decoder"].update(layers=1))
    assert "decoder.layers.1" in refusal(toy_folder)


def test_saving_never_replaces_a_model(toy_folder):
    before = read_model(toy_folder).manifest
    with pytest.raises(BalmError, match="already holds files"):
        toys.save(toys.thesis_like(), toy_folder)
    assert read_model(toy_folder).manifest == before


def test_a_full_disk_leaves_nothing_behind(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(BalmError, match="No space left"):
        toys.save(toys.starter_like(), tmp_path / "models" / "new")
    assert list((tmp_path / "models").iterdir()) == []


def test_the_starter_keeps_to_its_size():
    sizes = [path.stat().st_size for path in paths.starter().rglob("*") if path.is_file()]
    assert sum(sizes) <= 45e6
    assert max(sizes) <= 25e6
