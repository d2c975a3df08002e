"""ASTER's rectifier: it predicts the text's outline and straightens it with a thin-plate spline."""

import numpy as np
from keras import ops

from aster_ocr.encoder import NormalizedConv
from config import OcrConfig
from models.layers import Dense, Network, Tensor

POINTS = 20
LOCATOR_SIZE = (32, 64)


def control_points(margin: float = 0.05) -> np.ndarray:
    """Ten points along the top edge and ten along the bottom, as (x, y) in [0, 1]."""
    xs = np.linspace(margin, 1 - margin, POINTS // 2)
    return np.array([(x, y) for y in (margin, 1 - margin) for x in xs])


def pixel_centres(height: int, width: int) -> np.ndarray:
    rows, columns = np.mgrid[:height, :width]
    return np.stack([(columns + 0.5) / width, (rows + 0.5) / height], -1).reshape(-1, 2)


def spline_matrix(places: np.ndarray) -> np.ndarray:
    """[places, POINTS]: where each place goes is this matrix times the moved control points."""
    base = control_points()

    def basis(points: np.ndarray) -> np.ndarray:
        distance = np.linalg.norm(points[:, None] - base, axis=-1)
        return np.hstack([distance**2 * np.log(distance + 1e-12), np.ones((len(points), 1)), points])

    rows = basis(base)
    system = np.vstack([rows, np.hstack([rows[:, POINTS:].T, np.zeros((3, 3))])])
    return (basis(places) @ np.linalg.inv(system))[:, :POINTS].astype(np.float32)


def sample(pictures: Tensor, places: Tensor) -> Tensor:
    """Bilinear samples [batch, count, channels] at (x, y) in [0, 1]; the border repeats."""
    batch, height, width, channels = pictures.shape
    x = ops.clip(places[..., 0] * width - 0.5, 0, width - 1.001)
    y = ops.clip(places[..., 1] * height - 0.5, 0, height - 1.001)
    left, top = ops.floor(x), ops.floor(y)
    across, down = (x - left)[..., None], (y - top)[..., None]
    corner = (ops.arange(batch)[:, None] * height + ops.cast(top, "int32")) * width + ops.cast(left, "int32")
    flat = ops.reshape(pictures, (-1, channels))
    upper, lower = (
        ops.take(flat, row, axis=0) * (1 - across) + ops.take(flat, row + 1, axis=0) * across
        for row in (corner, corner + width)
    )
    return upper * (1 - down) + lower * down


def resizing_matrix(old: int, new: int) -> np.ndarray:
    """[new, old]: a triangle filter, widened when shrinking."""
    distance = np.abs((np.arange(new)[:, None] + 0.5) * old / new - 0.5 - np.arange(old))
    weights = np.maximum(1 - distance / max(old / new, 1), 0)
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)


def resize(pictures: Tensor, height: int, width: int) -> Tensor:
    """Differentiable to any order, unlike the framework's resizing."""
    rows = ops.einsum("yh,bhwc->bywc", resizing_matrix(pictures.shape[1], height), pictures)
    return ops.einsum("xw,bywc->byxc", resizing_matrix(pictures.shape[2], width), rows)


class Rectifier(Network):
    def __init__(self, config: OcrConfig) -> None:
        super().__init__()
        sizes = [3, *config.locator_channels]
        self.convs = [NormalizedConv(sizes[index], size) for index, size in enumerate(sizes[1:])]
        cells = LOCATOR_SIZE[0] * LOCATOR_SIZE[1] // 4 ** (len(self.convs) - 1)
        self.hidden = Dense(cells * sizes[-1], config.locator_dense, activate=True)
        # Starts as the identity, and moves slowly: a wild early warp never recovers.
        self.to_points = Dense(config.locator_dense, 2 * POINTS, lr_mul=0.02, scale=0.0)
        self.size = tuple(config.rectified_size)

    def call(self, pictures: Tensor, *, precision: str, learning: bool = False) -> Tensor:
        x = ops.cast(resize(pictures, *LOCATOR_SIZE), precision)
        for index, conv in enumerate(self.convs):
            x = ops.relu(conv(ops.max_pool(x, 2, 2) if index else x, learning=learning))
        hidden = ops.cast(self.hidden(ops.reshape(x, (x.shape[0], -1))), "float32")
        shifts = ops.reshape(self.to_points(hidden), (-1, POINTS, 2))
        centres = pixel_centres(*self.size)
        places = centres.astype(np.float32) + ops.einsum("np,bpc->bnc", spline_matrix(centres), shifts)
        return ops.reshape(sample(pictures, places), (-1, *self.size, 3))
