"""Dataset words: as a scene shows them, and drawn again until their ink is seen."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial

import cv2
import numpy as np

from config import WORD_HEIGHT
from dataset_utils.sources.texts import random_text
from inference.datasets.request import DatasetOptions
from inference.retrying import retried
from inference.words.artist import WordArtist, flat, word_rng
from inference.words.checks import ink_is_inside
from inference.words.styles import WordStyle
from inference.words.word import DrawnWord
from lettering.camera import photograph, random_colour
from lettering.geometry import HEIGHTS, Placed, place, tracking
from lettering.glyphs import Ink
from lettering.layout import Flow
from lettering.printing import dotted, faded, photocopied
from lettering.scene import Scene, chosen_scene
from lettering.scripts import is_separate
from lettering.signs import on_a_plate, unevenly_lit, with_relief
from plumbing.colours import hex_name
from plumbing.errors import OPTION, InputError

SCENE_TRIES = 24
WILD_TRIES = 4  # after these, each try is calmer
CRISP_SHARE = 0.4  # as posters and screens are: in flat colours, which also spares the painter
SCENE_PLAINNESS, FULL_TEXTURE_PERIOD = 0.9, 10
# The painter's blur spoils small letters, and large pictures are slow, so long words are painted lower.
USUAL_PIXELS, SIZE_SPREAD = 12_000, 0.18


@dataclass(frozen=True)
class _Plan:
    """What is chosen for one try before it has ink."""

    text: str
    seed: int
    rng: np.random.Generator
    style: WordStyle
    flow: Flow
    quarters: int  # how far the finished line is turned, anticlockwise


def _lying(ink: Ink) -> Ink:
    """A column of letters, turned anticlockwise into a line."""
    boxes = np.stack([ink.boxes[..., 1], ink.pixels.shape[1] - ink.boxes[..., 0]], -1)
    return replace(ink, pixels=np.ascontiguousarray(np.rot90(ink.pixels)), boxes=boxes)


def _texture(placed: Placed, rng: np.random.Generator) -> float:
    """The painter's share of a picture. Its blur is so many pixels wide, so fine strokes bear less of it."""
    if rng.random() < CRISP_SHARE:
        return 0.0
    return min(placed.period / FULL_TEXTURE_PERIOD, 1) ** 0.5 * (1 - SCENE_PLAINNESS * rng.random())


