"""How well codes show a picture and scan: `python -m benchmarks.pictures PICTURE... --judges DIR`.

It writes `codes/` and `sources/`, for `outside_matcher.py`, and sheets of every code.
"""

import argparse
import io
import string
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import segno
from PIL import Image

from benchmarks.codes import scanned, unseen_captures
from benchmarks.outside_decoders import all_decoders
from config import QUIET_ZONE
from inference.codes import CodeRequest, make_codes
from inference.codes.maker import UnscannableError
from models.model_files import read_card
from plumbing.pictures import read_picture, read_rgba
from plumbing.sheets import contact_sheet
from qr_codes.checking import FILE
from qr_codes.colors import WHITE
from qr_codes.decoders import to_grey
from qr_codes.encoding import Code, encode
from qr_codes.subject import framed_subject
from qr_codes.tones import rescaled

SEED = 30_000
SHEET_CODES, TILE_PX = 20, 392


def likeness(symbol: np.ndarray, picture: np.ndarray) -> float:
    """The SSIM of luma over the middle 70%, at 224 px, with scikit-image's window and constants."""
    first, second = (
        rescaled(to_grey(one)[(edge := round(0.15 * len(one))) : -edge, edge:-edge], 224).astype(float)
        for one in (symbol, picture)
    )

    def mean(plane: np.ndarray) -> np.ndarray:
        return cv2.blur(plane, (7, 7))[3:-3, 3:-3]

    product, squares = mean(first) * mean(second), mean(first) ** 2 + mean(second) ** 2
    covariance, variances = (
        49 / 48 * x for x in (mean(first * second) - product, mean(first**2 + second**2) - squares)
    )
    low, high = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    return float(
        np.mean((2 * product + low) * (2 * covariance + high) / ((squares + low) * (variances + high)))
    )


def by_qrcode_artistic(message: str, picture: np.ndarray) -> tuple[np.ndarray, Code]:
    """At level H, as its manual shows, on the same framed picture."""
    from qrcode_artistic import write_artistic

    source, target = io.BytesIO(), io.BytesIO()
    Image.fromarray(picture).save(source, "PNG")
    write_artistic(segno.make_qr(message, error="H"), source, target, kind="png", scale=15)
    return np.asarray(Image.open(target).convert("RGB")), encode(message, "H")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", nargs="+", type=Path)
    parser.add_argument("--judges", type=Path, metavar="DIR", help="see outside_decoders.py")
    parser.add_argument("--looks", action="store_true", help="paint the pictures, in each look by turns")
    parser.add_argument("--model", type=Path, help="default: the shipped one")
    parser.add_argument("--output_dir", type=Path, default=Path("output/benchmarks/pictures"))
    flags = parser.parse_args()
    judges, looks = all_decoders(flags.judges), read_card(flags.model, "qr").looks if flags.looks else (None,)
    for name in ("codes", "sources"):
        (flags.output_dir / name).mkdir(parents=True, exist_ok=True)
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    tiles = []
    for number, path in enumerate(flags.pictures):
        rng = np.random.default_rng([SEED, number])
        message = "https://a.io/" + "".join(rng.choice(list(string.ascii_letters), rng.integers(12, 33)))
        request = CodeRequest(
            [message], picture=path, look=looks[number % len(looks)], seed=SEED + number, model=flags.model
        )
        framed, captures = framed_subject(read_rgba(path), WHITE).pixels(656), unseen_captures(rng)
        start = time.process_time()
        try:
            [delivery] = make_codes(request)
        except UnscannableError as error:
            print(f"{path.name}: {error}")
            continue
        checked = delivery.checked
        scores["CPU seconds"]["ScanGAN"] += [time.process_time() - start] * (number > 0)
        scores["tries"]["ScanGAN"].append(checked.tries)
        entries = {"ScanGAN": (checked.picture, checked.code)}
        if flags.judges and not flags.looks:
            entries["qrcode-artistic"] = by_qrcode_artistic(message, framed)
        for source, (picture, code) in entries.items():
            edge = QUIET_ZONE * len(picture) // code.side
            scores["likeness"][source].append(likeness(picture[edge:-edge, edge:-edge], framed))
            for (capture, judge), read in scanned(picture, code, captures, judges).items():
                others = ("all but opencv", f"capture {capture}") if judge != "opencv" else ()
                for row in [f"the file, {judge}"] if capture == FILE else (judge, *others):
                    scores[f"reads: {row}"][source].append(read)
        Image.fromarray(checked.picture).save(
            flags.output_dir / "codes" / f"{path.stem}.png", compress_level=1
        )
        Image.fromarray(read_picture(path, 512)).save(
            flags.output_dir / "sources" / f"{path.stem}.png", compress_level=1
        )
        tiles.append(rescaled(checked.picture, TILE_PX))
    for start in range(0, len(tiles), SHEET_CODES):
        sheet = contact_sheet(tiles[start : start + SHEET_CODES], 5 * TILE_PX + 30)
        Image.fromarray(sheet).save(flags.output_dir / f"sheet_{start // SHEET_CODES}.jpg", quality=92)
    print(f"Delivered {len(tiles)} of {len(flags.pictures)} codes")
    for row, by_source in sorted(scores.items()):
        cells = (
            f"{source} {np.mean(values):.3f}" + f" (most {max(values):.2f})" * (max(values) > 1)
            for source, values in by_source.items()
            if values
        )
        print(f"{row}: {', '.join(cells)}")


if __name__ == "__main__":
    main()
