"""One real `scangan studio` and one Chromium, which all the tests share."""

import os
import re
import shutil
import socket
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.places import ROOT
from tests.scangan.studio.visitor import PATIENCE_MS, Visitor

# Painting candidates is most of these tests' time.
FEWER_CANDIDATES = """
from plumbing.workers import one_thread_a_call
one_thread_a_call()
from scangan.studio import codes
codes.CANDIDATES, codes.PICTURE_CANDIDATES = 4, 2
from scangan.__main__ import main
main()
"""


@pytest.fixture(scope="package")
def temporary(tmp_path_factory):
    return tmp_path_factory.mktemp("temporary")


@pytest.fixture(scope="package")
def address(temporary, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-c", FEWER_CANDIDATES, "studio", "--no_browser", "--port", str(port)]
    environment = os.environ | {
        "TMPDIR": str(temporary),
        "PYTHONPATH": str(ROOT),
        "XDG_DATA_HOME": str(temporary),
    }
    log = tmp_path_factory.mktemp("log") / "errors.txt"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            command, cwd=log.parent, env=environment, stdout=subprocess.PIPE, stderr=errors
        ) as server,
    ):
        try:
            assert any(f"http://127.0.0.1:{port}".encode() in line for line in server.stdout), log.read_text()
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
    assert not list(temporary.glob("scangan-studio-*"))
    assert "Traceback" not in log.read_text(), log.read_text()


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("the browser tests need Chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def visitor(browser, address):
    """Every visit also shows that the page has no script error, and asks nothing of another site."""
    with browser.new_context(viewport={"width": 1280, "height": 800}, reduced_motion="reduce") as context:
        visitor = Visitor(context.new_page(), address)
        yield visitor
        assert visitor.faults == []
        assert not [url for url in visitor.asked if not re.match(f"(blob:)?{address}/", url)]
