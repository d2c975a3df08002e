"""Starting and stopping the studio."""

import os
import signal
import tempfile
import time
import webbrowser
from importlib.util import find_spec
from pathlib import Path

from config import InputError
from models.framework import load_framework


def serve(codes_model: Path | None, words_model: Path | None, port: int | None, browser: bool) -> None:
    if find_spec("gradio") is None:
        raise InputError("the studio needs Gradio: run make studio, or install ScanGAN's studio extra")
    from inference.studio.work import CodeDesk, Shelf, WordDesk
    from inference.words.kit import open_kit
    from models.model_files import read_card

    read_card(codes_model, "qr")
    open_kit(words_model)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the uploads are deleted then too
    with tempfile.TemporaryDirectory(prefix="scangan-studio-") as folder:
        print("Loading the models...", flush=True)
        load_framework()
        from inference.code_painter import CodePainter

        shelf = Shelf(Path(folder) / "made")
        codes, words = CodeDesk(CodePainter(codes_model), shelf), WordDesk(words_model, shelf)
        codes.warm()
        words.warm()
        _confine_gradio(folder)
        from inference.studio.page import build_page, launch

        page = build_page(codes, words)
        try:
            address = launch(page, port)
            print(f"The studio is at {address} (Ctrl-C stops it)", flush=True)
            if browser:
                webbrowser.open(address)
            while True:  # on Windows, waiting for an event would ignore Ctrl-C
                time.sleep(1)
        finally:
            page.close(verbose=False)


def _confine_gradio(folder: str) -> None:
    """Settings left in the shell for other Gradio apps could share the page or open other folders to it."""
    for name in [name for name in os.environ if name.startswith("GRADIO_")]:
        del os.environ[name]
    os.environ.update(GRADIO_TEMP_DIR=folder, GRADIO_ANALYTICS_ENABLED="False")
