"""Training batches for the code painter."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from config import QUIET_ZONE, TrainingConfig
from dataset_utils.batches.swatches import MODULE_PX, SIDE, cut_swatches, palette
from plumbing.errors import OPTION, InputError
from plumbing.pictures import find_pictures

STRENGTHS = (0.6, 1.5)


def random_raster(rng: np.random.Generator, side: int) -> np.ndarray:
    """Modules with signs and strengths as codes have them: masked data, and at times a freer margin.

    Anchors need no examples. They are toned after painting, over whatever the painter drew there.
    """
    raster = rng.choice([-1.0, 1.0], (side, side)) * rng.triangular(STRENGTHS[0], 0.95, STRENGTHS[1])
    raster[rng.random((side, side)) < 0.03] *= 1.4  # repaired modules
    if rng.random() < 0.1:
        light = rng.choice([0.0, rng.uniform(0, 1)])
        raster[: rng.integers(QUIET_ZONE - 2, QUIET_ZONE + 2)] = light
        if rng.random() < 0.5:
            raster[:, :QUIET_ZONE] = light
        if rng.random() < 0.4:
            raster[: side // 2 + 1, : side // 2 + 1] = light * rng.integers(2)
    raster = np.roll(raster, tuple(rng.integers(side, size=2)), (0, 1))
    return np.clip(raster.T if rng.random() < 0.5 else raster, -STRENGTHS[1], STRENGTHS[1]).astype(np.float32)


class CodeBatches:
    """Each folder is a look."""

    def __init__(self, folders: Sequence[Path], settings: TrainingConfig) -> None:
        def for_each_look(name: str) -> np.ndarray:
            values = getattr(settings, name)
            if len(values) not in (1, len(folders)):
                raise InputError(
                    f"{OPTION.set} {name} takes one number, or one for each of the {len(folders)} looks"
                )
            return np.resize(values, len(folders))

        looks = zip(folders, for_each_look("reach"), for_each_look("recolour"), strict=True)
        self.swatches = np.stack(
            [cut_swatches(find_pictures(folder), settings.swatches, *options) for folder, *options in looks]
        )
        self.palettes = np.array([[palette(swatch) for swatch in look] for look in self.swatches])
        self.crop_modules = settings.crop_modules

    def __call__(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        looks, chosen = (rng.integers(limit, size=size, dtype=np.int32) for limit in self.swatches.shape[:2])
        side = self.crop_modules * MODULE_PX
        crops = np.empty((size, side, side, 3), np.uint8)
        for index, (top, left) in enumerate(rng.integers(SIDE - side + 1, size=(size, 2))):
            crops[index] = self.swatches[looks[index], chosen[index], top : top + side, left : left + side]
        return {
            "rasters": np.stack([random_raster(rng, self.crop_modules) for _ in range(size)])[..., None],
            "crops": crops,
            "palettes": self.palettes[looks, chosen],
            "looks": looks,
        }