class SceneArtist(WordArtist):
    random_text = staticmethod(random_text)

    def __init__(self, options: DatasetOptions | None = None) -> None:
        self._options = options = options or DatasetOptions()
        self.scene = chosen_scene(options.scene, options.set)
        super().__init__(options)

    def settings(self) -> dict[str, float | str | None]:
        """What decides the pictures, besides the texts, the seed, and the files that options name."""
        options, colours = self._options, (self.styles.colour_pairs.reshape(-1, 3) + 1) / 2
        return {
            "scene": options.scene,
            **{f"set {key}": float(value) for key, value in asdict(self.scene).items()},
            "height": options.height,
            "colors": " ".join(map(hex_name, colours)) or None,
            "faces": ", ".join(options.faces) or None,
            "language": options.language,
        }

    def _plan(self, text: str, seed: int, attempt: int, scene: Scene) -> _Plan:
        # Tries keep their layout, so that hard ones are not rarer than the scene says.
        direction, pitch, side = (
            word_rng(text, seed, SCENE_TRIES).random(3) if self._has_layouts else (1, 1, 1)
        )
        flow: Flow = "fixed" if pitch < scene.pitch else "natural"
        quarters = 0
        if direction < scene.vertical:  # joined scripts cannot be stacked, and run down on their side
            flow, quarters = "stacked" if is_separate(text) else flow, -1
        elif direction < scene.vertical + scene.sideways:
            quarters = 1 if side < 0.5 else -1
        rng = word_rng(text, seed, attempt)
        return _Plan(
            text,
            seed + attempt,
            rng,
            self.styles.for_scene(text, rng, scene, flow == "fixed"),
            flow,
            quarters,
        )

    @property
    def _has_layouts(self) -> bool:
        return bool(self.scene.pitch or self.scene.vertical or self.scene.sideways)

    def _placed(self, plan: _Plan, ink: Ink, scene: Scene) -> Placed:
        rng, height = plan.rng, self._options.height
        ink = dotted(ink, rng) if rng.random() < scene.dots else ink
        ink = _lying(ink) if plan.flow == "stacked" else ink
        fitting = (USUAL_PIXELS * len(ink.pixels) / ink.pixels.shape[1]) ** 0.5 * rng.lognormal(
            0, SIZE_SPREAD
        )
        usual = min(HEIGHTS[:3], key=lambda one: abs(one - fitting)) if scene.blur else WORD_HEIGHT
        neighbour = partial(self.setter.neighbour, plan.text, plan.seed)
        return place(ink, rng, scene, height or usual, neighbour, may_grow=height is None)

    def _trim_colour(self, plan: _Plan) -> np.ndarray:
        """Of a border or an outline. Chosen colours admit no third one."""
        ink, ground = plan.style.colours
        return (
            ground + plan.rng.uniform(0.3, 1) * (ink - ground)
            if self._options.colors
            else random_colour(plan.rng)
        )

    def _seen(self, plan: _Plan, word: DrawnWord, placed: Placed, scene: Scene) -> DrawnWord:
        rng, picture, period = plan.rng, word.picture, placed.period
        if rng.random() < scene.photocopy:
            picture = photocopied(placed.scene, plan.style.colours, period, rng)
        if rng.random() < scene.fading:
            picture = faded(picture, plan.style.colours[1], period, rng)
        if rng.random() < scene.border:
            picture = on_a_plate(picture, placed.boxes, self._trim_colour(plan), rng)
        if rng.random() < scene.outline:
            picture = with_relief(picture, placed.scene, self._trim_colour(plan), period, rng)
        if rng.random() < scene.light:
            picture = unevenly_lit(picture, rng)
        picture = photograph(picture, period, rng, scene.blur, scene.noise)
        if self._options.height:
            picture = cv2.resize(picture, word.mask.shape[::-1], interpolation=cv2.INTER_CUBIC)
        return word.seen_as(picture)

    def _scenes(self, texts: Sequence[str], seeds: Sequence[int], attempt: int) -> list[DrawnWord | None]:
        """None where the ink is not seen."""
        calm = 0.8 ** max(attempt + 1 - WILD_TRIES, 0)
        scene = self.scene.calmer(calm)
        plans = [self._plan(text, seed, attempt, scene) for text, seed in zip(texts, seeds, strict=True)]
        styles, rngs = [plan.style for plan in plans], [plan.rng for plan in plans]
        spacings = [tracking(plan.text, scene.spacing, plan.rng) for plan in plans]
        inks = self.setter.inks(
            texts, styles, spacings, [one.seed for one in plans], [one.flow for one in plans]
        )
        placed = [self._placed(plan, ink, scene) for plan, ink in zip(plans, inks, strict=True)]
        plainnesses = [
            1 - calm * scene.painter * _texture(one, rng) for one, rng in zip(placed, rngs, strict=True)
        ]
        painted = self.paint(texts, placed, styles, plainnesses, rngs)
        return [self._checked(*parts, scene) for parts in zip(plans, painted, placed, strict=True)]

    def _checked(self, plan: _Plan, word: DrawnWord, placed: Placed, scene: Scene) -> DrawnWord | None:
        seen = self._seen(plan, word, placed, scene)
        if not (is_seen := seen.is_visible()):  # a plainer view of this painting is cheaper than a new one
            plainer = cv2.addWeighted(word.picture, 0.5, flat(placed.scene, plan.style), 0.5, 0)
            seen = self._seen(plan, word.seen_as(plainer), placed, scene)
            is_seen = seen.is_visible()
        if not (is_seen and ink_is_inside(placed.word)):
            return None
        return seen.turned(plan.quarters) if plan.quarters else seen

    def draw_scenes(self, texts: Sequence[str], seeds: Sequence[int]) -> list[DrawnWord]:
        """Dataset pictures, each with its own style and geometry. Hard ones stay; invisible ones do not."""

        def draw(places: list[int], attempt: int) -> list[DrawnWord | None]:
            return self._scenes([texts[i] for i in places], [seeds[i] for i in places], attempt)

        done = retried(range(len(texts)), range(SCENE_TRIES), draw)
        if pending := [index for index in range(len(texts)) if index not in done]:
            advice = f": try a greater {OPTION.height}" if self._options.height else ""
            raise InputError(f"{texts[pending[0]]!r} does not stand out in this style{advice}")
        return [done[index] for index in range(len(texts))]
