"""From texts to checked word pictures: pen or fonts, then geometry, then the painter."""

import threading
import unicodedata
import zlib
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from config import InputError, WordsConfig
from dataset_utils.crops import to_word_height
from dataset_utils.fonts import find_faces, require_shaping, shaped_ink
from dataset_utils.geometry import Placed, place, tracking
from dataset_utils.glyphs import Ink, set_line
from dataset_utils.latents import read_latents
from dataset_utils.marks import with_distinct_marks
from dataset_utils.pictures import find_pictures, read_picture
from dataset_utils.street import framed, on_the_street
from inference.console import load_framework
from inference.word_checks import ink_is_inside, ink_stands_out, reads_as
from inference.word_styles import COLOURS, StyleTables, WordStyle, with_contrast
from models.model_files import model_folder, read_card, read_weights

if TYPE_CHECKING:
    from aster_ocr.reader import Reader
    from inference.word_networks import WordNetworks

# For each try of a chosen word: extra letter spacing, and how far its blur and grain are taken back.
RETRIES = ((0.0, 0.0), (0.03, 0.0), (0.06, 0.25), (0.03, 0.5), (0.08, 0.7), (0.04, 1.0))
UNREAD_TRY = 3  # handed over where the reader cannot judge
SCENE_TRIES = 24
SCENE_PLAINNESS = 0.7
MAX_STYLE_PICTURES = 5000


@dataclass(frozen=True, eq=False)
class Word:
    text: str
    picture: np.ndarray  # RGB bytes
    mask: np.ndarray  # bytes: the word's own ink
    boxes: np.ndarray  # [characters, 4 corners, (x, y)]

    def is_visible(self) -> bool:
        return ink_stands_out(self.picture, self.mask)

    def seen_as(self, picture: np.ndarray) -> "Word":
        """The word in another picture of it, which may be smaller."""
        size = picture.shape[1::-1]
        mask = cv2.resize(self.mask, size, interpolation=cv2.INTER_AREA)
        return Word(self.text, picture, mask, self.boxes * np.float32(np.divide(size, self.mask.shape[::-1])))


def require_drawable(text: str, drawable: Container[str], longest: int, advice: str = "") -> None:
    """Refuse a text that would not come out exactly as its label says."""
    if not text.strip():
        raise InputError("a text is empty")
    if text != text.strip():
        raise InputError(f"{text!r} begins or ends with a space, which a picture cannot show")
    if len(text) > longest:
        raise InputError(f"{text[:20]!r}... has {len(text)} characters, and the limit is {longest}")
    for character in text:
        if character not in drawable or unicodedata.category(character) in ("Cc", "Zl", "Zp"):
            name = unicodedata.name(character, "unnamed")
            raise InputError(
                f"cannot draw {character!r} (U+{ord(character):04X}, {name}) in {text!r}{advice}"
            )


def word_rng(text: str, seed: int, attempt: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(text.encode()), attempt])


