"""What a words model and a QR model hold: networks, and the styles that seeds choose from."""

from dataclasses import replace

import numpy as np
from keras import ops

from config import QrConfig, WordsConfig
from dataset_utils.batches.swatches import MODULE_PX
from models.layers import Dense, Network, Tensor, average_pool, mix_channels, normal, unit_rms
from models.painter import Painter
from models.pen import Pen
from models.style_encoder import StyleEncoder

FACE_LOGIT_SCALE = 0.2  # of a product of two unit-RMS codes, which would make a softmax too sure
PALETTE_GAIN = 3  # so that colours weigh as much as the unit-RMS texture code


def ink_cover(pictures: Tensor, colours: Tensor) -> Tensor:
    """How far each pixel lies from the ground's colour towards the ink's: [batch, height, width, 1]."""
    contrast = colours[:, :3] - colours[:, 3:]
    axis = contrast / (ops.sum(ops.square(contrast), -1, keepdims=True) + 2e-3)
    return mix_channels(pictures, axis[..., None]) - ops.sum(colours[:, 3:] * axis, -1)[:, None, None, None]


class WordModel(Network):
    """An appearance is the ink's colour, the ground's colour and a texture code."""

    def __init__(self, config: WordsConfig, faces: int) -> None:
        super().__init__()
        assert config.painter and config.encoder
        self.pen = Pen(config.pen, len(config.alphabet))
        # Small, so that training orders them.
        self.typefaces = self.learned(0.1 * normal(faces, config.pen.latent.z_dim))
        self.coverage = self.state(np.zeros((faces, len(config.alphabet))))  # glyphs that the pen has learned
        self.face_legibility = self.state(np.ones(faces))
        self.painter = Painter(config.painter)
        self.sharpness = Dense(config.painter.latent.w_dim, 1, scale=0.0)
        self.style_encoder = StyleEncoder(config.encoder)
        self.face_encoder = StyleEncoder(replace(config.encoder, code=config.pen.latent.z_dim), convs=2)
        self.appearances = self.state(np.zeros((config.styles, config.painter.latent.z_dim)))
        self.appearance_legibility = self.state(np.ones(config.styles))

    def appearance(self, frames: Tensor, colours: Tensor, precision: str) -> Tensor:
        return ops.concatenate([colours, self.style_encoder(frames, precision=precision)], -1)

    def face_logits(self, frames: Tensor, colours: Tensor, precision: str) -> Tensor:
        """Which typeface a picture shows, judged from its ink alone."""
        cover = 4 * ops.clip(ink_cover(frames, colours), 0, 1) - 1
        code = self.face_encoder(ops.repeat(cover, 3, -1), precision=precision)
        known = unit_rms(ops.stop_gradient(self.typefaces.value))
        return FACE_LOGIT_SCALE * ops.matmul(code, ops.transpose(unit_rms(known - ops.mean(known, 0))))

    def call(self, masks: Tensor, appearances: Tensor, noise: Tensor, *, precision: str) -> Tensor:
        """Paint ink masks [batch, 64, width, 1] in [0, 1]. Explicit colours keep the polarity right."""
        ink, ground = appearances[:, None, :3], appearances[:, None, 3:6]
        w = self.painter.latent_encoder(ops.concatenate([2 * appearances[:, :6], appearances[:, 6:]], -1))
        offsets = self.painter(2 * masks, w, noise, precision=precision)
        # Three channels offset the colour, and the fourth, like the mask itself, adds ink.
        shades = ops.concatenate([0.25 * ops.eye(3) + 0 * ink, ink - ground], 1)
        sharp = ops.sigmoid(self.sharpness(w) + 1)[..., None] * (ink - ground)
        rows = ops.reshape(
            mix_channels(offsets, shades) + mix_channels(masks, sharp), (*ops.shape(masks)[:2], -1)
        )
        return ops.reshape(rows + ops.tile(ground, (1, 1, ops.shape(masks)[2])), (*ops.shape(masks)[:3], 3))


class QrModel(Network):
    """A style is a palette from dark to light and a texture code."""

    def __init__(self, config: QrConfig, looks: int) -> None:
        super().__init__()
        assert config.encoder
        self.painter = Painter(config.painter)
        self.style_encoder = StyleEncoder(config.encoder)
        self.styles = self.state(np.zeros((looks, config.styles, config.painter.latent.z_dim)))

    def style(self, swatches: Tensor, palettes: Tensor, precision: str) -> Tensor:
        code = self.style_encoder(average_pool(swatches, 2), precision=precision)
        return ops.concatenate([PALETTE_GAIN * palettes, code], -1)

    def call(
        self,
        rasters: Tensor,
        w: Tensor,
        noise: Tensor,
        subjects: Tensor = None,
        presence: Tensor = None,
        *,
        precision: str,
    ) -> Tensor:
        """`subjects` are pictures in [-1, 1] for the paintings to show, if the painter has a guide."""
        shown = None
        if subjects is not None:
            modules = ops.depth_to_space(ops.repeat(rasters, MODULE_PX**2, -1), MODULE_PX)
            shown = ops.concatenate([2 * subjects, modules], -1)
        return ops.tanh(self.painter(rasters, w, noise, shown, presence, precision=precision))


class PaperWordModel(Network):
    """TextBoxGAN: a pen that draws finished pictures."""

    def __init__(self, config: WordsConfig) -> None:
        super().__init__()
        self.pen = Pen(config.pen, len(config.alphabet))


class PaperQrModel(Network):
    """QR-GAN: a painter that sees the code pixel for pixel."""

    def __init__(self, config: QrConfig) -> None:
        super().__init__()
        self.painter, self.offset = Painter(config.painter), config.offset

    def call(self, rasters: Tensor, w: Tensor, noise: Tensor, *, precision: str) -> Tensor:
        painted = self.painter(rasters, w, noise, precision=precision)
        return rasters + painted if self.offset else painted
