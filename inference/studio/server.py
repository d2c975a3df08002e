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

from dataset_utils.user_input import InputError

PORTS = range(7860, 7960)
PATIENCE = 5  # seconds that running jobs get to end


def serve(codes_model: Path | None, words_model: Path | None, port: int | None, browser: bool) -> None:
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise InputError("the studio needs a web server: run make studio, or install ScanGAN's studio extra")
    import uvicorn

    from inference.codes.batch import open_painter
    from inference.studio import datasets, uploads, web
    from inference.studio.codes import CodeDesk, read_colours
    from inference.studio.forms import Events
    from inference.studio.jobs import Jobs
    from inference.studio.shelf import Shelf
    from inference.studio.words import WordDesk
    from inference.words.kit import open_kit
    from models.model_files import read_card

    read_card(codes_model, "qr")
    open_kit(words_model)
    for name in ("SIGTERM", "SIGHUP"):  # so that the uploads are deleted then too
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    with (
        _listener(web.HOST, port) as listener,
        tempfile.TemporaryDirectory(prefix="scangan-studio-", ignore_cleanup_errors=True) as folder,
    ):
        print("Loading the models...", flush=True)
        shelf = Shelf(Path(folder))
        jobs = Jobs(shelf.without_paths)
        codes, words = CodeDesk(open_painter(codes_model), codes_model, shelf), WordDesk(words_model, shelf)
        sheet = partial(datasets.draw_sheet, model=words_model, shelf=shelf)
        work: dict[str, Callable[[object], Events]] = {
            "candidates": codes.candidates,
            "export": codes.export,
            "batch": codes.whole_batch,
            "recipe": codes.open_recipe,
            "colours": partial(read_colours, shelf=shelf),
            "words": words.draw,
            "edit": words.edit,
            "sheet": sheet,
        }

        def warm() -> Events:
            yield from codes.warm()
            yield from words.draw({"words_to_generate": "Hello", "seed": 0})
            yield from sheet({"count": 4})

        about = codes.about | datasets.ABOUT | {"most_bytes": uploads.MOST_DROP_BYTES}
        app = web.application(work, about, shelf, jobs)
        server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off", ws="none"))
        # In a thread, it leaves the signals to this one.
        serving = threading.Thread(target=server.run, args=([listener],), daemon=True)
        serving.start()
        try:
            jobs.start("warming", warm)
            address = f"http://{web.HOST}:{listener.getsockname()[1]}"
            print(f"The studio is at {address} (Ctrl-C stops it)", flush=True)
            if browser:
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
    raise InputError(f"cannot listen on port {port or PORTS[0]}: choose another with --port")
