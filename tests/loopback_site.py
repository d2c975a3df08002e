"""A download site on loopback, with the faults of real ones."""

import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.ranges.append(self.headers["Range"])
        site.agent = self.headers["User-Agent"]
        if site.busy:
            self.send_response(429)
            self.send_header("Retry-After", site.busy.pop())
            return self.end_headers()
        content = site.files.get(self.path[1:])
        if content is None:
            return self.send_error(404)
        tag, start = f'"{zlib.crc32(content)}"', 0
        if site.resumes and self.headers["Range"] and self.headers["If-Range"] in (None, tag):
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        past_end = start >= len(content)
        self.send_response(416 if past_end else 206 if start else 200)
        if start:
            span = "*" if past_end else f"{start}-{len(content) - 1}"
            self.send_header("Content-Range", f"bytes {span}/{len(content)}")
        self.send_header("Content-Type", "text/html" if content.startswith(b"<html") else "application/zip")
        self.send_header("Content-Length", str(len(content[start:])))
        self.send_header("ETag", tag)
        self.end_headers()
        self.wfile.write(content[start:][: site.hang_up_after])

    def log_message(self, *_):
        pass


@contextmanager
def serve(files, tls=None):
    with HTTPServer(("127.0.0.1", 0), _Handler) as site:
        site.files, site.ranges, site.resumes, site.hang_up_after = files, [], True, None
        site.busy = []
        if tls:
            site.socket = tls.wrap_socket(site.socket, server_side=True)
        site.url = f"{'https' if tls else 'http'}://127.0.0.1:{site.server_port}"
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()
