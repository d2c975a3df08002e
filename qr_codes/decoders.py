"""Real QR decoders behind one call. Each is called once, on the picture's luma."""

from collections.abc import Callable
from functools import cache
from typing import Any

import cv2
import numpy as np
import zxingcpp

from plumbing.errors import NOTICES
from qr_codes.block_threshold import binarized

Decoder = Callable[[np.ndarray], str | None]  # grey bytes to text, or None


def read_all(rgb: np.ndarray) -> dict[str, str | None]:
    """What each installed decoder reads in RGB (or grey) bytes."""
    grey = to_grey(rgb)
    return {name: decode(grey) for name, decode in installed().items()}


def to_grey(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) if picture.ndim == 3 else np.ascontiguousarray(picture)


@cache
def installed() -> dict[str, Decoder]:
    """The decoders by name. They may be called from several threads."""
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # it warns at every ECI header it reads
    decoders: dict[str, Decoder] = {"zxing": _zxing, "zbar": _zbar, "opencv": _opencv, "wechat": _wechat}
    try:
        import pyzbar.pyzbar  # noqa: F401
    except ImportError, OSError:
        del decoders["zbar"]
        NOTICES.info("libzbar is not installed: checking codes with the other three decoders")
    return decoders


def _zxing(grey: np.ndarray, **options: Any) -> str | None:
    formats = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
    found = zxingcpp.read_barcode(
        grey, formats, try_invert=False, text_mode=zxingcpp.TextMode.Plain, **options
    )
    return found.text if found else None


def every_code(grey: np.ndarray) -> list[str]:
    formats = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
    found = zxingcpp.read_barcodes(grey, formats, try_invert=False, text_mode=zxingcpp.TextMode.Plain)
    return [one.text for one in found]


def zxing_by_local_mean(grey: np.ndarray) -> str | None:
    """zxing-cpp behind zbar's threshold: the mean over a power of two near an eighth of the frame, less 3."""
    window = int(np.clip(2 ** np.ceil(np.log2(len(grey) / 8)), 16, 256)) + 1
    two_tones = cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, window, 3)
    return _zxing(two_tones, binarizer=zxingcpp.Binarizer.BoolCast, try_downscale=False)


def zxing_by_blocks(grey: np.ndarray) -> str | None:
    """Read with zxing-cpp behind the threshold of ZXing's Java library and jsQR, and at this one size."""
    return _zxing(binarized(grey), binarizer=zxingcpp.Binarizer.BoolCast, try_downscale=False)


def _zbar(grey: np.ndarray) -> str | None:
    from pyzbar import pyzbar

    found = pyzbar.decode(grey, symbols=[pyzbar.ZBarSymbol.QRCODE])
    return found[0].data.decode(errors="replace") if found else None


def _opencv(grey: np.ndarray) -> str | None:
    try:
        return cv2.QRCodeDetector().detectAndDecode(grey)[0] or None
    except cv2.error, UnicodeDecodeError:  # it asserts on degenerate corners
        return None


def _wechat(grey: np.ndarray) -> str | None:
    try:
        texts, _ = cv2.wechat_qrcode.WeChatQRCode().detectAndDecode(grey)
    except cv2.error, UnicodeDecodeError:
        return None
    return texts[0] if texts else None
