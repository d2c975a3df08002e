import random
import shutil
import ssl
import subprocess

import pytest

from dataset_utils.sources.download import CHUNK_BYTES, download
from plumbing.errors import InputError
from tests.loopback_site import serve

CONTENT = random.Random(0).randbytes(5 * CHUNK_BYTES)


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serve({"a.zip": CONTENT, "login.zip": b"<html>Sign in</html>"}) as site:
        yield site


def test_a_dropped_connection_resumes(site, tmp_path):
    site.hang_up_after = 2 * CHUNK_BYTES
    download(f"{site.url}/a.zip", tmp_path / "a.zip", pause=0)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [CONTENT]
    assert site.ranges == [None, f"bytes={2 * CHUNK_BYTES}-", f"bytes={4 * CHUNK_BYTES}-"]


def test_a_file_that_changed_between_runs_is_not_spliced(site, tmp_path):
    site.hang_up_after, site.resumes = CHUNK_BYTES, False
    with pytest.raises(InputError, match="save it by hand"):
        download(f"{site.url}/a.zip", tmp_path / "a.zip", pause=0)
    assert not (tmp_path / "a.zip").exists()
    site.hang_up_after, site.resumes, site.files["a.zip"] = None, True, CONTENT[::-1]
    download(f"{site.url}/a.zip", tmp_path / "a.zip")
    assert (tmp_path / "a.zip").read_bytes() == CONTENT[::-1]


@pytest.mark.parametrize("resumes", [True, False])
@pytest.mark.parametrize("partial", [CONTENT[:99], CONTENT, CONTENT + b"more"], ids=["part", "all", "more"])
def test_any_leftover_ends_whole(site, tmp_path, partial, resumes):
    site.resumes = resumes
    (tmp_path / "a.zip.partial").write_bytes(partial)
    download(f"{site.url}/a.zip", tmp_path / "a.zip")
    assert (tmp_path / "a.zip").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("name", "message"), [("none.zip", "HTTP 404"), ("login.zip", "account"), ("a.zip", "limit")]
)
def test_refusals_are_named_and_not_retried(site, tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        download(f"{site.url}/{name}", tmp_path / name, max_bytes=1000)
    assert len(site.ranges) == 1 and not list(tmp_path.iterdir())


def test_a_busy_server_is_given_the_time_it_asks_for(site, tmp_path, monkeypatch):
    waits, site.busy = [], ["Wed, 21 Oct 2015 07:28:00 GMT", "7"]
    monkeypatch.setattr("time.sleep", waits.append)
    download(f"{site.url}/a.zip", tmp_path / "a.zip")
    assert (tmp_path / "a.zip").read_bytes() == CONTENT and waits == [7, 0]
    assert site.agent.startswith("ScanGAN (")
    site.busy = ["86400"]
    with pytest.raises(InputError, match="left for 86400 s"):
        download(f"{site.url}/a.zip", tmp_path / "b.zip")


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_bad_certificate_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout key.pem -out site.pem"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "site.pem", tmp_path / "key.pem")
    with serve({"a.zip": CONTENT}, tls) as site, pytest.raises(InputError, match="certificate is expired"):
        download(f"{site.url}/a.zip", tmp_path / "a.zip")
