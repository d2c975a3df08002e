"""The painter: QR-GAN's generator, a StyleGAN2 U-Net conditioned on a raster."""

from typing import Any

from keras import ops

from config import PainterConfig
from models.guide import Guide
from models.latent_encoder import LatentEncoder
from models.layers import Conv, Network, Tensor, normal
from models.synthesis import Synthesis

GUIDE_CHANNELS = 4  # a picture, and the modules


class Painter(Network):
    def __init__(self, config: PainterConfig) -> None:
        super().__init__()
        self.fold, self.start_channels = config.fold, config.start_channels
        self.latent_encoder = LatentEncoder(config.latent)
        self.synthesis = Synthesis(config.synthesis, config.start_channels, config.latent.w_dim)
        side = config.constant
        self.constant = self.learned(normal(1, side, side, config.start_channels)) if side else None
        sizes = [
            config.fold**2,
            *(level.branch for level in reversed(config.synthesis.levels) if level.branch),
        ]
        padding = "wrap" if config.synthesis.wrap else "same"
        self.branch = [
            Conv(
                sizes[index],
                size,
                3 if index else config.first_kernel,
                stride=2 if index else 1,
                padding=padding,
            )
            for index, size in enumerate(sizes[1:])
        ]
        self.guide = Guide(config, GUIDE_CHANNELS) if config.guide else None
        self.stride, self.noise_shape = config.stride, config.noise_shape

    def unguided_parts(self) -> list[Any]:
        """What learns when no picture is shown, in the order of the optimiser's saved state."""
        return [self.latent_encoder, self.synthesis, *self.branch]

    def call(
        self,
        raster: Tensor,
        w: Tensor,
        noise: Tensor,
        shown: Tensor = None,
        presence: Tensor = None,
        *,
        precision: str,
    ) -> Tensor:
        """`raster` is [batch, rows, columns, 1]. `shown` and `presence` are for the guide."""
        x = ops.cast(raster, precision)
        if self.fold > 1:
            x = ops.space_to_depth(x, self.fold)
        features: list[Tensor] = []
        for conv in self.branch:
            x = conv(x)
            features.insert(0, x)
        if self.constant is None:
            start = noise[..., -self.start_channels :]
        else:
            start = self.constant + ops.zeros_like(noise[..., :1])
        steering = (
            self.guide(shown, w, presence, precision=precision) if self.guide and shown is not None else ()
        )
        return self.synthesis(ops.cast(start, precision), w, noise, features, steering)
