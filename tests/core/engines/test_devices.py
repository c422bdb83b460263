import numpy as np
import pytest
import torch

import balm_core
from balm_core.engines import devices
from balm_core.engines.base import Stage
from balm_core.engines.stages import Encode
from balm_core.engines.torch_engine import TorchEngine
from tests import toys
from tests.sentences import GERMAN

GPUS = [
    pytest.param(
        name, marks=pytest.mark.skipif(bool(devices.fault(name)), reason=f"needs a working {name} device")
    )
    for name in ("cuda", "mps")
]


@pytest.mark.parametrize("device", GPUS)
def test_a_gpu_gives_the_cpus_results(device, exact_starter):
    model = balm_core.load(device=device)
    assert model.device == device
    np.testing.assert_allclose(model.encode(GERMAN, "de"), exact_starter.encode(GERMAN, "de"), atol=5e-3)
    for beam in (1, 4):
        pairs = zip(
            model.translate(GERMAN, beam=beam), exact_starter.translate(GERMAN, beam=beam), strict=True
        )
        assert sum(a.text != b.text for a, b in pairs) <= 1
    assert balm_core.load().device != "cpu"


@pytest.mark.parametrize("device", GPUS)
def test_the_thesis_model_runs_on_a_gpu(device, tmp_path):
    folder = toys.save(toys.thesis_like(), tmp_path / "model")
    gpu, cpu = (balm_core.load(folder, device=d, precision="float32") for d in (device, "cpu"))
    assert gpu.score(["Pes"], ["Dog"])[0].score == pytest.approx(
        cpu.score(["Pes"], ["Dog"])[0].score, abs=1e-2
    )
    assert gpu.translate(["Pes"])[0].text


@pytest.mark.parametrize("build", [toys.starter_like, toys.thesis_like])
def test_no_stage_makes_a_tensor_off_its_device(build):
    """The meta device refuses to mix with the CPU, as a GPU does, and needs no hardware."""

    run = TorchEngine(build(), "meta").run
    ids, rows = np.zeros((2, 3), np.int64), np.zeros(2, np.int64)
    [thoughts] = run(Stage.BRIDGE, "cs", run(Stage.ENCODE, "cs", [ids, ids == 0]))
    _, *cache = run(Stage.START, "en", [thoughts])
    outputs = run(Stage.STEP, "en", [rows, rows, rows, ids, np.arange(5), *cache]) + run(
        Stage.SCORE, "en", [thoughts, ids, ids]
    )
    assert {tensor.device.type for tensor in outputs} == {"meta"}


def test_cuda_comes_before_mps_and_mps_before_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    broken = {}
    monkeypatch.setattr(devices, "fault", broken.get)
    assert devices.choose_device("auto") == ("cuda", [])
    broken["cuda"] = "no kernel image"
    assert devices.choose_device("auto")[0] == "mps"


def test_an_available_card_that_cannot_compute_falls_back_and_says_so(monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nand more")

    monkeypatch.setattr(devices, "gpus", lambda: ["cuda"])
    monkeypatch.setattr(torch, "ones", no_kernel)
    model = balm_core.load()
    assert model.device == "cpu"
    assert model.notes == (
        "The device cuda does not work (CUDA error: no kernel image is available), so BALM uses cpu.",
    )


@pytest.mark.parametrize("options", [{"device": "tpu"}, {"device": "cuda:99"}, {"precision": "half"}])
def test_an_impossible_choice_is_named(options):
    with pytest.raises(balm_core.BalmError, match=next(iter(options.values()))):
        balm_core.load(**options)


def test_running_out_of_memory_is_said_in_words(monkeypatch, exact_starter):
    def full(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(Encode, "forward", full)
    with pytest.raises(balm_core.BalmError, match="out of memory"):
        exact_starter.translate(["Ja"])
