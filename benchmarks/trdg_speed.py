"""Time TRDG writing labelled words to disk: with skew, blur and backgrounds.

Run it with the Python of an environment that has TRDG, which needs Pillow 9 (see docs/datasets.md).
"""

import argparse
import io
import random
import sys
import time
from contextlib import redirect_stdout
from functools import partial
from multiprocessing import Pool
from pathlib import Path

BACKGROUNDS = {"noise": 0, "white": 1, "quasicrystal": 2, "picture": 3}


def draw(
    job: tuple[int, str, str], folder: Path, backgrounds: list[int], seed: int, height: int
) -> str | None:
    """The picture's line of labels.tsv, or None where TRDG gives up for lack of contrast."""
    import trdg
    from PIL import ImageOps
    from trdg.data_generator import FakeTextDataGenerator

    index, text, font = job
    random.seed(f"{seed}/{index}")
    picture = FakeTextDataGenerator.generate(
        index=index, text=text, font=font, out_dir=None, size=height, extension=None, name_format=0,
        skewing_angle=5, random_skew=True, blur=2, random_blur=True,
        background_type=random.choice(backgrounds), image_dir=str(Path(trdg.__file__).parent / "images"),
        distorsion_type=0, distorsion_orientation=0, is_handwritten=False, width=-1, alignment=1,
        text_color="#000000,#888888", orientation=0, space_width=1.0, character_spacing=0,
        margins=(5, 5, 5, 5), fit=False, output_mask=False, word_split=False,
    )  # fmt: skip
    if picture is None:
        return None
    if index % 2:  # TRDG's own grounds suit only dark ink, and signs have both
        picture = ImageOps.invert(picture)
    picture.save(folder / "images" / f"{index}.jpg")
    return f"images/{index}.jpg\t{text}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words_file", type=Path, required=True, help="one text a line, used in order")
    parser.add_argument("--output_dir", type=Path, required=True, help="a new folder")
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--height", type=int, default=64)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--backgrounds", nargs="+", choices=BACKGROUNDS, default=["noise", "white", "picture"],
        help="default: all but quasicrystal, which is several times slower",
    )  # fmt: skip
    flags = parser.parse_args()
    from trdg.utils import load_fonts

    try:
        words = [
            line for line in flags.words_file.read_text(encoding="utf-8-sig").split("\n") if line.strip()
        ]
        if not words:
            sys.exit(f"error: {flags.words_file} holds no words")
        (flags.output_dir / "images").mkdir(parents=True)
    except (OSError, UnicodeDecodeError) as error:
        sys.exit(f"error: {error}")
    fonts = random.Random(flags.seed).choices(sorted(load_fonts("en")), k=flags.count)
    jobs = [(index, words[index % len(words)], font) for index, font in enumerate(fonts)]
    backgrounds = [BACKGROUNDS[name] for name in flags.backgrounds]
    start = time.perf_counter()
    with redirect_stdout(io.StringIO()), Pool(flags.processes) as pool:  # TRDG prints as it works
        work = partial(
            draw, folder=flags.output_dir, backgrounds=backgrounds, seed=flags.seed, height=flags.height
        )
        lines = [line for line in pool.imap(work, jobs, chunksize=16) if line]
    (flags.output_dir / "labels.tsv").write_text("".join(lines), encoding="utf-8")
    seconds = time.perf_counter() - start
    print(f"TRDG: {len(lines):,} pictures in {seconds:.1f} s, {len(lines) / seconds:.0f} a second")


if __name__ == "__main__":
    main()
