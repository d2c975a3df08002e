"""Fitting what seeds choose from: the typefaces that the pen has learned, and photographs' appearances."""

import numpy as np
from keras import ops

from aster_ocr.reader import AsterReader
from dataset_utils.batches.words import PainterBatches, random_line
from lettering.atlas import Atlas
from lettering.crops import FRAME_WIDTH, frame, stretched
from losses.scan import correlation
from models.chunks import in_chunks
from models.compiled import compiled
from models.generators import WordModel, ink_cover
from models.layers import Tensor, to_bytes, to_signed

CHUNK = 64
PROBES = 8  # words read for each appearance
LEAST_OVERLAP = 0.55  # of the pen's glyph with the font's; below it, another typeface lends the glyph


def drawn_atlas(
    model: WordModel,
    alphabet: str,
    names: tuple[str, ...],
    precision: str,
    faces: np.ndarray | None = None,
    coverage: np.ndarray | None = None,
) -> Atlas:
    """The pen's own glyphs for `faces`, or for all that it knows."""
    faces = np.arange(len(names)) if faces is None else faces
    coverage = ops.convert_to_numpy(model.coverage) > 0 if coverage is None else coverage
    characters = np.arange(len(alphabet), dtype=np.int32)
    draw = compiled(
        lambda code: model.pen.ink(characters, ops.tile(code[None], (len(alphabet), 1)), precision)
    )
    squares, metrics = map(
        np.stack, zip(*map(draw, ops.convert_to_numpy(model.typefaces)[faces]), strict=True)
    )
    return Atlas(alphabet, tuple(names[face] for face in faces), squares, metrics, coverage[faces])


def learned_glyphs(drawn: Atlas, fonts: Atlas) -> np.ndarray:
    """[faces, characters]: where the pen's glyph matches the font's. Each character keeps its best face."""
    overlaps = np.array(
        [
            (np.minimum(own, true).sum((1, 2)) + 1) / (np.maximum(own, true).sum((1, 2)) + 1)
            for own, true in zip(drawn.squares, fonts.squares, strict=True)
        ]
    )
    overlaps[:, fonts.alphabet.index(" ")] = 1
    overlaps *= fonts.coverage
    return fonts.coverage & (overlaps >= np.minimum(LEAST_OVERLAP, overlaps.max(0)))


def encoded_appearances(model: WordModel, batches: PainterBatches, precision: str) -> np.ndarray:
    chosen = np.random.default_rng(0).permutation(len(batches.pictures))[: model.appearances.shape[0]]
    frames = np.stack([frame(batches.pictures[index]) for index in chosen])
    encode = compiled(lambda pictures, colours: model.appearance(to_signed(pictures), colours, precision))
    return in_chunks(encode, CHUNK, frames, batches.colours[chosen])


def legibilities(
    model: WordModel, atlas: Atlas, appearances: np.ndarray, reader: AsterReader, precision: str
) -> tuple[np.ndarray, np.ndarray]:
    """For each typeface and each appearance, from 0 to 1, over words that pair them at random.

    A word's score is the reader's probability for its text, times how closely it follows its mask.
    """
    rng = np.random.default_rng(0)

    def paint(masks: Tensor, styles: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        masks = ops.cast(masks[..., None], "float32") / 255
        pictures = model(masks, styles, noise, precision=precision)
        return to_bytes(pictures), correlation(ink_cover(pictures, styles[:, :6])[..., 0], masks[..., 0])

    painter = compiled(paint)
    looks = np.resize(np.arange(len(appearances)), (-(-PROBES * len(appearances) // CHUNK), CHUNK))
    faces, scores = [], []
    for part in looks:
        lines = [
            random_line(atlas, rng, lambda text: 3 < len(text) < 8 and reader.can_read(text), 0) for _ in part
        ]
        masks = np.stack([stretched(placed.word, len(placed.word), FRAME_WIDTH) for _, _, placed in lines])
        noise = rng.standard_normal((CHUNK, *model.painter.noise_shape(*masks.shape[1:])), np.float32)
        pictures, fidelity = painter(masks, appearances[part], noise)
        scores += list(fidelity.clip(0) * np.exp(-reader.losses(pictures, [text for text, _, _ in lines])))
        faces += [face for _, face, _ in lines]

    def means(groups: np.ndarray, count: int) -> np.ndarray:
        return (np.bincount(groups, scores, count) / np.bincount(groups, None, count).clip(1)).astype(
            np.float32
        )

    return means(np.array(faces), len(atlas.names)), means(looks.ravel(), len(appearances))
