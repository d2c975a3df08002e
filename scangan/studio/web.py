"""The studio's addresses, and whom it answers. Importing this loads Starlette."""

import json
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping
from functools import partial
from pathlib import Path
from string import Template

from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scangan.studio.forms import Event, Events, Form
from scangan.studio.jobs import Jobs
from scangan.studio.store import FileStore
from scangan.studio.uploads import MEGABYTE, MOST_DROP_BYTES, receive

HOST = "127.0.0.1"
PAGE = Path(__file__).parent / "page"
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
MOST_FORM_BYTES = 2 * MEGABYTE
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # a Wi-Fi code's picture holds its password
}


REPORT_POLICY = (
    "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"
)


class _OwnPageOnly:
    """Other sites' pages can send requests to loopback, and browsers say whose they are."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        headers = Headers(scope=scope)
        is_own = headers.get("origin") in (None, f"http://{headers.get('host')}")
        app = self._app if is_own else Response("The studio answers only its own page.", 403)
        await app(scope, receive, with_headers)


async def _chunks(request: Request, most: int) -> AsyncIterator[bytes]:
    size = 0
    try:
        async for chunk in request.stream():
            if (size := size + len(chunk)) > most:
                raise HTTPException(413, f"that is over the studio's limit of {most // MEGABYTE} MB")
            yield chunk
    except ClientDisconnect:
        raise HTTPException(400) from None


async def _form(request: Request) -> bytes:
    return b"".join([chunk async for chunk in _chunks(request, MOST_FORM_BYTES)])


def application(
    work: Mapping[str, Callable[[Form], Events]], about: Event, store: FileStore, jobs: Jobs
) -> Starlette:
    """No address takes a path: files are found by their ids, or among the page's own."""
    assets = {file.name: file for file in PAGE.iterdir() if file.suffix in MEDIA_TYPES}

    async def index(request: Request) -> Response:
        parts = {file.stem: file.read_text(encoding="utf-8") for file in PAGE.glob("*.html")}
        return Response(Template(parts["index"]).substitute(parts), media_type="text/html")

    async def asset(request: Request) -> Response:
        if not (file := assets.get(request.path_params["name"])):
            raise HTTPException(404)
        return Response(file.read_bytes(), media_type=MEDIA_TYPES[file.suffix])

    async def describe(request: Request) -> Response:
        return JSONResponse(about)

    async def result(request: Request) -> Response:
        if not (path := store.result(request.path_params["id"])):
            raise HTTPException(404, "the studio no longer has that file: make it again")
        own = {"Content-Security-Policy": REPORT_POLICY} if path.suffix == ".html" else None
        return FileResponse(path, headers=own, filename=path.name, content_disposition_type="inline")

    async def state(request: Request) -> Response:
        if request.method == "PUT":
            store.remember(request.path_params["page"], await _form(request))
            return Response(status_code=204)
        return Response(store.recall(request.path_params["page"]), media_type="application/json")

    def answer(request: Request, kind: str, job: Callable[[], Events]) -> Response:
        return StreamingResponse(
            jobs.lines(kind, job, request.is_disconnected), media_type="application/x-ndjson"
        )

    async def run(request: Request) -> Response:
        if not (job := work.get(name := request.path_params["name"])):
            raise HTTPException(404)
        try:
            return answer(request, name, partial(job, dict(json.loads(await _form(request)))))
        except ValueError, TypeError, RecursionError:
            raise HTTPException(400, "that is not JSON") from None

    async def upload(request: Request) -> Response:
        parcel = tempfile.TemporaryFile()  # noqa: SIM115 (the job closes it)
        try:
            async for chunk in _chunks(request, MOST_DROP_BYTES):
                parcel.write(chunk)
        except BaseException:
            parcel.close()
            raise

        def job() -> Events:
            with parcel:
                parcel.seek(0)
                yield {"upload": receive(request.path_params["kind"], parcel, store)}

        return answer(request, "upload", job)

    routes = [
        Route("/", index),
        Route("/page/{name}", asset),
        Route("/about", describe),
        Route("/files/{id}", result),
        Route("/states/{page}", state, methods=["GET", "PUT"]),
        Route("/jobs/{name}", run, methods=["POST"]),
        Route("/uploads/{kind}", upload, methods=["POST"]),
    ]
    # Another site could reach a loopback server by pointing its own name at this machine.
    own_names = Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])
    return Starlette(routes=routes, middleware=[own_names, Middleware(_OwnPageOnly)])
