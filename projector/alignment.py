"""Where a known word lies in a photograph, and which typeface and polarity fit it best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from dataset_utils.crops import ink_region
from dataset_utils.glyphs import Ink

HEIGHT = 32  # fitting works on pictures this high
MARGIN = 12  # pixels around the ink, at that size
TRACKINGS = (0.0, 0.12, 0.3)
FINALISTS = 10


@dataclass(frozen=True, eq=False)
class Fit:
    face: int
    tracking: float
    view: np.ndarray  # a homography from the photograph's unit square to the ink's
    sign: float  # +1 if the ink is where `tone` is high
    score: float


def _tone(picture: np.ndarray) -> np.ndarray:
    """High on what is probably ink, with uneven light removed."""
    ink = ink_region(picture)
    pixels = picture.astype(np.float32)
    axis = pixels[ink].mean(0) - pixels[~ink].mean(0) if 0 < ink.mean() < 1 else np.ones(3, np.float32)
    width = max(picture.shape[1] * HEIGHT // len(picture), 8)
    tone = cv2.resize(pixels @ axis, (width, HEIGHT), interpolation=cv2.INTER_AREA)
    tone = tone - 0.7 * cv2.blur(tone, (2 * HEIGHT + 1,) * 2, borderType=cv2.BORDER_REFLECT)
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

    def refined(self, view: np.ndarray, sign: float) -> np.ndarray:
        """Coarse, then fine. A step that fails or fits worse is dropped."""
        limits = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-3)
        for blur, rows, motion in ((7, 2, cv2.MOTION_AFFINE), (3, 3, cv2.MOTION_HOMOGRAPHY)):
            warp = self._warp(view)
            try:
                warp[:rows] = cv2.findTransformECC(
                    sign * self.tone,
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
            if _is_plausible(moved) and sign * self.score(moved) > sign * self.score(view):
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
    picture: np.ndarray, inks: Callable[[Sequence[int], float], list[Ink]], face_logits: np.ndarray
) -> Fit:
    """`inks` sets the word in some typefaces. `face_logits` is the encoder's guess; -inf rules one out."""
    tone = _tone(picture)
    ranked = [int(face) for face in np.argsort(-face_logits) if np.isfinite(face_logits[face])]

    def fitted(face: int, tracking: float, stencil: _Stencil, view: np.ndarray, sign: float) -> Fit:
        view = stencil.refined(view, sign)
        return Fit(face, tracking, view, sign, sign * stencil.score(view))

    starts, views = [], _first_views()
    for tracking in TRACKINGS:
        for face, ink in zip(ranked[:2], inks(ranked[:2], tracking), strict=True):
            stencil = _Stencil(ink, tone)
            order = np.argsort([stencil.score(view) for view in views])
            starts += [fitted(face, tracking, stencil, views[index], 1.0) for index in order[-3:]]
            starts += [fitted(face, tracking, stencil, views[index], -1.0) for index in order[:3]]
    # Gaps between letters can pass for letters, so the opposite polarity must win clearly.
    best = max(starts, key=lambda fit: fit.score + 0.03 * fit.sign)

    stencils = [_Stencil(ink, tone) for ink in inks(ranked, best.tracking)]
    belief = 0.004 * face_logits if best.sign > 0 else np.zeros_like(face_logits)
    merits = [
        best.sign * stencil.score(best.view) + belief[face]
        for face, stencil in zip(ranked, stencils, strict=True)
    ]
    finalists = [
        fitted(ranked[i], best.tracking, stencils[i], best.view, best.sign)
        for i in np.argsort(merits)[-FINALISTS:]
    ]
    return max(finalists, key=lambda fit: fit.score + belief[fit.face])


def fitted_colours(picture: np.ndarray, ink: Ink, fit: Fit) -> np.ndarray:
    """The mean colours of the ink and of the ground near it, in [-1, 1], by where the word was found."""
    tone = _tone(picture)
    cover = cv2.resize(_Stencil(ink, tone).over(fit.view), picture.shape[1::-1])
    agrees = cv2.resize(fit.sign * tone, picture.shape[1::-1]) > 0
    parts = ((cover > 0.4 * cover.max()) & agrees, (cover <= 0.4 * cover.max()) & ~agrees)
    means = [picture[part].mean(0) if part.any() else picture.mean((0, 1)) for part in parts]
    return (np.concatenate(means) / 127.5 - 1).astype(np.float32)
