"""`--reader ppocr`, against a hub on loopback that has the makers' layout."""

import os
import subprocess
import sys
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from models.onnx_files import PPOCR, PPOCR_REVISION
from tests.adaptation import blocks
from tests.places import ROOT


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        content = self.server.files.get(self.path.removeprefix(f"/{PPOCR}/resolve/{PPOCR_REVISION}/"))
        if content is None:
            return self.send_error(403)
        self.send_response(200)
        self.send_header("X-Repo-Commit", PPOCR_REVISION)
        self.send_header("ETag", f'"{zlib.crc32(content)}"')
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD() or b"")

    def log_message(self, *_):
        pass


def test_ppocr_is_fetched_once_and_a_failure_points_to_a_file(tmp_path):
    texts = blocks.crops(tmp_path / "crops", 1, labelled=0, alphabet="RGB")
    model = blocks.recogniser(tmp_path / "model.onnx", with_dictionary=False).read_bytes()
    settings = b"PostProcess:\n  name: CTCLabelDecode\n  character_dict:\n  - R\n  - G\n  - B\n"
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        own = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        own |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path / "home")}

        def read(files):
            hub.files, command = files, [sys.executable, "-m", "scangan", "read", tmp_path / "crops"]
            return subprocess.run(command, cwd=ROOT, env=own, capture_output=True, text=True)

        refused, fetched, kept = map(read, ({}, {"inference.onnx": model, "inference.yml": settings}, {}))
        hub.shutdown()
    assert refused.returncode and "--reader FILE.onnx" in refused.stderr
    assert fetched.stdout.startswith(f"00.png\t{texts['00.png']}\t") and kept.stdout == fetched.stdout
