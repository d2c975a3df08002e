"""What the server refuses. Every request goes to the tests' own studio, or names their own files."""

import io
import json
import socket
import sys

import pytest
import requests
from PIL import Image

from plumbing.errors import InputError
from scangan.commands import studio


@pytest.fixture
def web():
    with requests.Session() as session:
        session.trust_env = False  # no proxy
        yield session


def first_event(response):
    return json.loads(response.text.splitlines()[0])


def upload(web, address, kind, files):
    listing = json.dumps([(name, len(content)) for name, content in files.items()]).encode()
    return first_event(web.post(f"{address}/uploads/{kind}", b"".join([listing, b"\n", *files.values()])))


def test_only_results_are_served(web, address, tmp_path):
    (private := tmp_path / "notes.txt").write_text("private")
    Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "PNG")
    uploaded = upload(web, address, "picture", {"mine.png": picture.getvalue()})["upload"]
    assert web.get(f"{address}/files/{uploaded['preview']['id']}").content.startswith(b"\x89PNG")
    for name in (uploaded["id"], str(private), "..%2Fweb.py", f"{address}/about"):
        for route in ("files/", "page/", "gradio_api/file="):
            assert web.get(f"{address}/{route}{name}", allow_redirects=False).status_code == 404


def test_a_job_takes_no_path(web, address, tmp_path):
    (private := tmp_path / "notes.txt").write_text("private")
    answer = web.post(f"{address}/jobs/export", json={"kind": "table", "messages_file": str(private)})
    assert "add them again" in first_event(answer)["error"]


def test_other_names_and_other_sites_are_refused(web, address):
    assert web.get(address, headers={"Host": "elsewhere.invalid"}).status_code == 400
    for origin in ("http://elsewhere.invalid", "null", address + "0"):
        assert web.post(f"{address}/jobs/colours", json={}, headers={"Origin": origin}).status_code == 403
    assert "default-src 'self'" in web.get(address).headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("kind", "sizes", "cause"),
    [
        ("picture", {"large.png": 41 * 2**20}, "large.png is over the studio's limit of 40 MB"),
        ("picture", {"one.png": 1, "two.png": 1}, "drop one file here"),
        ("crops", {"crops/../../outside.png": 1}, "cannot take a file named"),
        ("crops", {"a" * 300: 1}, "cannot take the file"),
        ("crops", {"notes/a.txt": 1}, "notes holds no pictures"),
        ("messages", {"photo.jpg": 1}, "photo.jpg is not a list or a table"),
        ("recipe", {"other.json": 1}, "other.json is not a ScanGAN recipe"),
        ("profile", {"press.icc": 1}, "cannot read the ICC profile press.icc"),
        ("font", {"torn.ttf": 1}, "torn.ttf"),
    ],
)
def test_a_refused_upload_is_named_and_not_kept(web, address, temporary, kind, sizes, cause):
    error = upload(web, address, kind, {name: b"x" * size for name, size in sizes.items()})["error"]
    assert cause in error and str(temporary) not in error
    assert not {name.split("/")[-1] for name in sizes} & {path.name for path in temporary.rglob("*")}


def test_a_form_has_a_limit_and_its_faults_name_the_field(web, address):
    assert web.post(f"{address}/jobs/export", json={"messages": "x" * 2**21}).status_code == 413
    answer = web.post(f"{address}/jobs/export", json={"messages": "x", "seed": "soon"})
    assert first_event(answer) == {"error": "\ufdd0seed\ufdd1 must be a valid integer"}


def test_a_taken_port_is_refused(monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(InputError, match="another with port"),
    ):
        studio(["--port", str(taken.getsockname()[1])])


def test_without_a_web_server_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(InputError, match="studio extra"):
        studio([])