class WordArtist:
    """Making one only checks the input; TensorFlow loads at the first drawing. Threads may share one."""

    def __init__(
        self,
        model: Path | None = None,
        fonts: Path | None = None,
        style: Path | None = None,
        style_image: Path | None = None,
        truncation_psi: float = 1.0,
    ) -> None:
        self._card, self._folder = read_card(model, "words"), model_folder(model, "words")
        assert isinstance(self._card.model, WordsConfig)
        self.config, self.psi = self._card.model, truncation_psi
        if self.config.painter is None:
            raise InputError(f"{self._folder} is a 'paper' model, which draws only plain chosen_words")
        if style and style_image:
            raise InputError("give --style or --style_image, not both")
        self._weights = read_weights(model, "words")
        try:
            self.tables = StyleTables(self._weights, self.config.alphabet)
        except (KeyError, ValueError, IndexError):
            raise InputError(
                f"{self._folder} does not match its configuration: its style tables differ"
            ) from None
        self._faces = find_faces(fonts) if fonts else []
        self._in_fonts = {
            character for face in self._faces for held in face.files.values() for character in held
        }
        self._style = (
            self.tables.of_vector(read_latents(style, "words", self.tables.style_size)) if style else None
        )
        paths = find_pictures(style_image) if style_image else []
        paths = paths[:: len(paths) // MAX_STYLE_PICTURES + 1]
        self._photographs = [to_word_height(read_picture(path)) for path in paths]
        self._recolours = model is None  # a user's own model keeps the colours of their photographs
        self._loading = threading.RLock()

    @cached_property
    def _networks(self) -> "WordNetworks":
        load_framework()
        from inference.word_networks import WordNetworks

        return WordNetworks(self._card, self._weights, self._folder)

    @property
    def networks(self) -> "WordNetworks":
        with self._loading:
            return self._networks

    @cached_property
    def reader(self) -> "Reader":
        load_framework()
        from aster_ocr.reader import Reader

        return Reader()

    @cached_property
    def _photographed(self) -> tuple[np.ndarray, np.ndarray]:
        return self.networks.encode(self._photographs)

    def require_drawable(self, text: str) -> None:
        longest = self.config.pen.max_characters
        if not self._faces:
            require_drawable(text, self.tables.places, longest, ": give --fonts that have it")
            return
        require_shaping(text)
        joiners = {character for character in text if unicodedata.category(character) == "Cf"}
        require_drawable(
            text, self._in_fonts | joiners if joiners else self._in_fonts, longest, ": no font has it"
        )
        if not any(face.file_for(text) for face in self._faces):
            raise InputError(f"no single font file has every character of {text!r}")

    def can_draw(self, text: str) -> bool:
        try:
            self.require_drawable(text)
        except InputError:
            return False
        return True

    def style_of(self, picture: np.ndarray) -> WordStyle:
        """The instant guess at a photographed word's style."""
        logits, appearances = self.networks.encode([picture])
        return self._likeliest(logits[0], appearances[0])

    def _likeliest(self, logits: np.ndarray, appearance: np.ndarray) -> WordStyle:
        face = int(np.argmax(np.where(self.tables.dependable, logits, -np.inf)))
        return self.tables.of_face(face, with_contrast(appearance))

    def shared_style(self, seed: int) -> WordStyle:
        """The style of one inference. Consecutive seeds take a folder's photographs in turn."""
        if self._photographs:
            logits, appearances = self._photographed
            return self._likeliest(logits[seed % len(logits)], appearances[seed % len(logits)])
        return self._style or self.tables.clear(np.random.default_rng(seed), self.psi)

    def _scene_style(self, text: str, rng: np.random.Generator) -> WordStyle:
        if self._photographs:
            logits, appearances = self._photographed
            chosen = rng.integers(len(logits))
            # Softened: a typeface guessed from a few letters is uncertain, and variety teaches more.
            face = self.tables.face_for(text, rng, logits[chosen] / 2)
            return self.tables.of_face(face, with_contrast(appearances[chosen]))
        return self._style or self.tables.scene(text, rng, self.psi, self._recolours)

    def inks(
        self,
        texts: Sequence[str],
        styles: Sequence[WordStyle],
        spacings: Sequence[float],
        font_seeds: Sequence[int],
    ) -> list[Ink]:
        if self._faces:
            return [self._font_ink(text, seed) for text, seed in zip(texts, font_seeds, strict=True)]
        keys = [
            key
            for text, style in zip(texts, styles, strict=True)
            for key in self.tables.glyph_keys(text, style)
        ]
        glyphs = iter(self.networks.glyphs(keys))
        lines = []
        for text, spacing in zip(texts, spacings, strict=True):
            squares, metrics = zip(*islice(glyphs, len(text)), strict=True)
            lines.append(
                set_line(text, *with_distinct_marks(text, np.array(squares), np.array(metrics)), spacing)
            )
        return lines

    def _font_ink(self, text: str, seed: int) -> Ink:
        """The seed orders the fonts, and the first that has the whole text draws it."""
        order = np.random.default_rng(seed).permutation(len(self._faces))
        path = next(filter(None, (self._faces[index].file_for(text) for index in order)))
        ink = shaped_ink(path, text)
        if not ink.pixels.size:
            raise InputError(f"the font {path} draws nothing for {text!r}")
        return ink

    def _painted(
        self,
        texts: Sequence[str],
        placed: Sequence[Placed],
        styles: Sequence[WordStyle],
        plainnesses: Sequence[float],
        rngs: Sequence[np.random.Generator],
    ) -> list[Word]:
        pictures = self.networks.paint(
            [one.scene for one in placed], [one.appearance for one in styles], rngs
        )
        return [
            Word(text, _plainer(picture, one.scene, style, plainness), one.word, one.boxes)
            for text, one, picture, style, plainness in zip(
                texts, placed, pictures, styles, plainnesses, strict=True
            )
        ]

    def _straight(
        self, texts: Sequence[str], seeds: Sequence[int], styles: Sequence[WordStyle], attempt: int
    ) -> list[Word]:
        rngs = [word_rng(text, seed, attempt) for text, seed in zip(texts, seeds, strict=True)]
        spacing, plainness = RETRIES[attempt]
        inks = self.inks(texts, styles, [spacing] * len(texts), seeds)
        placed = [place(ink, rng, 0.0) for ink, rng in zip(inks, rngs, strict=True)]
        return self._painted(texts, placed, styles, [plainness] * len(texts), rngs)

    def _scenes(self, texts: Sequence[str], seeds: Sequence[int], attempt: int) -> list[Word | None]:
        """None where the ink is not seen."""
        rngs = [word_rng(text, seed, attempt) for text, seed in zip(texts, seeds, strict=True)]
        styles = [self._scene_style(text, rng) for text, rng in zip(texts, rngs, strict=True)]
        inks = self.inks(texts, styles, list(map(tracking, rngs)), [seed + attempt for seed in seeds])
        placed = [framed(ink, rng) for ink, rng in zip(inks, rngs, strict=True)]
        painted = self._painted(texts, placed, styles, [SCENE_PLAINNESS * rng.random() for rng in rngs], rngs)
        words: list[Word | None] = []
        for word, one, rng in zip(painted, placed, rngs, strict=True):
            word = word.seen_as(on_the_street(word.picture, one, rng))
            words.append(word if ink_is_inside(one.word) and word.is_visible() else None)
        return words

    def draw_scenes(self, texts: Sequence[str], seeds: Sequence[int]) -> list[Word]:
        """Dataset pictures, each with its own style and geometry. Hard ones stay; invisible ones do not."""
        done: dict[int, Word] = {}
        for attempt in range(SCENE_TRIES):
            pending = [index for index in range(len(texts)) if index not in done]
            if not pending:
                return [done[index] for index in range(len(texts))]
            words = self._scenes([texts[i] for i in pending], [seeds[i] for i in pending], attempt)
            done |= {index: word for index, word in zip(pending, words, strict=True) if word}
        raise InputError(f"{texts[pending[0]]!r} does not stand out in this style")

    def draw_unchecked(
        self, texts: Sequence[str], seeds: Sequence[int], style: WordStyle | None = None
    ) -> list[np.ndarray]:
        """The first attempt of `draw_words`, for measuring."""
        styles = [style or self.shared_style(seed) for seed in seeds]
        return [word.picture for word in self._straight(texts, seeds, styles, 0)]

    def draw_words(
        self, texts: Sequence[str], seeds: Sequence[int], styles: Sequence[WordStyle]
    ) -> list[Word]:
        """Straight words that ASTER reads. A failure never changes a word's typeface or colours."""
        done: dict[int, Word] = {}
        unread: dict[int, Word] = {}
        pending = list(range(len(texts)))

        def tried(attempt: int, styles: Sequence[WordStyle]) -> Iterator[tuple[int, Word, bool]]:
            own_texts, own_seeds = [texts[i] for i in pending], [seeds[i] for i in pending]
            drawn = self._straight(own_texts, own_seeds, [styles[i] for i in pending], attempt)
            visible = {
                index: word
                for index, word in zip(pending, drawn, strict=True)
                if ink_is_inside(word.mask) and word.is_visible()
            }
            return zip(visible, visible.values(), self._are_read(list(visible.values())), strict=True)

        for attempt in range(len(RETRIES)):
            for index, word, read in tried(attempt, styles):
                if read:
                    done[index] = word
                elif attempt <= UNREAD_TRY or index not in unread:
                    unread[index] = word
            pending = [index for index in pending if index not in done]
        # Known typefaces match their fonts. What ASTER misreads in one, drawn plainly, is beyond ASTER.
        known = [self.tables.of_face(style.face, style.appearance) for style in styles]
        done |= {i: unread[i] for i, _, read in tried(len(RETRIES) - 1, known) if not read and i in unread}
        if failed := [index for index in pending if index not in done]:
            raise InputError(
                f"{texts[failed[0]]!r} was not legible in {len(RETRIES)} tries with seed {seeds[failed[0]]}: "
                "try another seed or style"
            )
        return [done[index] for index in range(len(texts))]

    def _are_read(self, words: Sequence[Word]) -> list[bool]:
        """True also for texts outside the reader's alphabet and length."""
        readable = [word for word in words if self.reader.can_read(word.text)]
        readings = dict(zip(readable, self.reader.read([word.picture for word in readable]), strict=True))
        return [word not in readings or reads_as(readings[word], word.text) for word in words]


def _plainer(picture: np.ndarray, cover: np.ndarray, style: WordStyle, share: float) -> np.ndarray:
    """The picture mixed with its bare ink in the style's two colours."""
    if not share:
        return picture
    ink, ground = 127.5 * (style.appearance[:COLOURS].reshape(2, 3) + 1)
    shades = (ground + np.linspace(0, 1, 256)[:, None] * (ink - ground)).clip(0, 255).astype(np.uint8)
    return cv2.addWeighted(picture, 1 - share, cv2.applyColorMap(cover, shades[:, None]), share, 0)
