"""Training batches for the pen, the word painter and the reader."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from config import ASCII, OcrConfig
from dataset_utils.batches.gaps import opened, random_gap, without_letters
from dataset_utils.batches.tokens import can_read, to_tokens
from dataset_utils.sources.texts import random_text
from lettering.atlas import Atlas
from lettering.camera import colour_plainly, photograph
from lettering.crops import (
    FRAME_WIDTH,
    fills_frame,
    frame,
    stretched,
    to_word_height,
    two_colours,
)
from lettering.geometry import Placed, place, tracking
from lettering.glyphs import Ink
from lettering.scene import STRAIGHT, Scene
from plumbing.errors import NOTICES, OPTION, InputError
from plumbing.labels import read_labelled
from plumbing.pictures import read_picture

Batch = dict[str, np.ndarray]
MAX_CROPS = 100_000  # about 3 GB at word height
RENDERED_CROPS = 500
TRAINING = Scene(  # wilder than the street
    spacing=0.25, curve=0.075, tilt=33, perspective=1.5, padding=0.08, margins=0.75, neighbours=0.5, blur=1.5
)
FRAME_STEPS = 12  # a word that fills a frame is shorter than this


@dataclass(frozen=True)
class LabelledWord:
    picture: np.ndarray  # RGB bytes, of word height
    text: str


def read_crops(folders: Sequence[Path]) -> list[LabelledWord]:
    labelled = [row for folder in folders for row in read_labelled(folder)]
    if len(labelled) > MAX_CROPS:
        raise InputError(f"{len(labelled):,} crops are over the limit of {MAX_CROPS:,} for one run")
    return [LabelledWord(to_word_height(read_picture(path)), text) for path, text in labelled]


def _random_ink(
    atlas: Atlas, rng: np.random.Generator, accept: Callable[[str], bool]
) -> tuple[str, int, Ink]:
    while True:
        text = random_text(rng)
        if accept(text) and len(faces := atlas.faces_for(text)):
            face = int(faces[rng.integers(len(faces))])
            return text, face, atlas.ink(text, face, tracking(text, TRAINING.spacing, rng))


def random_line(
    atlas: Atlas, rng: np.random.Generator, accept: Callable[[str], bool] = bool, wildness: float = 1.0
) -> tuple[str, int, Placed]:
    """A text, its typeface, and its ink in a frame. With no `wildness` it is straight and alone."""
    text, face, ink = _random_ink(atlas, rng, accept)
    scene = replace(TRAINING.calmer(wildness), margins=TRAINING.margins) if wildness else STRAIGHT
    return text, face, place(ink, rng, scene, neighbour=lambda: _random_ink(atlas, rng, text.__ne__)[2])


def rendered_crop(
    atlas: Atlas, rng: np.random.Generator, accept: Callable[[str], bool] = bool, harshness: float = 1.0
) -> LabelledWord:
    text, _, placed = random_line(atlas, rng, accept)
    scene = placed.scene
    if scene.shape[1] > 128:  # the reader squeezes long words anyway, and colouring costs by the pixel
        scene = stretched(placed.scene, len(scene), max(128, scene.shape[1] // 2))
    period, faults = placed.period * scene.shape[1] / placed.scene.shape[1], harshness * TRAINING.blur
    return LabelledWord(photograph(colour_plainly(scene, rng), period, rng, faults, faults), text)


def rendered_crops(atlas: Atlas, count: int, accept: Callable[[str], bool] = bool) -> list[LabelledWord]:
    """What stands in for photographs when there are none."""
    rng = np.random.default_rng(0)
    crops = (rendered_crop(atlas, rng, accept, harshness=0.5) for _ in range(count))
    return [LabelledWord(to_word_height(crop.picture), crop.text) for crop in crops]


def glyph_batch(atlas: Atlas, rng: np.random.Generator, size: int) -> Batch:
    """ASCII is a third of the alphabet but most of what is drawn, so it gets more than its share."""
    weights = np.array([2.5 if character in ASCII else 1.0 for character in atlas.alphabet])
    characters = rng.choice(len(weights), 2 * size, p=weights / weights.sum())
    faces = rng.integers(len(atlas.names), size=2 * size)
    kept = np.resize(np.flatnonzero(atlas.coverage[faces, characters]), size)
    faces, characters = faces[kept].astype(np.int32), characters[kept].astype(np.int32)
    return {
        "glyph_faces": faces,
        "characters": characters,
        "squares": atlas.squares[faces, characters],
        "metrics": atlas.metrics[faces, characters],
    }


class PainterBatches:
    """Masks of random words, each with a photograph whose appearance it should take."""

    def __init__(
        self,
        atlas: Atlas,
        crops: Sequence[LabelledWord],
        covers: Callable[[list[np.ndarray]], list[np.ndarray]],
        reader: OcrConfig | None,
    ) -> None:
        wide = [crop for crop in crops if crop.picture.shape[1] >= len(crop.picture)]  # the rest run down
        self.pictures = [crop.picture for crop in wide or crops]
        parts = (self.pictures[start : start + 256] for start in range(0, len(self.pictures), 256))
        self.covers = [(255 * cover).astype(np.uint8) for part in parts for cover in covers(part)]
        self.colours = np.stack(list(map(two_colours, self.pictures, self.covers, strict=True)))
        self.atlas, self.reader = atlas, reader

    def with_atlas(self, atlas: Atlas) -> PainterBatches:
        other = copy(self)
        other.atlas = atlas
        return other

    def __call__(self, rng: np.random.Generator, size: int) -> Batch:
        lines = [random_line(self.atlas, rng, lambda text: 2 < len(text) < FRAME_STEPS) for _ in range(size)]
        chosen = rng.integers(len(self.pictures), size=size)
        gaps = [random_gap(rng, FRAME_WIDTH) for _ in range(size)]
        masks = [frame(placed.scene, rng.random()) for _, _, placed in lines]
        references, grounds, covers = zip(
            *(self._framed(index, rng.random()) for index in chosen), strict=True
        )
        batch = {
            "masks": np.stack(
                [opened(mask, 0 * mask, mask, gap) for mask, gap in zip(masks, gaps, strict=True)]
            )[..., None],
            "faces": np.array([face for _, face, _ in lines], np.int32),
            "references": np.stack(references),
            "photographs": np.stack(list(map(opened, references, grounds, covers, gaps, strict=True))),
            "colours": self.colours[chosen],
        }
        if reader := self.reader:
            texts = [
                text if fills_frame(placed.scene) and start == end and can_read(text, reader) else ""
                for (text, _, placed), (start, end) in zip(lines, gaps, strict=True)
            ]
            batch["tokens"] = to_tokens(texts, reader, FRAME_STEPS)
        return batch

    def _framed(self, index: int, position: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A photograph, its bare ground and its ink."""
        picture, cover = frame(self.pictures[index], position), frame(self.covers[index], position)
        return picture, without_letters(picture, cover), cover


