"""The encoder's files, with a model hub of our own that hangs up or is silent."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants
from transformers import AutoModelForMaskedLM

from sociolect.core.errors import SociolectError
from sociolect.stages.senses import hub

NAME, COMMIT = "made/up", "c" * 40


@pytest.fixture
def cached(tiny_bert, tmp_path, monkeypatch):
    """The encoder's folder, in a cache laid out as the hub's client does."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    repository = tmp_path / "hub" / "models--made--up"
    (repository / "refs").mkdir(parents=True)
    (repository / "refs" / "main").write_text(COMMIT)
    return shutil.copytree(tiny_bert, repository / "snapshots" / COMMIT)


@pytest.fixture
def server(cached, monkeypatch):
    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            if server.is_silent:
                ended.wait()

        def do_GET(self):
            self.close_connection = True

    server, ended = ThreadingHTTPServer(("127.0.0.1", 0), Hub), threading.Event()
    server.is_silent, server.requests = False, []
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    address = f"http://127.0.0.1:{server.server_port}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    yield server
    ended.set()
    server.shutdown()
    server.server_close()


def load():
    hub.load_splitter.cache_clear()
    source = hub.find(NAME)
    assert hub.load_splitter(source).tokenizer.encode("python").tokens[1] == "python"
    source.load(AutoModelForMaskedLM)
    return source


def test_a_cached_encoder_is_loaded_and_staged_without_a_request(server, tmp_path):
    assert load().revision == COMMIT
    staged = hub.stage(load(), str(tmp_path / "staged"))
    assert server.requests == []
    assert hub.find(str(staged)).load(AutoModelForMaskedLM).config.model_type == "bert"


@pytest.mark.parametrize("lacking", ["config.json", "tokenizer.json", "model.safetensors"])
def test_what_is_not_cached_fails_after_one_request(server, cached, lacking):
    (cached / lacking).unlink()
    with pytest.raises(SociolectError, match=f"{NAME} .* Check the name and the network"):
        load()
    assert len(server.requests) == 1


def test_a_silent_hub_is_given_up(server, monkeypatch):
    server.is_silent = True
    monkeypatch.setattr(hub, "_HUB_SECONDS", 0.05)
    with pytest.raises(SociolectError, match="timed out"):
        hub.find("never/fetched")
