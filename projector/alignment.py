"""Where a known word lies in a photograph, and which typeface fits it best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from lettering.glyphs import Ink

HEIGHT = 32  # fitting works on pictures this high
MARGIN = 12  # pixels around the ink, at that size
TRACKINGS = (0.0, 0.12, 0.3)
FINALISTS = 10
LEAST_BEND = 0.1


@dataclass(frozen=True, eq=False)
class Fit:
    face: int
    tracking: float
    bend: float  # see `sag`
    view: np.ndarray  # a homography from the straightened photograph's unit square to the ink's
    score: float


def sag(across: np.ndarray) -> np.ndarray:
    """How far a line with a bend of 1 lies below its middle height, in the photograph's unit square."""
    return 4 * (across - 0.5) ** 2 - 0.5


def _bends(cover: np.ndarray) -> list[float]:
    """Straight, and curved if the ink suggests it."""
    rows, columns = (np.indices(cover.shape).reshape(2, -1) + 0.5) / np.array(cover.shape)[:, None]
    bend = float(np.polyfit(columns, rows, 2, w=cover.ravel() + 1e-3)[0] / 4)
    return [0.0, bend, 1.4 * bend] if abs(bend) > LEAST_BEND else [0.0]


def _tone(cover: np.ndarray, bend: float) -> np.ndarray:
    """The ink, straightened and standardised."""
    columns, rows = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in cover.shape[::-1]))
    tone = cv2.remap(cover, columns, rows + bend * HEIGHT * sag(columns / cover.shape[1]), cv2.INTER_LINEAR)
    return (tone - tone.mean()) / (tone.std() + 1e-6)


def _from_unit(width: float, height: float, margin: float = 0.0) -> np.ndarray:
    return np.array([[width, 0, margin - 0.5], [0, height, margin - 0.5], [0, 0, 1]])


def _is_plausible(view: np.ndarray) -> bool:
    """A crop holds all of its word. A free fit may stretch one letter over a patch of light."""
    square = np.array([[(0, 0), (1, 0), (1, 1), (0, 1)]], np.float32)
    outline = cv2.perspectiveTransform(square, np.linalg.pinv(view))[0]
    return bool((np.abs(outline - 0.5) < (0.7, 0.9)).all() and cv2.contourArea(outline, oriented=True) > 0.12)


class _Stencil:
    """Ink at about the photograph's size, ready to be warped over it."""

    def __init__(self, ink: Ink, tone: np.ndarray) -> None:
        height, width = (max(int(0.8 * side), 4) for side in tone.shape)
        small = cv2.resize(ink.pixels, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32)
        self.pixels = cv2.copyMakeBorder(
            cv2.GaussianBlur(small, (3, 3), 0.6), *(MARGIN,) * 4, cv2.BORDER_CONSTANT
        )
        self.to_own, self.to_tone = _from_unit(width, height, MARGIN), _from_unit(*tone.shape[::-1])
        self.tone = tone

    def _warp(self, view: np.ndarray) -> np.ndarray:
        warp = self.to_own @ view @ np.linalg.inv(self.to_tone)
        return (warp / warp[2, 2]).astype(np.float32)

    def over(self, view: np.ndarray) -> np.ndarray:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(self.pixels, self._warp(view), self.tone.shape[::-1], flags=flags)

    def score(self, view: np.ndarray) -> float:
        warped = self.over(view)
        return float((warped * self.tone).mean() / (warped.std() + 1e-6))

    def refined(self, view: np.ndarray) -> np.ndarray:
        """Coarse, then fine. A step that fails or fits worse is dropped."""
        limits = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-3)
        for blur, rows, motion in ((7, 2, cv2.MOTION_AFFINE), (3, 3, cv2.MOTION_HOMOGRAPHY)):
            warp = self._warp(view)
            try:
                warp[:rows] = cv2.findTransformECC(
                    self.tone,
                    self.pixels,
                    warp[:rows].copy(),
                    motion,
                    limits,
                    np.ones(self.pixels.shape, np.uint8),
                    blur,
                )[1]
            except cv2.error:
                continue
            warp[2] = warp[2] if rows == 3 else (0, 0, 1)
            moved = np.linalg.inv(self.to_own) @ warp @ self.to_tone
            if _is_plausible(moved) and self.score(moved) > self.score(view):
                view = moved
        return view


def _first_views() -> list[np.ndarray]:
    """Boxes that a word may fill in a crop, level or sloping."""
    views = []
    for left, right in ((0, 1), (0.03, 0.97), (0.08, 0.92), (0.01, 0.92), (0.08, 0.99), (0.14, 0.86)):
        for height, slopes in (
            (0.9, (0,)),
            (0.75, (-0.15, 0, 0.15)),
            (0.58, (-0.3, -0.15, 0, 0.15, 0.3)),
            (0.42, (-0.45, 0, 0.45)),
        ):
            for slope in slopes:
                for middle in (0.42, 0.5, 0.58):
                    top = middle - (height + slope) / 2
                    views.append(
                        np.linalg.inv(np.array([[right - left, 0, left], [slope, height, top], [0, 0, 1]]))
                    )
    return views


def align(
    cover: np.ndarray, inks: Callable[[Sequence[int], float], list[Ink]], face_logits: np.ndarray
) -> Fit:
    """`cover` is the photograph's ink, and `inks` sets the word in some typefaces.

    `face_logits` is the encoder's guess; -inf rules a typeface out.
    """
    width = max(cover.shape[1] * HEIGHT // len(cover), 8)
    cover = cv2.resize(cover, (width, HEIGHT), interpolation=cv2.INTER_AREA)
    tones = {bend: _tone(cover, bend) for bend in _bends(cover)}
    ranked = [int(face) for face in np.argsort(-face_logits) if np.isfinite(face_logits[face])]

    def fitted(face: int, tracking: float, bend: float, stencil: _Stencil, view: np.ndarray) -> Fit:
        view = stencil.refined(view)
        return Fit(face, tracking, bend, view, stencil.score(view))

    starts, views = [], _first_views()
    for tracking, bend in product(TRACKINGS, tones):
        for face, ink in zip(ranked[:2], inks(ranked[:2], tracking), strict=True):
            stencil = _Stencil(ink, tones[bend])
            likeliest = sorted(views, key=stencil.score)[-3:]
            starts += [fitted(face, tracking, bend, stencil, view) for view in likeliest]
    best = max(starts, key=lambda fit: fit.score)

    stencils = {
        face: _Stencil(ink, tones[best.bend])
        for face, ink in zip(ranked, inks(ranked, best.tracking), strict=True)
    }
    belief = 0.004 * face_logits
    ranked.sort(key=lambda face: stencils[face].score(best.view) + belief[face])
    finalists = [
        fitted(face, best.tracking, best.bend, stencils[face], best.view) for face in ranked[-FINALISTS:]
    ]
    return max(finalists, key=lambda fit: fit.score + belief[fit.face])
