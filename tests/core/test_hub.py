"""What reaches the network. The hub's client is given a transport that stays in this process."""

import hashlib
import shutil

import httpx2
import huggingface_hub
import pytest
import torch
from huggingface_hub import constants
from huggingface_hub.utils import _detect_agent, _http

from balm_core import BalmError, hub
from balm_core.evaluation.hugging_face import HuggingFaceSystem
from balm_core.network.pretrained import load_encoder
from tests import toys

COMMIT = "c" * 40


class Hub:
    """It has `models`, by name and folder, and notes every request."""

    def __init__(self, models):
        self.models, self.requests, self.is_reachable = models, [], True

    def __call__(self, request):
        self.requests.append(request)
        if not self.is_reachable:
            raise httpx2.ConnectError("Network is unreachable")
        name, _, file = request.url.path[1:].partition("/resolve/")
        headers = {"X-Repo-Commit": COMMIT}
        if name not in self.models:
            return httpx2.Response(404, headers={"X-Error-Code": "RepoNotFound"} if file else {})
        if not (path := self.models[name] / file.partition("/")[2]).is_file():
            return httpx2.Response(404, headers=headers | {"X-Error-Code": "EntryNotFound"})
        content = path.read_bytes()
        return httpx2.Response(
            200, headers=headers | {"ETag": hashlib.sha1(content).hexdigest()}, content=content
        )


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    return {
        "google-bert/bert-toy": toys.pretrained(folder / "bert"),
        "toy/marian": toys.marian(folder / "marian"),
    }


@pytest.fixture
def server(models, tmp_path, monkeypatch):
    """The client is as a user has it: online, with telemetry, and with nothing cached."""
    made = Hub(models)
    as_installed = {"HF_HUB_OFFLINE": False, "HF_HUB_DISABLE_TELEMETRY": False}
    caches = {"HF_HUB_CACHE": str(tmp_path / "cache"), "AGENT_HARNESSES_PATH": str(tmp_path / "agents")}
    for name, value in (as_installed | caches | {"HF_HUB_DISABLE_IMPLICIT_TOKEN": True}).items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr(_detect_agent, "_registry", None)
    huggingface_hub.set_client_factory(lambda: httpx2.Client(transport=httpx2.MockTransport(made)))
    yield made
    huggingface_hub.set_client_factory(_http.default_client_factory)


def marian(name):
    return HuggingFaceSystem(name, ("cs", "en"), "cpu", 1, lambda *_: None)


@pytest.mark.parametrize(
    ("name", "load"),
    [("bert-toy", load_encoder), ("google-bert/bert-toy", hub.check), ("toy/marian", marian)],
)
def test_a_model_is_downloaded_once_without_telemetry_and_then_needs_no_request(server, name, load):
    load(name)
    assert any(
        request.method == "GET" and request.url.path.endswith("config.json") for request in server.requests
    )
    assert all(name in request.url.path for request in server.requests)
    assert not any("agent/" in request.headers["User-Agent"] for request in server.requests)
    server.requests.clear()
    load(name)
    assert server.requests == []


def test_a_model_that_was_cached_under_its_short_name_needs_no_request(server, tmp_path):
    hub.check("bert-toy")
    (tmp_path / "cache/models--google-bert--bert-toy").rename(tmp_path / "cache/models--bert-toy")
    server.requests.clear()
    hub.check("bert-toy")
    assert server.requests == []


def test_a_decoder_with_a_weight_missing_serves_as_an_encoder_but_does_not_translate(models, tmp_path):
    folder = shutil.copytree(models["toy/marian"], tmp_path / "marian")
    weights = torch.load(folder / "pytorch_model.bin")
    del weights["model.decoder.layers.0.fc1.weight"]
    torch.save(weights, folder / "pytorch_model.bin")
    hub.load(str(folder))
    with pytest.raises(BalmError, match=r"lack model\.decoder\.layers\.0\.fc1\.weight"):
        marian(str(folder))


def test_a_folder_needs_no_request(server, models):
    for folder in models.values():
        hub.check(str(folder))
        hub.load(str(folder))
    assert server.requests == []


def test_a_check_fetches_no_weights_and_loading_then_does(server):
    def has_weights():
        return any(request.url.path.endswith(".safetensors") for request in server.requests)

    hub.check("bert-toy")
    assert not has_weights()
    assert load_encoder("bert-toy").config.layers == 2 and has_weights()


def test_a_cached_model_of_the_wrong_kind_is_refused_without_a_request(server):
    hub.check("bert-toy")
    server.requests.clear()
    with pytest.raises(BalmError, match="does not translate"):
        marian("bert-toy")
    assert server.requests == []


@pytest.mark.parametrize(("is_reachable", "cause"), [(False, "cannot be reached"), (True, "no such model")])
def test_a_model_that_cannot_be_had_is_refused_after_one_request(server, is_reachable, cause):
    server.is_reachable = is_reachable
    with pytest.raises(BalmError, match=cause):
        hub.load("toy/absent")
    assert len(server.requests) == 1
