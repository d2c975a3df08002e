"""The real command, in a process of its own."""

import json
import os
import re
import socket
import subprocess
import sys

import pytest
import requests

from config import InputError
from scangan.commands.studio import studio
from tests.places import ROOT


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    file = tmp_path_factory.mktemp("private") / "notes.txt"
    file.write_text("private")
    return file


@pytest.fixture(scope="module")
def address(private, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("temporary")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "scangan", "studio", "--no_browser", "--port", str(port)]
    environment = os.environ | {"TMPDIR": str(temporary), "GRADIO_ALLOWED_PATHS": str(private.parent)}
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any(f"http://127.0.0.1:{port}" in line for line in server.stdout)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
    assert not list(temporary.glob("scangan-studio-*"))


@pytest.fixture
def web():
    with requests.Session() as session:
        session.trust_env = False  # no proxy
        yield session


def press(web, address, button, *values):
    """The server's messages after a click."""
    config = web.get(f"{address}/config").json()
    [target] = [part["id"] for part in config["components"] if part["props"].get("value") == button]
    [event] = [event["id"] for event in config["dependencies"] if [target, "click"] in event["targets"]]
    session = {"session_hash": os.urandom(4).hex()}
    web.post(f"{address}/gradio_api/queue/join", json={"fn_index": event, "data": values, **session})
    lines = web.get(f"{address}/gradio_api/queue/data", params=session, timeout=120).text.splitlines()
    messages = [json.loads(line.removeprefix("data:")) for line in lines if line]
    return {message["msg"]: message for message in messages}


def test_a_click_gives_candidates_that_download(web, address):
    messages = press(web, address, "Make codes", "hello", "all looks", None, "", "1")
    tiles = messages["process_completed"]["output"]["data"][1]["value"]
    assert len(tiles) == 8
    assert web.get(f"{address}/gradio_api/file={tiles[0]['image']['path']}").content.startswith(b"\x89PNG")


def test_a_notice_quotes_markup_as_text(web, address):
    messages = press(web, address, "Make codes", "hello", "all looks", None, "<b>red</b>", "")
    assert "&lt;b&gt;red&lt;/b&gt;" in messages["log"]["log"]


def test_the_page_loads_nothing_from_outside(web, address):
    config = web.get(f"{address}/config").json()
    assert config["analytics_enabled"] is False
    assert not [sheet for sheet in config["stylesheets"] if "//" in sheet]
    assert not re.findall(r"<(?:script|link)[^>]*(?:src|href)=\"(?:https?:)?//[^\"]*", web.get(address).text)


def test_other_files_are_not_served(web, address, private):
    for file in (private, ROOT / "pyproject.toml"):
        assert web.get(f"{address}/gradio_api/file={file}").status_code == 403


def test_other_host_names_are_refused(web, address):
    assert web.get(address, headers={"Host": "elsewhere.invalid"}).status_code == 400


@pytest.mark.parametrize(("megabytes", "status"), [(1, 200), (41, 413)])
def test_uploads_have_a_limit(web, address, megabytes, status):
    files = {"files": ("picture.png", bytes(megabytes * 2**20))}
    assert web.post(f"{address}/gradio_api/upload", files=files).status_code == status


def test_without_gradio_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "gradio", None)
    with pytest.raises(InputError, match="studio extra"):
        studio([])
