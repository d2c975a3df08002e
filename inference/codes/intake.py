"""Reading and checking a request's messages, before anything is drawn."""

from inference.codes.designs import MarkAmongDots, PaintedPicture, Painting
from inference.codes.maker import CodeMaker
from inference.codes.messages import Message, read_messages, vcard_message, wifi_message
from inference.codes.pdf import POINTS_PER_INCH
from inference.codes.print_sheet import require_room
from inference.codes.request import CodeRequest
from plumbing.errors import NOTICES, OPTION, InputError
from qr_codes.arranging import BEST_VERSION, WANTED_FREEDOM, freedom
from qr_codes.encoding import Code, check_fits, excerpt, smallest_version
from qr_codes.logo import LEAST_VERSION

MAX_CODES = 1_000_000
SHORT_LINK_BYTES = 45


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
    messages += [vcard_message(card, request.mecard) for card in cards if card]
    if not messages:
        raise InputError(
            f"say what to encode, with {OPTION.messages}, {OPTION.messages_file}, "
            f"{OPTION.wifi_ssid} or {OPTION.vcard}"
        )
    return messages


def check_messages(messages: list[Message], maker: CodeMaker, request: CodeRequest) -> int:
    """Refuse a message that fits no code, or not this size. Returns the most pixels that one holds."""
    design, largest = maker.design, 1
    checked: set[object] = set()
    notices: dict[str, str] = {}  # the first of each kind
    for message in messages:
        try:
            # Encoding is slow, and messages of one mode and length take the same version.
            level, band = design.level_for(message.text), caption_band(message, request)
            kind = check_fits(message.text, level[0]), len(message.text.encode()), level, band
            if kind not in checked:
                code = design.encode(message.text, mask=0)
                largest = max(largest, maker.pixels_held(code))
                design.size.detail(code)
                width, bleed = design.size.pixels(code), design.size.bleed_px(code)
                if request.sheet:
                    scale = POINTS_PER_INCH / design.size.exact_resolution(code)
                    across, down = (scale * (width * share + 2 * bleed) for share in (1, 1 + band))
                    require_room(request.sheet, across, down, scale * bleed)
                notices = _surprises(code, design, request) | notices
            checked.add(kind)
        except InputError as error:
            raise InputError(
                f"{message.origin}: {error.message}" if message.origin else error.message
            ) from None
    for notice in notices.values():
        NOTICES.info("%s", notice)
    return largest


def caption_band(message: Message, request: CodeRequest) -> float:
    """Check the message's caption, and give the height that it adds, in the code's widths."""
    if not (caption := message.caption or request.caption):
        return 0.0
    if request.into:
        raise InputError(f"a caption does not go with {OPTION.into}: set it in the artwork")
    from qr_codes.captions import band_height  # late: most codes have no caption

    return band_height(caption, request.fonts)


def _surprises(code: Code, design: Painting, request: CodeRequest) -> dict[str, str]:
    """What the user may not expect of this code, by kind."""
    found, name, level = dict[str, str](), excerpt(code.message), design.level_for(code.message)[0]
    if isinstance(design, MarkAmongDots):
        return found
    if request.error_correction and code.error_correction != request.error_correction:
        found["level"] = (
            f"{name} gets correction level {code.error_correction}; {OPTION.hold_level} keeps it at {level}"
        )
    if design.logo and (least := smallest_version(code.message, level)) < code.version > max(
        LEAST_VERSION, design.least_version
    ):
        found["logo"] = f"To make room for the logo, {name} grows from version {least} to {code.version}"
    if (
        isinstance(design, PaintedPicture)
        and freedom(code.message, level, BEST_VERSION) < WANTED_FREEDOM
        and len(code.message.encode()) > SHORT_LINK_BYTES
    ):
        is_card = request.vcard and code.message.startswith("BEGIN:VCARD")
        remedy = OPTION.mecard if is_card else f"a link of {SHORT_LINK_BYTES} characters"
        found["length"] = f"{name} is long: {remedy} would show the picture much better"
    return found
