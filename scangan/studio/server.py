"""Starting and stopping the studio."""

import signal
import socket
import tempfile
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import scangan
from plumbing.errors import OPTION, InputError
from scangan.studio.request import StudioRequest

PORTS = range(7860, 7960)
PATIENCE = 5  # seconds that running jobs get to end


def serve(request: StudioRequest) -> None:
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise InputError("the studio needs a web server: run make studio, or install ScanGAN's studio extra")
    import uvicorn

    from scangan.studio import datasets, uploads, web
    from scangan.studio.codes import CodesTab, read_colours
    from scangan.studio.forms import Events, Form
    from scangan.studio.jobs import Jobs
    from scangan.studio.recogniser import RecogniserTab
    from scangan.studio.store import FileStore
    from scangan.studio.words import WordsTab

    codes_model, words_model = request.codes_model, request.words_model
    scangan.CodeModel(codes_model)  # a wrong model is refused before anything starts
    scangan.dataset(model=words_model)
    for name in ("SIGTERM", "SIGHUP"):  # so that the uploads are deleted then too
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    with (
        _listener(web.HOST, request.port) as listener,
        tempfile.TemporaryDirectory(prefix="scangan-studio-", ignore_cleanup_errors=True) as folder,
    ):
        print("Loading the models...", flush=True)
        store = FileStore(Path(folder))
        jobs = Jobs(store.without_paths)
        codes, words = CodesTab(codes_model, store), WordsTab(words_model, store)
        recogniser = RecogniserTab(store)
        sheet = partial(datasets.draw_sheet, model=words_model, store=store)
        work: dict[str, Callable[[Form], Events]] = {
            "candidates": codes.candidates,
            "export": codes.export,
            "batch": codes.whole_batch,
            "recipe": codes.open_recipe,
            "colours": read_colours,
            "words": words.draw,
            "edit": words.edit,
            "sheet": sheet,
            "readings": recogniser.readings,
            "label": recogniser.label,
            "labels": recogniser.labels,
            "adapt": recogniser.adapt,
        }

        def warm() -> Events:
            yield from codes.warm()
            yield from words.draw({"words_to_generate": "Hello", "seed": 0})
            yield from sheet({"count": 4})

        about = codes.about | scangan.dataset_choices() | {"most_bytes": uploads.MOST_DROP_BYTES}
        app = web.application(work, about, store, jobs)
        server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off", ws="none"))
        # In a thread, it leaves the signals to this one.
        serving = threading.Thread(target=server.run, args=([listener],), daemon=True)
        serving.start()
        try:
            jobs.start("warming", warm)
            address = f"http://{web.HOST}:{listener.getsockname()[1]}"
            print(f"The studio is at {address} (Ctrl-C stops it)", flush=True)
            if not request.no_browser:
                webbrowser.open(address)
            while serving.is_alive():  # on Windows, waiting for it would ignore Ctrl-C
                time.sleep(0.5)
        finally:
            server.should_exit = True
            jobs.stop(PATIENCE)
            serving.join(1)


def _listener(host: str, port: int | None) -> socket.socket:
    for number in [port] if port else PORTS:
        with suppress(OSError):
            listener = socket.create_server((host, number))
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or small answers wait 40 ms
            return listener
    raise InputError(f"cannot listen on port {port or PORTS[0]}: choose another with {OPTION.port}")
