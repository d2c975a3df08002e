"""`--infer_type chosen_words`: each inference draws all the words in one style."""

import secrets
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from config import InputError, WordsConfig
from dataset_utils.labels import read_words
from dataset_utils.latents import latents_text, read_latents
from dataset_utils.pictures import encoded
from dataset_utils.sheets import contact_sheet
from inference.console import load_framework
from inference.output_folder import OutputFolder
from inference.word_artist import WordArtist, require_drawable
from models.model_files import read_card

MAX_PICTURES = 1_000_000
PICTURES_AT_ONCE = 256
SHEET_PICTURES = 120

# From texts and their inferences' seeds to pictures and style vectors.
Draw = Callable[[Sequence[str], Sequence[int]], tuple[list[np.ndarray], list[np.ndarray]]]


@dataclass(frozen=True)
class WordsRequest:
    """The fields are named after the flags."""

    words_to_generate: Sequence[str] = ()
    words_file: Path | None = None
    sentence: bool = False
    output_dir: Path = Path("output/words")
    num_inferences: int = 20  # inference i takes seed + i
    seed: int | None = None
    truncation_psi: float = 1.0
    model: Path | None = None
    style: Path | None = None
    style_image: Path | None = None
    fonts: Path | None = None


def _texts(request: WordsRequest) -> list[str]:
    texts = [unicodedata.normalize("NFC", text) for text in request.words_to_generate]
    texts += read_words(request.words_file) if request.words_file else []
    if not texts:
        raise InputError("say what to draw, with --words_to_generate or --words_file")
    return [" ".join(texts)] if request.sentence else texts


def _compact(request: WordsRequest, texts: Sequence[str]) -> Draw:
    artist = WordArtist(
        request.model, request.fonts, request.style, request.style_image, request.truncation_psi
    )
    for text in texts:
        artist.require_drawable(text)

    def draw(texts: Sequence[str], seeds: Sequence[int]) -> tuple[list[np.ndarray], list[np.ndarray]]:
        styles = [artist.shared_style(seed) for seed in seeds]
        return [word.picture for word in artist.draw_words(texts, seeds, styles)], [
            one.vector for one in styles
        ]

    return draw


def _as_published(request: WordsRequest, texts: Sequence[str], config: WordsConfig) -> Draw:
    if request.fonts or request.style_image or request.model is None:
        raise InputError("a 'paper' model takes neither --fonts nor --style_image")
    for text in texts:
        require_drawable(text, config.alphabet, config.pen.max_characters)
    style = read_latents(request.style, "words", config.pen.latent.w_dim) if request.style else None
    load_framework()
    from inference.paper_words import PaperPen

    pen = PaperPen(request.model)

    def draw(texts: Sequence[str], seeds: Sequence[int]) -> tuple[list[np.ndarray], list[np.ndarray]]:
        styles = [
            pen.sample_style(seed, request.truncation_psi) if style is None else style for seed in seeds
        ]
        return pen.draw(texts, styles, seeds), styles

    return draw


def write_words(request: WordsRequest) -> list[Path]:
    """Write the pictures, their labels and styles, and a contact sheet. Returns the pictures' paths."""
    texts = _texts(request)
    if len(texts) * request.num_inferences > MAX_PICTURES:
        raise InputError(f"chosen_words draws at most {MAX_PICTURES:,} pictures: use --infer_type dataset")
    config = read_card(request.model, "words").model
    assert isinstance(config, WordsConfig)
    draw = _compact(request, texts) if config.painter else _as_published(request, texts, config)
    seed = secrets.randbelow(10**9) if request.seed is None else request.seed
    jobs = [(inference, text) for inference in range(request.num_inferences) for text in texts]
    paths: list[Path] = []
    tiles: list[np.ndarray] = []
    with OutputFolder(request.output_dir) as folder:
        print(f"Seed {seed}")
        for start in tqdm(
            range(0, len(jobs), PICTURES_AT_ONCE), unit="batch", disable=None, leave=False, delay=5
        ):
            part = jobs[start : start + PICTURES_AT_ONCE]
            pictures, styles = draw([text for _, text in part], [seed + inference for inference, _ in part])
            for (inference, text), picture, style in zip(part, pictures, styles, strict=True):
                if len(paths) % len(texts) == 0:
                    folder.write(
                        folder.claim(f"{inference}_latents", ".txt"), latents_text(style, "words").encode()
                    )
                name = folder.claim(f"{inference}_{'sentence' if request.sentence else text}_image", ".png")
                folder.write(name, encoded(picture, "PNG", compress_level=1))
                folder.append_line("labels.tsv", f"{name}\t{text}")
                paths.append(folder.path / name)
            tiles += pictures[: SHEET_PICTURES - len(tiles)]
        folder.write(folder.claim("contact_sheet", ".jpg"), encoded(contact_sheet(tiles), "JPEG", quality=92))
    print(f"Wrote {len(paths)} word picture{'s' * (len(paths) > 1)} to {folder.path}")
    return paths
