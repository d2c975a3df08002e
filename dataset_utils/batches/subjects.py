"""Subjects for the code painter's guide, each with modules that follow it as free bits would."""

from pathlib import Path

import cv2
import numpy as np

from dataset_utils.batches.swatches import MODULE_PX
from plumbing.pictures import LUMA, find_pictures, read_picture

MAX_PICTURES = 2000
MODULES_ACROSS = (30, 52)  # that a photograph's short side spans
STRENGTHS = (0.6, 1.0)


def evened(picture: np.ndarray) -> np.ndarray:
    """A subject at MODULE_PX a module, with its light evened out and its contrast made usual."""
    luma = picture @ LUMA
    coarse = cv2.resize(luma, None, fx=1 / MODULE_PX, fy=1 / MODULE_PX, interpolation=cv2.INTER_AREA)
    detail = luma - 0.5 * cv2.resize(cv2.GaussianBlur(coarse, (0, 0), 4), luma.shape[::-1])
    detail -= detail.mean()
    gain = min(58 / (float(detail.std()) + 1e-3), 3.5)
    wanted = 132 + 125 * np.tanh(detail * (gain / 125))
    return (
        (wanted[..., None] + (picture - luma[..., None]) * max(gain, 1) ** 0.3).clip(0, 255).astype(np.uint8)
    )


class SubjectBatches:
    def __init__(self, folder: Path, modules: int) -> None:
        paths, rng = find_pictures(folder), np.random.default_rng(0)
        self._modules, self._pictures = modules, []
        for path in paths[:: len(paths) // MAX_PICTURES + 1]:
            picture = read_picture(path, 1024)
            scale = MODULE_PX * rng.integers(*MODULES_ACROSS) / min(picture.shape[:2])
            self._pictures.append(
                evened(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
            )

    def _subject(self, rng: np.random.Generator) -> np.ndarray:
        picture, side = self._pictures[rng.integers(len(self._pictures))], self._modules * MODULE_PX
        top, left = (int(rng.beta(2, 2) * (length - side)) for length in picture.shape[:2])
        square = picture[top : top + side, left : left + side][:, :: rng.choice([1, -1])]
        return np.ascontiguousarray(square[..., rng.permutation(3)] if rng.random() < 0.3 else square)

    def _raster(self, subject: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        tones = cv2.resize(subject @ LUMA, (self._modules,) * 2, interpolation=cv2.INTER_AREA)
        signs = np.where(tones > 0.65 * cv2.GaussianBlur(tones, (0, 0), 3) + 0.35 * 128, 1, -1)
        # Nearly all modules follow the subject, but only half do in the message's band and at the edges.
        straying = cv2.resize(rng.choice([0.0, 0.04, 0.25, 0.5], (2, 2), p=[0.4, 0.2, 0.2, 0.2]), tones.shape)
        signs[rng.random(tones.shape) < straying] *= -1
        return (signs * rng.uniform(*STRENGTHS)).astype(np.float32)

    def __call__(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        subjects = [self._subject(rng) for _ in range(size)]
        rasters = np.stack([self._raster(subject, rng) for subject in subjects])
        return {"subjects": np.stack(subjects), "rasters": rasters[..., None]}
