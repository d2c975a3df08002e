"""Which style a word gets: a seed's, a saved one, or a photograph's."""

from functools import cached_property
from pathlib import Path

import numpy as np

from config import InputError
from dataset_utils.files.latents import read_latents
from dataset_utils.files.pictures import find_pictures, read_picture
from dataset_utils.lettering.crops import to_word_height
from inference.words.kit import WordKit
from inference.words.styles import WordStyle, with_contrast

MAX_STYLE_PICTURES = 5000


class StyleChoice:
    def __init__(
        self,
        kit: WordKit,
        style: Path | np.ndarray | None,
        style_image: Path | None,
        truncation_psi: float,
        recolours: bool,
    ) -> None:
        if style is not None and style_image:
            raise InputError("give --style or --style_image, not both")
        self._kit, self.tables, self._psi, self._recolours = kit, kit.tables, truncation_psi, recolours
        self._style = None
        if style is not None:
            self._style = self.tables.of_vector(read_latents(style, "words", self.tables.style_size))
        paths = find_pictures(style_image) if style_image else []
        paths = paths[:: len(paths) // MAX_STYLE_PICTURES + 1]
        self._photographs = [to_word_height(read_picture(path)) for path in paths]

    @cached_property
    def _photographed(self) -> tuple[np.ndarray, np.ndarray]:
        return self._kit.networks.encode(self._photographs)

    def of_picture(self, picture: np.ndarray) -> WordStyle:
        """The instant guess at a photographed word's style."""
        logits, appearances = self._kit.networks.encode([picture])
        return self._likeliest(logits[0], appearances[0])

    def _likeliest(self, logits: np.ndarray, appearance: np.ndarray) -> WordStyle:
        face = int(np.argmax(np.where(self.tables.dependable, logits, -np.inf)))
        return self.tables.of_face(face, with_contrast(appearance))

    def of_seed(self, seed: int) -> WordStyle:
        """The style of one inference. Consecutive seeds take a folder's photographs in turn."""
        if self._photographs:
            logits, appearances = self._photographed
            return self._likeliest(logits[seed % len(logits)], appearances[seed % len(logits)])
        return self._style or self.tables.clear(np.random.default_rng(seed), self._psi)

    def for_scene(self, text: str, rng: np.random.Generator) -> WordStyle:
        if self._photographs:
            logits, appearances = self._photographed
            chosen = rng.integers(len(logits))
            # Softened: a typeface guessed from a few letters is uncertain, and variety teaches more.
            face = self.tables.face_for(text, rng, logits[chosen] / 2)
            return self.tables.of_face(face, with_contrast(appearances[chosen]))
        return self._style or self.tables.scene(text, rng, self._psi, self._recolours)
