"""Drawing words with TextBoxGAN's generator. Importing this loads TensorFlow."""

from collections.abc import Sequence

import numpy as np

from config import WordsConfig
from dataset_utils.batches.fixed_pitch import CHARACTER_WIDTH, to_characters
from models.chunks import in_chunks
from models.compiled import compiled
from models.layers import to_bytes
from models.pen import Pen
from plumbing.errors import InputError

CHUNK = 4  # faster than 1 or 2, and little is wasted on filling it


class RgbPen:
    """A pen that draws finished pictures, from arrays to arrays."""

    def __init__(self, pen: Pen, config: WordsConfig, precision: str) -> None:
        self.config, self._pen = config, pen
        self._style = compiled(pen.latent_encoder.truncated, learning=pen)
        self._draw = compiled(lambda *inputs: to_bytes(pen(*inputs, precision=precision)[0]), learning=pen)

    def sample_style(self, seed: int, truncation_psi: float = 1.0) -> np.ndarray:
        """A w. `truncation_psi` under 1 draws it towards the mean."""
        z = np.random.default_rng(seed).standard_normal((1, self.config.pen.latent.z_dim), np.float32)
        return self._style(z, np.array(truncation_psi, np.float32))[0]

    def draw(
        self, texts: Sequence[str], styles: Sequence[np.ndarray] | np.ndarray, seeds: Sequence[int]
    ) -> list[np.ndarray]:
        """RGB bytes, 32 px wide a character. A picture depends on its own text, style and seed only."""
        if not len(texts):
            return []
        characters, w_dim = to_characters(texts, self.config), self.config.pen.latent.w_dim
        for style in styles:
            if len(style) != w_dim:
                raise InputError(f"the style holds {len(style)} numbers, and this model's have {w_dim}")
        shape = self._pen.noise_shape(characters.shape[1])
        noise = np.stack(
            [np.random.default_rng([seed, 1]).standard_normal(shape, np.float32) for seed in seeds]
        )
        boxes = in_chunks(self._draw, CHUNK, characters, np.asarray(styles, np.float32), noise)
        return [box[:, : CHARACTER_WIDTH * len(text)].copy() for box, text in zip(boxes, texts, strict=True)]

    def draw_unchecked(
        self, texts: Sequence[str], seeds: Sequence[int], truncation_psi: float = 1.0
    ) -> list[np.ndarray]:
        """Each word in the style of its own seed."""
        return self.draw(texts, [self.sample_style(seed, truncation_psi) for seed in seeds], seeds)
