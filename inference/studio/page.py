"""The studio's page and its server. Importing this loads Gradio."""

import html
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import gradio as gr
import numpy as np
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from config import InputError
from dataset_utils.files.pictures import read_picture
from inference.codes.formats import SUFFIXES
from inference.codes.sizes import DEFAULT_DPI
from inference.studio.work import CANDIDATES, MAX_LINES, Candidate, CodeDesk, WordDesk

HOST = "127.0.0.1"
MAX_UPLOAD = "40mb"
ALL_LOOKS = "all looks"
PREVIEW_PX = 480
CSS = """
#candidates .grid-wrap, #words .grid-wrap { max-height: none; min-height: 0; overflow: visible; }
#words .thumbnail-item { aspect-ratio: 3.2; }
#candidates .thumbnail-item { aspect-ratio: 0.88; }
#candidates .thumbnail-item img { object-position: top; }
"""


def build_page(codes: CodeDesk, words: WordDesk) -> gr.Blocks:
    with gr.Blocks(title="ScanGAN studio", analytics_enabled=False) as page:
        gr.Markdown("# ScanGAN studio")
        with gr.Tab("Codes"):
            _codes_tab(codes)
        with gr.Tab("Words"):
            _words_tab(words)
    return page


def launch(page: gr.Blocks, port: int | None) -> str:
    """Start serving, and return the address."""
    # Another site could reach a loopback server by pointing its own name at this machine.
    own_names = Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])
    try:
        _, address, _ = page.launch(
            server_name=HOST,
            server_port=port,
            share=False,
            max_file_size=MAX_UPLOAD,
            app_kwargs={"middleware": [own_names]},
            theme=gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]),
            css=CSS,
            footer_links=[],
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
            quiet=True,
            prevent_thread_lock=True,
        )
    except OSError:
        raise InputError(f"cannot listen on port {port or 7860}: choose another with --port") from None
    return address


def _polite(handler: Callable[..., Any]) -> Callable[..., Any]:
    """Show bad input as a notice. Gradio takes notices for HTML, and ours quote what the user typed."""

    @wraps(handler)
    def handle(*arguments: Any) -> Any:
        try:
            return handler(*arguments)
        except InputError as error:
            gr.Warning(html.escape(str(error)))
            return gr.skip()

    return handle


def _on(triggers: list[Any], handler: Callable[..., Any], inputs: list[Any], outputs: list[Any]) -> None:
    gr.on(triggers, _polite(handler), inputs, outputs, show_progress="minimal", api_visibility="private")


def _path(upload: str | None) -> Path | None:
    return Path(upload) if upload else None


def _seed(text: str) -> int | None:
    if text.strip() and not (text.strip().isdecimal() and len(text.strip()) <= 15):
        raise InputError("a seed is a whole number of up to 15 digits")
    return int(text) if text.strip() else None


def _picture_drop(label: str) -> gr.File:
    """A plain upload with a preview: Gradio's picture input would open the file without our limits."""
    upload = gr.File(label=label, height=165)
    preview = gr.Image(show_label=False, interactive=False, visible=False, height=130, buttons=[])

    def show(path: str) -> dict[str, Any]:
        picture: np.ndarray = read_picture(Path(path), PREVIEW_PX)
        return gr.update(value=picture, visible=True)

    _on([upload.upload], show, [upload], [preview])
    _on([upload.clear], lambda: gr.update(value=None, visible=False), [], [preview])
    return upload


