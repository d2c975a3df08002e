"""A word drawn differentiably from parameters that the projector moves."""

from typing import Any, ClassVar

import numpy as np
from keras import ops

from aster_ocr.rectifier import pixel_centres, sample
from config import WORD_HEIGHT
from inference.words.generator import open_generator
from inference.words.styles import COLOURS, with_contrast
from inference.words.typesetting import PenSetter
from lettering.crops import stretched
from lettering.glyphs import BORDER, SIDE
from models.layers import Tensor, unit_rms
from models.loader import load
from models.model_files import StoredModel
from models.pen import ink_share
from models.precision import best_precision
from projector.alignment import align, sag

Arrays = dict[str, Any]
GLYPH_STEP = 8  # words are padded to a multiple of this, so that one graph serves many


class CompactDrawing:
    """Typeface and appearance, and the geometry of this one photograph, which the style does not keep."""

    steps, ocr_weight = 60, 0.004
    rates: ClassVar = {
        "typeface": 0.02,
        "colours": 0.015,
        "texture": 0.05,
        "view": 0.002,
        "bend": 0.003,
        "shifts": 0.012,
    }

    def __init__(self, stored: StoredModel) -> None:
        self.generator = open_generator(stored.folder)
        self.networks, self.model, self.precision = self.generator.networks, load(stored), best_precision()
        self.style_encoder = self.model.style_encoder

    def start(self, picture: np.ndarray, text: str) -> tuple[Arrays, Arrays]:
        """The first parameters, from the style encoder, and what stays fixed, with the `target` picture."""
        setter, tables = PenSetter(self.generator), self.generator.tables
        logits, appearance = (rows[0] for rows in self.networks.encode([picture]))

        def inks(faces: Any, tracking: float) -> Any:
            styles = [tables.of_face(face, appearance) for face in faces]
            return setter.inks([text] * len(faces), styles, [tracking] * len(faces), faces)

        (cover,) = self.networks.ink_finder.covers([picture])
        fit = align(cover, inks, np.where(tables.dependable, logits, -np.inf))
        style = tables.of_face(fit.face, appearance)
        keys = tables.glyph_keys(text, style)
        metrics = np.array([own for _, own in self.networks.glyphs(keys)])
        (line,) = inks([fit.face], fit.tracking)
        boxes = line.boxes[:, [0, 2]] / line.pixels.shape[::-1]  # in the ink's unit square
        count = len(text) + -len(text) % GLYPH_STEP
        width = 128 * int(np.clip(round(picture.shape[1] / len(picture) / 2), 1, 8))
        start = {
            "typeface": np.asarray(unit_rms(style.typeface)),
            "colours": appearance[:COLOURS],
            "texture": appearance[COLOURS:],
            "view": np.zeros((3, 3)),
            "bend": np.array([fit.bend]),
            "shifts": np.zeros((count, 2)),
        }
        fixed = {
            "target": stretched(picture, WORD_HEIGHT, width),
            "characters": np.resize([place for place, _ in keys], count).astype(np.int32),
            "shown": np.pad([float(character != " ") for character in text], (0, count - len(text))),
            "boxes": np.resize(boxes, (count, 2, 2)),
            "metrics": np.resize(metrics, (count, metrics.shape[1])),
            "view": fit.view / fit.view[2, 2],
            "noise": np.random.default_rng(0).normal(size=self.model.painter.noise_shape(WORD_HEIGHT, width)),
            "first_typeface": start["typeface"],
            "first_colours": start["colours"],
            "first_texture": start["texture"],
        }
        return start, fixed

    def draw(self, values: Arrays, fixed: Arrays) -> tuple[Tensor, Tensor]:
        """The picture [1, height, width, 3], and a penalty for straying from the known styles."""
        model, precision = self.model, self.precision
        height, width = fixed["target"].shape[:2]
        count = fixed["characters"].shape[0]
        typefaces = ops.tile(values["typeface"][None], (count, 1))
        logits, metrics = model.pen.glyphs(fixed["characters"], typefaces, precision)
        centres = np.pad(pixel_centres(height, width), ((0, 0), (0, 1)), constant_values=1).astype(np.float32)
        straight = centres - values["bend"] * np.outer(sag(centres[:, 0]), np.array([0, 1, 0], np.float32))
        seen = ops.matmul(straight, ops.transpose(fixed["view"] + values["view"]))
        places = seen[None, :, :2] / ops.maximum(seen[None, :, 2:], 0.1)
        size = (fixed["boxes"][:, 1] - fixed["boxes"][:, 0]) * ops.exp(
            metrics[:, 2:4] - fixed["metrics"][:, 2:4]
        )
        reach = ops.concatenate([ops.ones((1,)) / ops.sum(fixed["shown"]), ops.full((1,), 0.3)])
        middle = ops.mean(fixed["boxes"], 1) + values["shifts"] * reach
        within = 0.5 + (places - middle[:, None]) / size[:, None] * (1 - 2 * BORDER / SIDE)
        cover = sample(ink_share(logits)[..., None], within)[..., 0] * fixed["shown"][:, None]
        mask = ops.reshape(ops.max(cover, 0), (1, height, width, 1))
        appearance = ops.concatenate([values["colours"], values["texture"]])[None]
        straying = sum(
            weight * ops.mean(ops.square(values[name] - fixed[f"first_{name}"]))
            for name, weight in (("typeface", 0.3), ("texture", 0.06))
        )
        # Where the letters fit badly, washing them out or swapping the colours would lower the loss.
        contrast, first = (
            colours[:3] - colours[3:] for colours in (values["colours"], fixed["first_colours"])
        )
        kept = ops.sum(contrast * first) / (ops.sum(first * first) + 1e-6)
        straying += 3 * ops.square(ops.relu(0.9 - kept))
        return model(mask, appearance, fixed["noise"][None], precision=precision), straying

    def jitter(self, values: Arrays, progress: float, rng: np.random.Generator) -> Arrays:
        return values

    def style(self, values: Arrays) -> np.ndarray:
        appearance = with_contrast(np.concatenate([values["colours"].clip(-1, 1), values["texture"]]))
        return np.concatenate([values["typeface"], appearance]).astype(np.float32)


