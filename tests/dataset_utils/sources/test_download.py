import random

import pytest

from config import InputError
from dataset_utils.sources.download import CHUNK_BYTES, download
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
