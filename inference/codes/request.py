"""What can be asked of codes. An option that a recipe keeps is None until it is given."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from inference.request import StyleOptions, output_folder, table_column, table_encoding, worker_limit
from plumbing.options import File, Request, option

MAX_FRAMES = 240


def kept(help: str, metavar: str | None = None, **rules: Any) -> Any:
    return option(help, metavar, recipe=True, **rules)


@dataclass(frozen=True, kw_only=True)
class FileOptions(Request):
    format: str | None = kept("png (default), jpeg, webp, tiff, pdf, svg or gif", "NAME")
    size_px: int | None = kept("the code's width in pixels (default: 15 a module)", "N", gt=0, lt=10**6)
    size_mm: float | None = kept("the printed width, with the quiet zone", "MM", gt=0, lt=10**6)
    dpi: float | None = kept("pixels an inch in print (default: 300, less for banners)", "N", gt=0, lt=10**6)
    bleed_mm: float | None = kept("paper to add on each side, for trimming", "MM", ge=0, lt=10**6)
    icc_profile: File | None = kept("convert to CMYK with this printer's profile", "FILE")


@dataclass(frozen=True, kw_only=True)
class CodeOptions(FileOptions, StyleOptions):
    look: str | None = option("one of the model's looks (default: the seed picks one)", "NAME")
    picture: File | None = kept("a photograph or drawing for the code to show", "FILE")
    focus: tuple[float, float] | None = kept("the picture's subject", "X Y", ge=0, le=1, needs="picture")
    colors: Sequence[str] | None = kept("brand colours, such as 0a3d62 gold", "COLOR")
    inks: Sequence[str] | None = kept("use only these flat colours; NAME=COLOR is a spot colour", "COLOR")
    detail_mm: float | None = kept("the inks' finest detail (default: 0.2)", "MM", gt=0, le=100, needs="inks")
    paper: str | None = kept("what the border ends in, or transparent (default: white)", "COLOR")
    logo: File | None = kept("a picture to set in the middle", "FILE")
    logo_size: float | None = kept("its share of the code's width", "SHARE", ge=0.05, le=0.45, needs="logo")
    caption: str | None = kept("text under each code", "TEXT")
    fonts: File | None = kept("the caption's font", "PATH")
    recipe: File | None = option("make codes as an earlier one was made", "FILE")
    error_correction: Literal["L", "M", "Q", "H"] | None = kept(
        "the lowest level to use (default: M, or L with a picture)", convert=lambda level: str(level).upper()
    )
    qr_version: int | None = kept("the smallest version to use, for a finer grid", "N", ge=1, le=40)
    frames: int | None = kept("make a loop of so many frames, as webp or gif", "N", ge=2, le=MAX_FRAMES)
    into: File | None = option("grow the code in this artwork, and write the whole of that", "FILE")
    box: tuple[int, int, int, int] | None = option(
        "the code's place (default: a calm one)", "X Y W H", needs="into"
    )
    hold_level: bool | None = kept("never raise the correction level")
    thorough: bool | None = kept("check every simulated capture with every decoder")


@dataclass(frozen=True)
class CodeRequest(CodeOptions):
    messages: Sequence[str] = option("what the codes say, one code each", "TEXT", ())
    _: KW_ONLY
    messages_file: File | None = option(
        "a list, or a table: name, message, caption", "FILE", changes_files=False
    )
    column: str | None = table_column("messages_file")
    encoding: str | None = table_encoding("messages_file")
    wifi_ssid: str | None = option("make a code that joins this Wi-Fi network", "NAME")
    wifi_password: str | None = option("that network's password", "TEXT")
    wifi_security: str | None = option("WPA, WEP, SAE or nopass (default: WPA with a password)", "KIND")
    wifi_hidden: bool = option("that network hides its name", default=False)
    vcard: Sequence[str] = option("a contact card: name=, email=, ...", "FIELD=TEXT", (), between_uses="")
    mecard: bool = option("write the card in the shorter MECARD form", default=False, needs="vcard")
    num_inferences: int = option("codes for each message (default: 1)", "N", 1, ge=1)
    sheet: str | None = option(
        "also one PDF: a4, a3, letter, tabloid, single, or labels such as L7160", "PAGE"
    )
    output_dir: File = output_folder("output/codes")
    workers: int | None = worker_limit()
