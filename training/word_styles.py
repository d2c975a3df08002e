"""Fitting what seeds choose from: the typefaces that the pen has learned, and photographs' appearances."""

import numpy as np
from keras import ops

from aster_ocr.aster import Aster
from config import OcrConfig
from dataset_utils.atlas import Atlas
from dataset_utils.crops import frame
from dataset_utils.word_batches import PainterBatches
from models.generators import WordModel
from training.task import to_signed

CHUNK = 256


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
    squares, metrics = [], []
    for code in ops.convert_to_numpy(model.typefaces)[faces]:
        logits, boxes = model.pen.glyphs(characters, np.tile(code, (len(alphabet), 1)), precision)
        squares.append(ops.convert_to_numpy(ops.cast(255 * ops.sigmoid(logits) + 0.5, "uint8")))
        metrics.append(ops.convert_to_numpy(boxes))
    return Atlas(
        alphabet, tuple(names[face] for face in faces), np.stack(squares), np.stack(metrics), coverage[faces]
    )


def fit_word_styles(
    model: WordModel,
    atlas: Atlas,
    batches: PainterBatches,
    reader: tuple[Aster, OcrConfig] | None,
    precision: str,
    new_pen: bool,
) -> dict[str, np.ndarray]:
    count = model.appearances.shape[0]
    chosen = np.resize(np.random.default_rng(0).permutation(len(batches.pictures)), count)
    appearances = [
        model.appearance(
            to_signed(np.stack([frame(batches.pictures[index]) for index in part])),
            batches.colours[part],
            precision,
        )
        for part in np.array_split(chosen, -(-count // CHUNK))
    ]
    return {
        "appearances": ops.convert_to_numpy(ops.concatenate(appearances)),
        "coverage": atlas.coverage.astype(np.float32),
    }
