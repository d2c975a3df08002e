"""quirc, BoofCV, ZXing's Java library and jsQR, which judge codes and take no part in the check.

They need Java 17 and Node.js 26, and this in the folder that `--judges` names:

    pip install --no-deps --target ../judges deqr pyboof qrcode-artistic
    npm install --prefix ../judges jsqr
    cp /usr/share/java/core.jar ../judges/zxing-core.jar  # from Debian's libzxing-core-java
"""

import base64
import struct
import subprocess
import sys
import threading
from pathlib import Path

import cv2
import numpy as np

from qr_codes import decoders
from qr_codes.decoders import Decoder

OUTSIDE = ("quirc", "boofcv", "zxing-java", "jsqr")
SOURCES = Path(__file__).with_name("judges")


def all_decoders(judges: Path | None) -> dict[str, Decoder]:
    """Return the check's decoders and those in the folder `judges`. Each takes grey or RGB bytes."""
    found: dict[str, Decoder] = {
        name: lambda picture, decode=decode: decode(decoders.to_grey(picture))  # type: ignore[misc]
        for name, decode in decoders.installed().items()
    }
    if judges is None:
        return found
    sys.path.append(str(judges))
    java = ("java", "-XX:+UseSerialGC", "-cp")
    return found | {
        "quirc": _quirc,
        "boofcv": _Program(*java, next(judges.glob("pyboof/*.jar")), SOURCES / "BoofCvJudge.java", grey=True),
        "zxing-java": _Program(*java, judges / "zxing-core.jar", SOURCES / "ZxingJudge.java"),
        "jsqr": _Program("node", SOURCES / "jsqr-judge.js", judges.resolve() / "node_modules/jsqr"),
    }


def _quirc(picture: np.ndarray) -> str | None:
    import deqr

    found = deqr.QuircDecoder().decode(decoders.to_grey(picture).copy())  # it thresholds in place
    data = found[0].data_entries[0].data if found else None
    return data.decode(errors="replace") if isinstance(data, bytes) else data and str(data)


class _Program:
    """A decoder in another process. Those that take colour get it, since each has its own idea of grey."""

    def __init__(self, *command: str | Path, grey: bool = False) -> None:
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._turn, self._grey = threading.Lock(), grey

    def __call__(self, picture: np.ndarray) -> str | None:
        assert self._process.stdin and self._process.stdout
        if self._grey:
            picture = decoders.to_grey(picture)
        elif picture.ndim == 2:
            picture = cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB)
        with self._turn:
            self._process.stdin.write(struct.pack(">2i", *picture.shape[1::-1]) + picture.tobytes())
            self._process.stdin.flush()
            answer = self._process.stdout.readline()
        if not answer:
            raise RuntimeError(f"the judge {self._process.args!r} has stopped")
        return base64.b64decode(answer).decode() or None
