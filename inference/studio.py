"""A local web page for trying codes and words."""

import argparse
import os
import signal
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from config import InputError
from inference.console import Parser, load_framework, run_command, within


def parser() -> argparse.ArgumentParser:
    flags = Parser(description=__doc__)
    flags.add_argument("--port", type=within(1, 65535, int), help="default: the first free one from 7860")
    flags.add_argument("--no_browser", action="store_true", help="only print the address")
    for name in ("--codes_model", "--words_model"):
        flags.add_argument(name, type=Path, metavar="DIR", help="default: the shipped one")
    return flags


def serve(arguments: Sequence[str]) -> None:
    options = parser().parse_args(arguments)
    if find_spec("gradio") is None:
        raise InputError("the studio needs Gradio: run make studio, or install ScanGAN's studio extra")
    from inference.studio_work import CodeDesk, Shelf, WordDesk
    from inference.word_artist import WordArtist
    from models.model_files import read_card

    read_card(options.codes_model, "qr")
    artist = WordArtist(options.words_model)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the uploads are deleted then too
    with tempfile.TemporaryDirectory(prefix="scangan-studio-") as folder:
        print("Loading the models...", flush=True)
        load_framework()
        from inference.code_painter import CodePainter

        shelf = Shelf(Path(folder) / "made")
        codes, words = CodeDesk(CodePainter(options.codes_model), shelf), WordDesk(artist, shelf)
        codes.warm()
        words.warm()
        _confine_gradio(folder)
        from inference.studio_page import build_page, launch

        page = build_page(codes, words)
        try:
            address = launch(page, options.port)
            print(f"The studio is at {address} (Ctrl-C stops it)", flush=True)
            if not options.no_browser:
                webbrowser.open(address)
            threading.Event().wait()
        finally:
            page.close(verbose=False)


def _confine_gradio(folder: str) -> None:
    """Settings left in the shell for other Gradio apps could share the page or open other folders to it."""
    for name in [name for name in os.environ if name.startswith("GRADIO_")]:
        del os.environ[name]
    os.environ.update(GRADIO_TEMP_DIR=folder, GRADIO_ANALYTICS_ENABLED="False")


if __name__ == "__main__":
    run_command(serve, sys.argv[1:])