def _varied(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A photograph seen a little differently, so that the reader cannot learn a few thousand by heart."""
    height, width = picture.shape[:2]
    frame_corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    outwards = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * rng.uniform(-0.05, 0.22, (4, 2)) * height
    view = cv2.getPerspectiveTransform(frame_corners + outwards.astype(np.float32), frame_corners)
    picture = cv2.warpPerspective(picture, view, (width, height), borderMode=cv2.BORDER_REPLICATE)
    picture = np.ascontiguousarray(picture[..., rng.permutation(3)])
    picture = 255 - picture if rng.random() < 0.4 else picture
    return photograph(picture, 0.15 * height, rng, 0.8, 0.8) if rng.random() < 0.6 else picture


class ReaderBatches:
    def __init__(
        self, atlas: Atlas, crops: Sequence[LabelledWord], config: OcrConfig, real_share: float
    ) -> None:
        self.atlas, self.config = atlas, config
        self.crops = [crop for crop in crops if can_read(crop.text, config)]
        if crops and not self.crops:
            raise InputError(
                f"no label in {OPTION.data} fits the reader, "
                f"which takes {config.max_characters} printable ASCII "
                f"characters, and the first is {crops[0].text[:40]!r}: for other scripts, see scangan adapt"
            )
        if left_out := len(crops) - len(self.crops):
            NOTICES.info("Left out %d of %d labels, which are too long or not ASCII", left_out, len(crops))
        self.real_share = real_share if self.crops else 0.0

    def _crop(self, rng: np.random.Generator) -> LabelledWord:
        if rng.random() < self.real_share:
            crop = self.crops[rng.integers(len(self.crops))]
            return LabelledWord(_varied(crop.picture, rng), crop.text)
        return rendered_crop(self.atlas, rng, lambda text: can_read(text, self.config))

    def __call__(self, rng: np.random.Generator, size: int) -> Batch:
        crops = [self._crop(rng) for _ in range(size)]
        return {
            "pictures": np.stack([stretched(crop.picture, *self.config.input_size) for crop in crops]),
            "tokens": to_tokens([crop.text for crop in crops], self.config),
        }
