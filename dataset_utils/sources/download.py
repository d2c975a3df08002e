"""Downloads that show progress, resume, and get their name only when whole."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from pathlib import Path

import requests
from tqdm import tqdm

from plumbing.errors import NOTICES, InputError

MAX_DOWNLOAD_BYTES = 16 * 2**30
CHUNK_BYTES = 2**16
TIMEOUT_SECONDS = 30
MAX_FRUITLESS_TRIES = 3
MAX_WAIT_SECONDS = 300
BUSY_PAUSES = 10  # times the usual pause, where a busy server does not say how long to wait
# Wikimedia turns away clients that do not say what they are.
USER_AGENT = (
    f"ScanGAN (open-source OCR training data builder; run by hand) {requests.utils.default_user_agent()}"
)


def download(url: str, target: Path, *, max_bytes: int = MAX_DOWNLOAD_BYTES, pause: float = 2) -> None:
    """Fetch `url` unless `target` exists. A broken connection is retried for as long as it brings more."""
    if target.exists():
        return
    partial = target.with_name(f"{target.name}.partial")
    version = target.with_name(f"{target.name}.version")
    partial.touch()
    furthest, fruitless = partial.stat().st_size, 0
    while True:
        try:
            _fetch_rest(url, partial, version, max_bytes)
            break
        except (requests.RequestException, _Refusal) as error:
            size = partial.stat().st_size
            furthest, fruitless = max(size, furthest), 0 if size > furthest else fruitless + 1
            if isinstance(error, _Refusal) or _has_bad_certificate(error) or fruitless == MAX_FRUITLESS_TRIES:
                if not size:
                    partial.unlink()
                raise InputError(
                    f"cannot download {url} ({_cause(error)}): save it by hand as {target}"
                ) from None
            if isinstance(error, _Busy):
                wait = BUSY_PAUSES * pause * max(fruitless, 1) if error.seconds is None else error.seconds
                NOTICES.info("The server is busy: waiting %.0f s", wait)
            time.sleep(wait if isinstance(error, _Busy) else pause)
    partial.replace(target)
    version.unlink(missing_ok=True)


class _Refusal(Exception):
    """A failure that asking again would not mend."""


class _Busy(requests.HTTPError):
    def __init__(self, response: requests.Response) -> None:
        super().__init__(f"HTTP {response.status_code}: the server is busy")
        asked = response.headers.get("Retry-After", "").strip()
        self.seconds = float(asked) if asked.isdecimal() else None
        with suppress(ValueError):
            self.seconds = max(0.0, parsedate_to_datetime(asked).timestamp() - time.time())


def _has_bad_certificate(error: Exception) -> bool:
    return isinstance(error, requests.exceptions.SSLError) and "certificate" in str(error).lower()


def _cause(error: Exception) -> str:
    if _has_bad_certificate(error):
        return (
            "the site's certificate is expired, is for another site, or is not trusted; "
            "if a proxy signs it, set REQUESTS_CA_BUNDLE to that proxy's certificate"
        )
    return str(error) if isinstance(error, _Refusal | requests.HTTPError) else type(error).__name__


def _fetch_rest(url: str, partial: Path, version: Path, max_bytes: int) -> None:
    done = partial.stat().st_size
    headers = {"Accept-Encoding": "identity", "User-Agent": USER_AGENT}
    if done:
        headers["Range"] = f"bytes={done}-"
        if version.exists() and (tag := version.read_text(encoding="utf-8")):
            headers["If-Range"] = tag  # a file that has changed comes whole, not spliced
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        span = response.headers.get("Content-Range", "")
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE and done:
            if span != f"bytes */{done}":
                partial.write_bytes(b"")
                _fetch_rest(url, partial, version, max_bytes)
            return
        _require_file(url, response)
        if response.status_code != HTTPStatus.PARTIAL_CONTENT:
            done = 0
        elif not span.startswith(f"bytes {done}-"):
            raise _Refusal("the server sent the wrong part")
        length = response.headers.get("Content-Length", "")
        total = done + int(length) if re.fullmatch(r"\d+", length) else None
        too_large = _Refusal(f"it is over the limit of {max_bytes:,} bytes")
        if total and total > max_bytes:
            raise too_large
        with (
            partial.open("ab" if done else "wb") as file,
            tqdm(desc=partial.stem, total=total, initial=done, unit="B", unit_scale=True) as progress,
        ):
            version.write_text(_version(response), encoding="utf-8")
            for chunk in response.iter_content(CHUNK_BYTES):
                if file.tell() + len(chunk) > max_bytes:
                    raise too_large
                progress.update(file.write(chunk))


def _version(response: requests.Response) -> str:
    tag = response.headers.get("ETag", "")
    # If-Range bars weak tags.
    return tag if tag.startswith('"') else response.headers.get("Last-Modified", "")


def _require_file(url: str, response: requests.Response) -> None:
    if response.status_code in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
        busy = _Busy(response)
        if (busy.seconds or 0) > MAX_WAIT_SECONDS:
            raise _Refusal(f"{busy}, and asks to be left for {busy.seconds:.0f} s")
        raise busy
    if response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise requests.HTTPError(f"HTTP {response.status_code}")
    if response.status_code not in (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT):
        raise _Refusal(f"HTTP {response.status_code}")
    if url.startswith("https:") and not response.url.startswith("https:"):
        raise _Refusal("it redirects to plain HTTP")
    if "text/html" in response.headers.get("Content-Type", ""):
        raise _Refusal("the site sent a web page, perhaps to ask for an account")
