import argparse
import io
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx2
import polars as pl
import pytest
from fastapi.testclient import TestClient

import conceptmine
from conceptmine.demonstration import ARTICLES, CLICKS
from tools.manual.pages import pipelines

CURL = argparse.ArgumentParser("curl", exit_on_error=False)
CURL.add_argument("url")
CURL.add_argument("-X", dest="method")
CURL.add_argument("-H", dest="headers", action="append", default=[])
CURL.add_argument("--json", "-d", "--data-binary", dest="body")


@pytest.fixture(scope="session")
def sample_folder(tmp_path_factory):
    """The files that the examples name, and the store that the README's commands leave."""
    folder = tmp_path_factory.mktemp("sample")
    shutil.copy(CLICKS, folder)
    shutil.copy(ARTICLES, folder)
    pl.read_ndjson(CLICKS, infer_schema_length=None).write_csv(folder / "clicks.csv")
    store = folder / "conceptmine.db"
    findings = conceptmine.mine(CLICKS, articles=ARTICLES, store=store).findings
    conceptmine.tag(ARTICLES, store=store)
    findings.head(40).select("query", "concept").write_ndjson(folder / "labels.jsonl")
    return folder


class Reader:
    """Types examples as a reader would. It reaches only its own service, and the servers that it is given."""

    def __init__(self, cli, monkeypatch, running):
        self.cli, self.monkeypatch, self.running = cli, monkeypatch, running
        self.names = {}
        self.service = self.search_server = None
        self.addresses = {}

    def follow(self, example):
        if example.file_name:
            Path(example.file_name).write_text(example.text, "utf-8")
        elif example.language == "python":
            exec(compile(self._here(example.text), example.place, "exec"), self.names)
        elif example.language in ("sh", "console"):
            for pipeline in pipelines(example):
                self._type([[self._here(word) for word in words] for words in pipeline])

    def _here(self, text):
        for written, real in self.addresses.items():
            text = text.replace(written, real)
        return text

    def _type(self, pipeline):
        """Programs such as make and docker are only checked."""
        *before, (program, *arguments) = pipeline
        if program == "export":
            self.monkeypatch.setenv(*arguments[0].split("=", 1))
        elif program == "curl":
            self._curl(CURL.parse_args(arguments))
        elif [program, *arguments] == ["conceptmine", "serve"]:
            self.service = self.running.enter_context(
                TestClient(conceptmine.create_app(), "http://localhost")
            )
            assert self.service.app.state.service.wait_until_loaded(60)
        elif program == "conceptmine":
            piped = "".join(" ".join(words[1:]) for words in before)
            self.monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
            run = self.cli(*arguments, *["--drain"] * (arguments[:2] == ["stream", "run"]))
            assert run.code == 0, f"{' '.join(arguments)}\n{run.out}{run.err}"

    def _curl(self, request):
        body = request.body
        if body and body.startswith("@"):
            body = Path(body[1:]).read_bytes()
        headers = {"Content-Type": "application/json"} | dict(line.split(": ") for line in request.headers)
        method = request.method or ("POST" if body else "GET")
        if request.url.startswith("localhost:8000/"):
            client, url = self.service, request.url.removeprefix("localhost:8000")
        else:
            assert request.url.startswith(self.search_server.address + "/")
            self.search_server.request("POST", "/_refresh")
            client, url = httpx2, request.url
        reply = client.request(method, url, content=body, headers=headers)
        assert reply.is_success and not reply.json().get("errors"), f"{request.url}\n{reply.text}"
        assert "hits" not in reply.json() or reply.json()["hits"]["hits"], "The search finds nothing."


@pytest.fixture
def reader(cli, monkeypatch, sample_folder, tmp_path):
    shutil.copytree(sample_folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr("signal.signal", lambda number, handler: None)
    monkeypatch.setattr("streaming.events.log_as_json", lambda: None)
    with ExitStack() as running:
        yield Reader(cli, monkeypatch, running)