class PaperDrawing:
    """As published: one w, from the mean w, with noise on it that fades."""

    steps, ocr_weight = 1000, 0.025
    rates: ClassVar = {"w": 0.1}

    def __init__(self, stored: StoredModel) -> None:
        self.style_encoder = load(open_generator().stored).style_encoder  # a 'paper' model has none
        self.pen = pen = load(stored).pen
        self.alphabet, self.precision = stored.config.alphabet, best_precision()
        z = np.random.default_rng(0).standard_normal((2000, pen.latent_encoder.z_dim), np.float32)
        samples = np.asarray(pen.latent_encoder(z))
        self.mean, self.deviation = samples.mean(0), float(np.sqrt(samples.var(0).sum()))
        self.character_px = pen.word_encoder.block[1] * pen.synthesis.magnification

    def start(self, picture: np.ndarray, text: str) -> tuple[Arrays, Arrays]:
        places = [self.alphabet.index(character) for character in text]
        length = self.pen.max_characters
        return {"w": self.mean}, {
            "target": stretched(picture, WORD_HEIGHT, self.character_px * len(text)),
            "characters": np.pad(places, (0, length - len(text)), constant_values=-1).astype(np.int32),
            "noise": np.random.default_rng(0).normal(size=self.pen.noise_shape(length)),
        }

    def draw(self, values: Arrays, fixed: Arrays) -> tuple[Tensor, Tensor]:
        inputs = (fixed["characters"][None], values["w"][None], fixed["noise"][None])
        return self.pen(*inputs, precision=self.precision)[0][:, :, : fixed["target"].shape[1]], 0.0

    def jitter(self, values: Arrays, progress: float, rng: np.random.Generator) -> Arrays:
        strength = 0.05 * self.deviation * max(1 - progress / 0.75, 0) ** 2
        return {"w": values["w"] + strength * rng.standard_normal(len(self.mean), np.float32)}

    def style(self, values: Arrays) -> np.ndarray:
        return values["w"]


DRAWINGS: dict[str, type[CompactDrawing | PaperDrawing]] = {
    "words": CompactDrawing,
    "paper words": PaperDrawing,
}
