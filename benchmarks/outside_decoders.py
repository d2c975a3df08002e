"""quirc and BoofCV, which judge codes and take no part in the check. BoofCV needs Java 17.

pip install --no-deps --target ../judges deqr pyboof qrcode-artistic
"""

import base64
import struct
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np

from qr_codes import decoders
from qr_codes.decoders import Decoder


def all_decoders(judges: Path | None) -> dict[str, Decoder]:
    """Those of the check, and the two in the folder `judges`."""
    if judges is None:
        return decoders.installed()
    sys.path.append(str(judges))
    return decoders.installed() | {"quirc": _quirc, "boofcv": _BoofCv(next(judges.glob("pyboof/*.jar")))}


def _quirc(grey: np.ndarray) -> str | None:
    import deqr

    found = deqr.QuircDecoder().decode(grey.copy())  # it thresholds in place
    data = found[0].data_entries[0].data if found else None
    return data.decode(errors="replace") if isinstance(data, bytes) else data and str(data)


class _BoofCv:
    def __init__(self, jar: Path) -> None:
        source = Path(__file__).with_name("BoofCvJudge.java")
        command = ["java", "-XX:+UseSerialGC", "-cp", str(jar), str(source)]
        self._java = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._turn = threading.Lock()

    def __call__(self, grey: np.ndarray) -> str | None:
        assert self._java.stdin and self._java.stdout
        with self._turn:
            self._java.stdin.write(struct.pack(">2i", *grey.shape[::-1]) + grey.tobytes())
            self._java.stdin.flush()
            answer = self._java.stdout.readline()
        if not answer:
            raise RuntimeError("BoofCV has stopped")
        return base64.b64decode(answer).decode() or None
