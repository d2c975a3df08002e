"""Messages to QR modules."""

import math
import re
from dataclasses import dataclass

import numpy as np
import segno
from segno import consts, encoder

from config import QUIET_ZONE
from plumbing.errors import InputError, unknown
from qr_codes.layout import Layout, block_places, blocks, layout
from qr_codes.privacy import public_part
from qr_codes.reed_solomon import check_flips

LEVELS = ("L", "M", "Q", "H")
MAX_VERSION = 40
ECI_BITS, TERMINATOR_BITS = 12, 4
PADDING = np.unpackbits(np.array([0xEC, 0x11], np.uint8)) > 0


@dataclass(frozen=True, eq=False)
class Code:
    message: str
    modules: np.ndarray  # bool [n, n], True = dark, no quiet zone
    version: int
    error_correction: str
    mask: int
    turns: int = 0  # quarter turns, anticlockwise, that `modules` has been given
    free_padding: bool = False  # its padding draws a picture

    @property
    def layout(self) -> Layout:
        return layout(self.version, self.turns)

    @property
    def anchors(self) -> np.ndarray:
        """bool [n, n]: finders, separators and alignment patterns."""
        return self.layout.anchors

    @property
    def side(self) -> int:
        """Modules across, with the quiet zone."""
        return len(self.modules) + 2 * QUIET_ZONE

    @property
    def signs(self) -> np.ndarray:
        """float32 [side, side], with the quiet zone: +1 light, -1 dark."""
        return np.where(np.pad(self.modules, QUIET_ZONE), np.float32(-1), np.float32(1))

    def plain(self, module_px: int) -> np.ndarray:
        """The ordinary black and white code, as RGB bytes."""
        grey = np.where(self.signs > 0, np.uint8(255), np.uint8(0))
        return np.dstack([grey.repeat(module_px, 0).repeat(module_px, 1)] * 3)


def encode(
    message: str,
    error_correction: str = "M",
    mask: int | None = None,
    version: int | None = None,
    hold_level: bool = False,
) -> Code:
    """The smallest code (or that of `version`). Room left over raises the level, unless it is held."""
    check_fits(message, error_correction, version or MAX_VERSION)
    # Without the ECI header decoders guess the character set; the mode keeps UTF-8 from passing as kanji.
    mode, encoding = (None, None) if message.isascii() else ("byte", "utf-8")
    symbol = segno.make_qr(
        message,
        error_correction,
        version,
        mode,
        mask,
        encoding,
        eci=bool(encoding),
        boost_error=not hold_level,
    )
    code = Code(message, np.array(symbol.matrix, bool), int(symbol.version), str(symbol.error), symbol.mask)
    _write_padding(code)
    return code


def _write_padding(code: Code) -> None:
    """Set the standard's padding. segno starts it with a zero byte, which strict decoders reject."""
    version, level, modules = code.version, code.error_correction, code.modules
    inverted = encoder.get_data_mask_functions(False)[code.mask](*np.indices(modules.shape))
    start = -message_bits(code.message, version)  # of the block, counted from the start of the padding
    for places, (total, data) in zip(block_places(version, level), blocks(version, level), strict=True):
        bits, offsets = places.ravel(), start + np.arange(8 * data)
        held = modules.take(bits[: 8 * data]) ^ inverted.take(bits[: 8 * data])
        wrong = (offsets >= 0) & (held != PADDING[offsets % len(PADDING)])
        flips = np.concatenate([wrong, check_flips(total, data)[:, wrong].sum(1) % 2 > 0])
        modules.put(bits, modules.take(bits) ^ flips)
        start += 8 * data


def check_fits(message: str, error_correction: str, version: int = MAX_VERSION) -> int:
    """Refuse what `encode` would, without the cost of encoding. Returns the capacity for such text."""
    if error_correction not in LEVELS:
        raise unknown("error correction level", error_correction, LEVELS)
    if not message:
        raise InputError("the message is empty")
    try:
        length = len(message.encode())
    except UnicodeEncodeError:
        raise InputError(f"the message {excerpt(message)} is not valid Unicode text") from None
    room, unit = capacity(message, error_correction, version)
    if length > room:
        holder = "a QR code" if version == MAX_VERSION else f"version {version}"
        raise InputError(
            f"the message {excerpt(message)} is too long by {length - room}: it has {length} {unit}, "
            f"and {holder} holds {room} at correction level {error_correction}"
        )
    return room


def smallest_version(message: str, error_correction: str) -> int:
    check_fits(message, error_correction)
    length, versions = len(message.encode()), range(1, MAX_VERSION + 1)
    return next(one for one in versions if length <= capacity(message, error_correction, one)[0])


def excerpt(message: str) -> str:
    """What may be shown of the message, quoted and short enough for a one-line error."""
    public = public_part(message)
    return repr(message if public == message and len(message) <= 40 else public[:37] + "...")


def prescribed_level(message: str) -> str | None:
    """Return the correction level that the message's own standard fixes, as that for EPC payments does."""
    if re.match(r"\s*SPC\r?\n0\d{3}\r?\n", message):
        raise InputError(
            "a Swiss QR bill must be plain black on white, 46 mm wide and with the Swiss cross, "
            "so it cannot be painted: make it with your invoicing software"
        )
    return "M" if re.match(r"BCD\r?\n00\d\r?\n", message) else None


def _packing(message: str, version: int) -> tuple[int, str, int, int]:
    """The header's bits, the unit of such text, and how many of those a group of how many bits holds."""
    if re.fullmatch("[0-9]+", message):
        mode, unit, group_size, group_bits = consts.MODE_NUMERIC, "digits", 3, 10
    elif re.fullmatch(r"[0-9A-Z $%*+./:-]+", message):
        mode, unit, group_size, group_bits = consts.MODE_ALPHANUMERIC, "characters", 2, 11
    else:
        mode, unit, group_size, group_bits = consts.MODE_BYTE, "bytes", 1, 8
    header = 4 + consts.CHAR_COUNT_INDICATOR_LENGTH[mode][encoder.version_range(version)]
    return header + (0 if message.isascii() else ECI_BITS), unit, group_size, group_bits


def capacity(message: str, error_correction: str, version: int) -> tuple[int, str]:
    """How much of this kind of text fits, and in what unit."""
    header, unit, group_size, group_bits = _packing(message, version)
    return (data_bits(version, error_correction) - header) * group_size // group_bits, unit


def data_bits(version: int, error_correction: str) -> int:
    return 8 * sum(data for _, data in blocks(version, error_correction))


def message_bits(message: str, version: int) -> int:
    """Up to the end of the terminator's byte. Decoders read no further."""
    header, _, group_size, group_bits = _packing(message, version)
    bits = header + math.ceil(len(message.encode()) * group_bits / group_size) + TERMINATOR_BITS
    return bits + -bits % 8
