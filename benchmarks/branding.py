"""Whether brand colours appear as themselves, and how well the enlarger invents detail.

python -m benchmarks.branding --pictures HELD_OUT...
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from config import QUIET_ZONE
from inference.codes import CodeRequest, make_codes
from models.framework import load_framework
from models.model_files import read_card
from plumbing.colours import parse_colours
from plumbing.pictures import read_picture
from plumbing.sheets import contact_sheet
from qr_codes.tones import rescaled

PALETTES = (
    "f7cad0 cde7d8 e6dcf5 white",
    "e30613 f6b93b",
    "0a3d62 f6e7c1",
    "264653 2a9d8f e9c46a e76f51",
    "ff6f61",
    "4285f4 ea4335 fbbc05 34a853",
    "00704a d4e9e2 white",
    "6a1b9a ffd54f",
    "b5ead7 ffdac1 c7ceea",
    "black 808080 00bcd4",
)
NEAR = 8  # in CIELAB
SIDE = 256


def _lab(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(rgb.astype(np.float32), cv2.COLOR_RGB2Lab)


def palettes(output_dir: Path) -> None:
    """Each palette in two looks."""
    looks, tiles = read_card(None, "qr").looks, []
    for number, names in enumerate(PALETTES * 2):
        look = looks[(number + 1) % len(looks)]
        [delivery] = make_codes(
            CodeRequest(["https://example.org/menu"], seed=number, look=look, colors=[names])
        )
        picture = delivery.checked.picture
        edge = QUIET_ZONE * len(picture) // delivery.checked.code.side
        symbol = _lab(picture[edge:-edge, edge:-edge] / 255)
        shares = [
            (np.linalg.norm(symbol - colour, axis=-1) <= NEAR).mean()
            for colour in _lab(parse_colours([names])[None])[0]
        ]
        print(f"{names}, {look}, try {delivery.checked.tries}:", *(f"{share:.1%}" for share in shares))
        tiles.append(rescaled(picture, 392))
    Image.fromarray(contact_sheet(tiles, 2000)).save(output_dir / "palettes.jpg", quality=92)


def enlargement(paths: list[Path], model: Path | None) -> None:
    """LPIPS from the middle of each picture to its enlarged quarter-size copy."""
    load_framework()
    from inference.enlarger import Enlarger
    from losses.perceptual import Lpips
    from models.compiled import compiled

    enlarger, lpips, scores = Enlarger(model), compiled(Lpips()), []
    for path in paths:
        picture = read_picture(path)
        top, left = ((side - SIDE) // 2 for side in picture.shape[:2])
        real = picture[top : top + SIDE, left : left + SIDE]
        small = rescaled(real, SIDE // 4)
        lanczos = np.asarray(Image.fromarray(small).resize((SIDE, SIDE), Image.Resampling.LANCZOS))
        signed = [
            one[None].astype(np.float32) / 127.5 - 1 for one in (real, enlarger.enlarge(small), lanczos)
        ]
        scores.append([float(lpips(one, signed[0])) for one in signed[1:]])
    ours, theirs = np.array(scores).T
    print(f"LPIPS: enlarger {ours.mean():.3f}, Lanczos {theirs.mean():.3f}")
    print(f"The enlarger is nearer on {(ours < theirs).sum()} of {len(paths)} pictures")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", nargs="+", type=Path, help="measure the enlarger on these instead")
    parser.add_argument("--model", type=Path, help="an enlarger (default: the shipped one)")
    parser.add_argument("--output_dir", type=Path, default=Path("output/benchmarks"))
    flags = parser.parse_args()
    if flags.pictures:
        enlargement(flags.pictures, flags.model)
    else:
        flags.output_dir.mkdir(parents=True, exist_ok=True)
        palettes(flags.output_dir)


if __name__ == "__main__":
    main()