def _codes_tab(desk: CodeDesk) -> None:
    shown, chosen = gr.State([]), gr.State(None)
    with gr.Row():
        with gr.Column(scale=1, min_width=280):
            message = gr.Textbox("https://example.com", label="Message", max_lines=6)
            look = gr.Dropdown([ALL_LOOKS, *desk.looks], value=ALL_LOOKS, label="Look", filterable=False)
            picture = _picture_drop("Or the style of a picture")
            colors = gr.Textbox(label="Colours", placeholder="optional: navy gold, or 0a3d62", max_lines=1)
            seed = gr.Textbox(label="Seed", placeholder="a fresh one", max_lines=1)
            make = gr.Button("Make codes", variant="primary")
        with gr.Column(scale=3):
            gallery = gr.Gallery(
                show_label=False,
                columns=4,
                allow_preview=False,
                object_fit="contain",
                interactive=False,
                buttons=[],
                elem_id="candidates",
            )
            with gr.Row():
                large = gr.Image(label="Chosen", interactive=False, buttons=["fullscreen"], height=400)
                with gr.Column():
                    report = gr.Textbox(label="Scan results", interactive=False, lines=4)
                    more = gr.Button("More like this")
                    with gr.Row():
                        size = gr.Number(50, label="Width in mm", min_width=90)
                        dpi = gr.Number(DEFAULT_DPI, label="Dots an inch", min_width=90)
                        kind = gr.Dropdown(list(SUFFIXES), value="png", label="Format", min_width=90)
                    export = gr.Button("Check at print size", variant="primary")
                    files = gr.File(label="Download the code and its style", interactive=False, visible=False)

    def choose(candidate: Candidate) -> tuple[Any, ...]:
        return candidate, str(candidate.file), candidate.report, gr.update(value=None, visible=False)

    def show(candidates: list[Candidate]) -> tuple[Any, ...]:
        if len(candidates) < CANDIDATES:
            gr.Info(f"{CANDIDATES - len(candidates)} did not scan, and are left out.")
        tiles = [(str(candidate.file), candidate.caption) for candidate in candidates]
        return candidates, gr.update(value=tiles, selected_index=0), *choose(candidates[0])

    def make_codes(text: str, look: str, upload: str | None, colors: str, seed: str) -> tuple[Any, ...]:
        named = None if look == ALL_LOOKS else look
        return show(desk.candidates(text, named, _path(upload), colors, _seed(seed)))

    def select(candidates: list[Candidate], event: gr.SelectData) -> tuple[Any, ...]:
        return choose(_required(candidates[event.index] if event.index < len(candidates) else None))

    def for_print(candidate: Candidate | None, size: float, dpi: float, kind: str) -> tuple[Any, ...]:
        if not (size and dpi and size > 0 and dpi > 0):
            raise InputError("give a width and a resolution above 0")
        candidate = _required(candidate)
        file, text = desk.for_print(candidate, size, dpi, kind)
        return gr.update(value=[str(file), str(desk.style_file(candidate))], visible=True), text

    detail = [chosen, large, report, files]
    triggers = [make.click, message.submit, colors.submit, seed.submit]
    _on(triggers, make_codes, [message, look, picture, colors, seed], [shown, gallery, *detail])
    _on([gallery.select], select, [shown], detail)
    _on([more.click], lambda one: show(desk.more_like(_required(one))), [chosen], [shown, gallery, *detail])
    _on([export.click], for_print, [chosen, size, dpi, kind], [files, report])


def _required(candidate: Candidate | None) -> Candidate:
    if candidate is None:
        raise InputError("make some codes first")
    return candidate


def _words_tab(desk: WordDesk) -> None:
    with gr.Row():
        with gr.Column(scale=1, min_width=280):
            lines = gr.Textbox("Hello\nWorld", label=f"Text: up to {MAX_LINES} lines", lines=4)
            crop = _picture_drop("The style of a photographed word")
            seed = gr.Textbox(label="Seed", placeholder="a fresh one", max_lines=1)
            draw = gr.Button("Draw words", variant="primary")
        with gr.Column(scale=3):
            gallery = gr.Gallery(
                show_label=False, columns=4, object_fit="contain", interactive=False, elem_id="words"
            )
            archive = gr.File(label="Download with labels and styles", interactive=False, visible=False)

    def draw_words(lines: str, upload: str | None, seed: str) -> tuple[Any, ...]:
        pictures, file = desk.draw(lines, _path(upload), _seed(seed))
        return [str(picture) for picture, _ in pictures], gr.update(value=str(file), visible=True)

    _on([draw.click, seed.submit], draw_words, [lines, crop, seed], [gallery, archive])
