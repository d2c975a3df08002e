"""Reading and checking a request's input, before anything is drawn."""

from typing import Any

import numpy as np

from dataset_utils.colours import hex_name, parse_colours
from dataset_utils.files.pictures import read_rgba
from dataset_utils.user_input import NOTICES, InputError
from inference.codes.designs import PaintedPicture, Painting, Photograph
from inference.codes.formats import FileFormat
from inference.codes.maker import CodeMaker
from inference.codes.messages import Message, read_messages, vcard_message, wifi_message
from inference.codes.pdf import POINTS_PER_INCH
from inference.codes.print_sheet import page_points
from inference.codes.request import CodeRequest
from inference.codes.sizes import MAX_SIZE_PX, PrintSize
from qr_codes.arranging import BEST_VERSION, WANTED_FREEDOM, freedom
from qr_codes.captions import BAND_HEIGHT, caption_ink
from qr_codes.colors import WHITE, Palette
from qr_codes.encoding import Code, check_fits, encode, excerpt
from qr_codes.logo import LEAST_VERSION, Logo
from qr_codes.subject import framed_subject

MAX_CODES = 1_000_000
LOGO_PX = 4096
SHORT_LINK_BYTES = 45
# Each flag, and the one without which it would be ignored.
NEEDS = {"focus": "picture", "logo_size": "logo", "column": "messages_file", "encoding": "messages_file"}


def asked_messages(request: CodeRequest) -> list[Message]:
    messages = [Message(text) for text in request.messages]
    if request.messages_file:
        messages += read_messages(request.messages_file, request.column, request.encoding)
    wifi = request.wifi_password, request.wifi_security, request.wifi_hidden
    if request.wifi_ssid is not None or any(wifi):
        messages.append(wifi_message(request.wifi_ssid or "", *wifi))
    cards: list[list[str]] = []
    for entry in request.vcard:  # an empty entry, or a second name, begins another card
        if (
            not cards
            or not entry
            or (entry.startswith("name=") and any(one.startswith("name=") for one in cards[-1]))
        ):
            cards.append([])
        cards[-1] += [entry] * bool(entry)
    messages += map(vcard_message, filter(None, cards))
    if not messages:
        raise InputError("say what to encode, with --messages, --messages_file, --wifi_ssid or --vcard")
    return messages


def _paper(name: str | None, palette: Palette | None) -> np.ndarray | None:
    if name is None:
        return palette.paper if palette else WHITE
    if name.strip().lower() == "transparent":
        return None
    if len(colours := parse_colours([name])) != 1:
        raise InputError(f"--paper takes one colour or 'transparent', not {name!r}")
    return colours[0]


def code_maker(request: CodeRequest, painted: bool) -> CodeMaker:
    """`painted` says whether a style was chosen, in which a picture is then painted."""
    for flag, needed in NEEDS.items():
        if getattr(request, flag) is not None and not getattr(request, needed):
            raise InputError(f"--{flag} needs --{needed}")
    if request.picture and request.logo:
        raise InputError("give --picture or --logo, not both: a logo can be the --picture")
    if request.focus is not None and (
        len(request.focus) != 2 or not all(0 <= share <= 1 for share in request.focus)
    ):
        raise InputError("--focus takes two shares from 0 to 1: from the left, and from the top")
    if request.fonts and not request.fonts.is_file():
        raise InputError(f"for captions, --fonts names one font file, and {request.fonts} is not one")
    colours = parse_colours(request.colors)
    palette = Palette.of(colours) if len(colours) else None
    paper = _paper(request.paper, palette)
    file_format = FileFormat(request.format, request.icc_profile, transparent=paper is None)
    shared: dict[str, Any] = {
        "level": request.error_correction,
        "hold_level": request.hold_level,
        "palette": palette,
        "paper": paper,
        "size": PrintSize(request.size_px, request.size_mm, request.dpi, request.bleed_mm or None),
    }
    design = Painting(
        **shared, logo=Logo(read_rgba(request.logo, LOGO_PX), request.logo_size) if request.logo else None
    )
    if request.picture:
        picture = read_rgba(request.picture, MAX_SIZE_PX if request.size_px or request.size_mm else LOGO_PX)
        subject = framed_subject(picture, WHITE if paper is None else paper, request.focus)
        if painted:
            design = PaintedPicture(**shared, subject=subject)
        else:
            design = Photograph(
                **shared, subject=subject.in_tones_of(palette) if palette else subject.well_lit()
            )
    for added in palette.added if palette else ():
        NOTICES.info("Added the colour %s, for enough contrast to scan", hex_name(added))
    return CodeMaker(design, file_format, request.thorough, request.fonts)


def check_messages(messages: list[Message], maker: CodeMaker, request: CodeRequest) -> int:
    """Refuse a message that fits no code, or not this size. Returns the side of the largest picture."""
    design, largest = maker.design, 0
    checked: set[object] = set()
    notices: dict[str, str] = {}  # the first of each kind
    for message in messages:
        try:
            # Encoding is slow, and messages of one mode and length take the same version.
            level = design.level_for(message.text)
            kind = check_fits(message.text, level[0]), len(message.text.encode()), level
            if (caption := message.caption or request.caption) and caption not in checked:
                caption_ink(caption, request.fonts, 400)
            if kind not in checked:
                code = design.encode(message.text, mask=0)
                largest = max(largest, design.size.pixels(code), PrintSize().pixels(code))
                width = design.size.pixels(code) + 2 * design.size.bleed_px(code)
                if request.sheet:
                    points = width * POINTS_PER_INCH / design.size.exact_resolution(code)
                    page_points(request.sheet, points, points * (1 + BAND_HEIGHT))
                notices = _surprises(code, design, request) | notices
            checked |= {kind, caption}
        except InputError as error:
            raise InputError(f"{message.origin}: {error}" if message.origin else str(error)) from None
    for notice in notices.values():
        NOTICES.info("%s", notice)
    return largest


def _surprises(code: Code, design: Painting, request: CodeRequest) -> dict[str, str]:
    """What the user may not expect of this code, by kind."""
    found, name, level = {}, excerpt(code.message), design.level_for(code.message)[0]
    if request.error_correction and code.error_correction != request.error_correction:
        found["level"] = (
            f"{name} gets correction level {code.error_correction}; --hold_level keeps it at {level}"
        )
    if design.logo and (least := encode(code.message, level, 0).version) < code.version > LEAST_VERSION:
        found["logo"] = f"To make room for the logo, {name} grows from version {least} to {code.version}"
    if (
        request.picture
        and freedom(code.message, level, BEST_VERSION) < WANTED_FREEDOM
        and len(code.message.encode()) > SHORT_LINK_BYTES
    ):
        found["length"] = (
            f"{name} is long: a link of {SHORT_LINK_BYTES} characters would show the picture much better"
        )
    return found
