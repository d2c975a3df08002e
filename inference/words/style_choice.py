"""Which style a word gets: a seed's, a saved one, or a photograph's; and in whose colours."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from inference.words.generator import WordGenerator
from inference.words.request import WordOptions
from inference.words.styles import LEAST_CONTRAST, WordStyle, in_colours, with_brightness, with_contrast
from lettering.crops import to_word_height
from lettering.printing import paper_colours
from lettering.scene import Scene
from plumbing.colours import hex_name, parse_colours
from plumbing.errors import NOTICES, OPTION, InputError
from plumbing.latents import read_latents
from plumbing.pictures import find_pictures, on_contrasting_ground, read_rgba

MAX_STYLE_PICTURES = 5000
LEAST_RANGE = 12  # of a style picture's bytes; with less it is blank
NARROW = frozenset("Iijl")  # alone in a cell, these split a word unless their typeface is made for it
CLEAR_BELOW = 0.8  # scenes with less blur than this take only sharp photographs' textures


def _style_pictures(path: Path) -> list[np.ndarray]:
    paths = find_pictures(path)
    pictures = [
        to_word_height(on_contrasting_ground(read_rgba(one)))
        for one in paths[:: len(paths) // MAX_STYLE_PICTURES + 1]
    ]
    kept = [one for one in pictures if np.ptp(cv2.blur(one, (3, 3)), (0, 1)).max() >= LEAST_RANGE]
    if not kept:
        raise InputError(f"{OPTION.style_image} {path} is blank: give a crop of a word")
    if len(kept) < len(pictures):
        NOTICES.info(f"Left out {len(pictures) - len(kept):,} of the style pictures, which are blank")
    return kept


def _colour_pairs(names: Sequence[str]) -> np.ndarray:
    """[pairs, (ink, ground), RGB] in [-1, 1]."""
    colours = parse_colours(names)
    if len(colours) % 2:
        raise InputError(
            f"{OPTION.colors} for words come in pairs, the ink and then its ground: such as navy gold"
        )
    for ink, ground in colours.reshape(-1, 2, 3):
        if 2 * np.linalg.norm(ink - ground) < LEAST_CONTRAST:
            raise InputError(
                f"{OPTION.colors} {hex_name(ink)} on {hex_name(ground)} are too alike to be read"
            )
    return 2 * colours.reshape(-1, 2, 3) - 1


class StyleChoice:
    def __init__(self, generator: WordGenerator, options: WordOptions) -> None:
        if options.style is not None and options.style_image:
            raise InputError(f"give {OPTION.style} or {OPTION.style_image}, not both")
        self._generator, self._psi, self._style = generator, options.truncation_psi, None
        if options.style is not None:
            self._style = generator.tables.of_vector(
                read_latents(options.style, "words", generator.tables.style_size)
            )
        self._photographs = _style_pictures(options.style_image) if options.style_image else []
        self.colour_pairs = _colour_pairs(options.colors)

    @cached_property
    def _photographed(self) -> tuple[np.ndarray, np.ndarray]:
        return self._generator.networks.encode(self._photographs)

    def of_picture(self, picture: np.ndarray) -> WordStyle:
        """The instant guess at a photographed word's style."""
        logits, appearances = self._generator.networks.encode([picture])
        return self._likeliest(logits[0], appearances[0])

    def _likeliest(self, logits: np.ndarray, appearance: np.ndarray) -> WordStyle:
        face = int(np.argmax(np.where(self._generator.tables.dependable, logits, -np.inf)))
        return self._generator.tables.of_face(face, with_contrast(with_brightness(appearance)))

    def _in_chosen_colours(self, style: WordStyle, number: int) -> WordStyle:
        if not len(pairs := self.colour_pairs):
            return style
        return replace(style, appearance=in_colours(style.appearance, pairs[number % len(pairs)]))

    def of_seed(self, seed: int) -> WordStyle:
        """The style of one inference. Consecutive seeds take a folder's photographs, and colours, in turn."""
        if self._photographs:
            logits, appearances = self._photographed
            style = self._likeliest(logits[seed % len(logits)], appearances[seed % len(logits)])
        else:
            style = self._style or self._generator.tables.clear(np.random.default_rng(seed), self._psi)
        return self._in_chosen_colours(style, seed)

    def for_scene(
        self, text: str, rng: np.random.Generator, scene: Scene, pitched: bool = False
    ) -> WordStyle:
        style = self._style or self._any(text, rng, scene, pitched and not NARROW.isdisjoint(text))
        return self._in_chosen_colours(style, int(rng.integers(2**31)))

    def _any(self, text: str, rng: np.random.Generator, scene: Scene, monospaced: bool) -> WordStyle:
        tables = self._generator.tables
        if self._photographs:
            chosen = rng.integers(len(self._photographs))
            logits, appearance = (table[chosen] for table in self._photographed)
            logits = logits / 2  # a guess from a few letters is uncertain, and variety teaches more
        else:
            recolours = (
                self._generator.is_shipped
            )  # a user's own model keeps the colours of their photographs
            appearance = tables.scene_appearance(rng, self._psi, recolours, scene.blur < CLEAR_BELOW)
            if rng.random() < scene.paper:
                appearance = in_colours(appearance, paper_colours(rng))
            logits = tables.plain_logits(scene.typefaces)
        logits = 100.0 * self._generator.monospaced if monospaced else logits
        return tables.of_face(tables.face_for(text, rng, logits), with_contrast(with_brightness(appearance)))
