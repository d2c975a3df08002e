"""The networks' and training's settings, and the presets `paper`, `compact` and `tiny`."""

import string
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from plumbing.errors import OPTION, InputError

PRETRAINED = Path(__file__).parent / "pretrained"
TEXT_BOXES = Path("data/training_data/text_boxes")
EXPERIMENTS = Path("experiments")

ASCII = "".join(map(chr, range(32, 127)))
PAPER_ALPHABET = string.digits + string.ascii_letters + "-'.!?,\""
LATIN_LETTERS = "".join(letter for letter in map(chr, range(0xC0, 0x17F)) if letter.isalpha()) + "ȘșȚțẞ"
ALPHABET = ASCII + LATIN_LETTERS + "€£¥¢₹₽₺₩₴₫¡¿«»°©®§×‘’“”„–—…·"
WORD_HEIGHT = 64
QUIET_ZONE = 4  # modules
ENLARGEMENT, ENLARGER_NOISE = 4, 4  # times, and channels
PAPER_CODE = (25, 256)  # modules, with a margin of two, and pixels


@dataclass(frozen=True)
class LatentConfig:
    z_dim: int
    w_dim: int
    layers: int
    lr_mul: float = 0.01
    normalize: bool = True  # off where z holds colours, whose size matters


@dataclass(frozen=True)
class Level:
    """One resolution of a synthesis network. Each level doubles the one before."""

    channels: int
    convs: int = 1  # after the up-sampling convolution
    branch: int = 0  # channels joined from the U-Net's branch
    styled: bool = True
    noisy: bool = True


@dataclass(frozen=True)
class SynthesisConfig:
    levels: tuple[Level, ...]
    outputs: int = 3
    rgb_skips: bool = True  # off: one to-RGB layer, which does a last 2x step
    join_early: bool = False  # the branch joins before a level's convolutions, not after them
    wrap: bool = False  # pad as a torus, so that training crops have no border to learn from
    branch_to_rgb: bool = True  # off: a branch that joins late feeds only the next up-sampling

    @property
    def noise_depth(self) -> int:
        """Every level but the first has an up-sampling layer too, and four times the pixels of the last."""
        return sum(
            4**index * (level.convs + bool(index)) for index, level in enumerate(self.levels) if level.noisy
        )


@dataclass(frozen=True)
class PenConfig:
    latent: LatentConfig
    synthesis: SynthesisConfig
    embedding: int
    block: tuple[int, int, int]  # rows, columns and channels that each character becomes
    max_characters: int
    hidden: tuple[int, ...] = ()  # dense layers that see the style too, and predict the glyph's box
    dropout: float = 0.0


@dataclass(frozen=True)
class PainterConfig:
    latent: LatentConfig
    synthesis: SynthesisConfig
    start_channels: int
    constant: int = 0  # side of the learned constant; 0 starts from noise, at any size
    fold: int = 1  # raster cells to one cell of the finest branch level
    guide: tuple[int, ...] = ()  # for each level, the channels of a second branch that sees a picture
    first_kernel: int = 3  # the side of the branch's first convolution

    @property
    def stride(self) -> int:
        """A raster's sides are multiples of this."""
        return self.fold * 2 ** (sum(bool(level.branch) for level in self.synthesis.levels) - 1)

    def noise_shape(self, rows: int, columns: int) -> tuple[int, int, int]:
        """The noise that one raster of this size needs."""
        start = 0 if self.constant else self.start_channels
        return rows // self.stride, columns // self.stride, self.synthesis.noise_depth + start


@dataclass(frozen=True)
class EncoderConfig:
    channels: tuple[int, ...]
    code: int


@dataclass(frozen=True)
class WordsConfig:
    """With a painter the pen draws ink, glyph by glyph. Without, it draws RGB words by itself."""

    alphabet: str
    pen: PenConfig
    painter: PainterConfig | None = None
    encoder: EncoderConfig | None = None
    styles: int = 0  # kept by the style prior
    task: Literal["words"] = "words"

    def __post_init__(self) -> None:
        """Files of versions 0.2 to 0.4 may give the word painter a guide, which never drew anything."""
        if self.painter:
            object.__setattr__(self, "painter", replace(self.painter, guide=()))

    @property
    def kind(self) -> str:
        return "words" if self.painter and self.encoder else "paper words"


@dataclass(frozen=True)
class QrConfig:
    """With an encoder the painter draws any version. Without, it is QR-GAN, and draws version 1."""

    painter: PainterConfig
    encoder: EncoderConfig | None = None
    styles: int = 0  # kept by the style prior, for each look
    offset: bool = True  # QR-GAN's output is added to the code
    task: Literal["qr"] = "qr"

    @property
    def kind(self) -> str:
        return "qr" if self.encoder else "paper qr"


@dataclass(frozen=True)
class OcrConfig:
    input_size: tuple[int, int]
    rectified_size: tuple[int, int]
    locator_channels: tuple[int, ...]
    locator_dense: int
    channels: tuple[int, ...]
    units: tuple[int, ...]
    lstm: int
    decoder: int
    max_characters: int = 24
    alphabet: str = ASCII
    task: Literal["ocr"] = "ocr"
    kind = "ocr"


@dataclass(frozen=True)
class InkConfig:
    input_size: tuple[int, int]
    channels: tuple[int, ...]
    task: Literal["ink"] = "ink"
    kind, planes = "ink", 1


@dataclass(frozen=True)
class LineConfig:
    """The ink finder's network, for three planes: main lines' ink, bands and letters' middles."""

    input_size: tuple[int, int]
    channels: tuple[int, ...]
    task: Literal["line"] = "line"
    kind, planes = "line", 3


@dataclass(frozen=True)
class EnlargerConfig:
    channels: int
    convs: int
    task: Literal["enlarger"] = "enlarger"
    kind = "enlarger"

    @property
    def reach(self) -> int:
        """Input pixels that can affect an output pixel, on each side."""
        return self.convs + 6


# `kind` tells the published systems from the compact ones. Loading, drawing and training look it up.
Architecture = WordsConfig | QrConfig | OcrConfig | InkConfig | LineConfig | EnlargerConfig
ARCHITECTURES: dict[str, type] = {
    "words": WordsConfig,
    "qr": QrConfig,
    "ocr": OcrConfig,
    "ink": InkConfig,
    "line": LineConfig,
    "enlarger": EnlargerConfig,
}


@dataclass(frozen=True)
class TrainingConfig:
    """Described in docs/training.md."""

    steps: int
    batch: int
    learning_rate: float
    seed: int = 0
    ema: float = 0.99
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    workers: int = 0
    log_every: int = 20
    save_minutes: float = 5.0
    # The frozen-feature discriminator, and what is balanced against it
    backbone: Literal["auto", "resnet18", "none"] = "auto"
    head_channels: int = 128
    statistics_weight: float = 0.35
    colour_weight: float = 0.025
    content_target: float = 0.034
    # Words
    fonts: str = ""
    glyph_batch: int = 128
    pen_learning_rate: float = 0.015
    ocr_model: str = ""
    ocr_weight: float = 0.05
    ocr_every: int = 4
    real_share: float = 0.15
    # Codes
    crop_modules: int = 16
    swatches: int = 256
    reach: tuple[float, ...] = (1.0,)
    recolour: tuple[float, ...] = (0.0,)
    photographs: str = ""
    subject_weight: float = 0.2
    scan_weight: float = 0.15
    # The published systems
    discriminator: tuple[int, ...] = ()
    r1_gamma: float = 10.0
    r1_every: int = 16
    path_length_every: int = 8
    mixing: float = 0.9
    ramp_steps: int = 5000
    quiet_steps: int = 0
    head_start: int = 0
    rendered_start: bool = False
    ocr_loss: Literal["cross_entropy", "mse", "alternate"] = "cross_entropy"
    corpus_share: float = 0.25
    qr_weight: float = 1.4
    decoder_weight: float = 0.0


@dataclass(frozen=True)
class Config:
    model: Architecture
    training: TrainingConfig


def _plain(channels: int, convs: int) -> Level:
    return Level(channels, convs, styled=False, noisy=False)


_COMPACT_WORDS = WordsConfig(
    alphabet=ALPHABET,
    pen=PenConfig(
        LatentConfig(64, 192, 2, lr_mul=0.3),
        SynthesisConfig((Level(128, 2, noisy=False), _plain(64, 1), _plain(24, 0)), 1, rgb_skips=False),
        embedding=96,
        block=(6, 6, 64),
        max_characters=64,
        hidden=(768, 768, 768),
    ),
    painter=PainterConfig(
        LatentConfig(38, 128, 2, lr_mul=0.3, normalize=False),
        SynthesisConfig(
            (Level(64, 3, branch=48), Level(48, 1, branch=32), Level(24, 1, branch=8)),
            outputs=4,
            rgb_skips=False,
            join_early=True,
        ),
        start_channels=8,
        fold=2,
    ),
    encoder=EncoderConfig((24, 48, 96, 128), 32),
    styles=4096,
)
_COMPACT_QR = QrConfig(
    PainterConfig(
        LatentConfig(79, 256, 2, lr_mul=0.3, normalize=False),
        SynthesisConfig(
            (Level(224, 4, branch=96), Level(160, 2, branch=32), Level(96, 2), Level(64), Level(32, 0)),
            rgb_skips=False,
            join_early=True,
            wrap=True,
        ),
        start_channels=32,
    ),
    EncoderConfig((32, 64, 128, 192), 64),
    styles=256,
)
_PAPER_WORDS = WordsConfig(
    PAPER_ALPHABET,
    PenConfig(
        LatentConfig(512, 512, 5),
        SynthesisConfig((Level(128, 0), Level(512), Level(256), Level(256), Level(128), Level(128))),
        embedding=32,
        block=(2, 1, 128),
        max_characters=8,
        dropout=0.3,
    ),
)


def with_offset(model: Any, offset: bool) -> Architecture:
    """QR-GAN as its paper describes it, with straight paths from the code, or as its authors ran it."""
    if model.kind != "paper qr":
        raise InputError(f"{OPTION.set} offset is for {OPTION.task} qr {OPTION.preset} paper")
    synthesis = replace(model.painter.synthesis, branch_to_rgb=offset)
    painter = replace(model.painter, synthesis=synthesis, first_kernel=3 if offset else 7)
    return replace(model, painter=painter, offset=offset)


_PAPER_QR = with_offset(
    QrConfig(
        PainterConfig(
            LatentConfig(512, 512, 8),
            SynthesisConfig(tuple(Level(n, branch=n // 2) for n in (512, 512, 256, 128, 64, 32, 16))),
            start_channels=512,
            constant=4,
        )
    ),
    False,
)


def narrowed(model: Architecture, divisor: int) -> Architecture:
    """The same generator with fewer channels."""

    def less(channels: int) -> int:
        return max(channels // divisor, 8) if channels else 0

    def thinner(network: Any, **changes: Any) -> Any:
        levels = tuple(
            replace(level, channels=less(level.channels), branch=less(level.branch))
            for level in network.synthesis.levels
        )
        latent = replace(network.latent, w_dim=less(network.latent.w_dim))
        return replace(network, synthesis=replace(network.synthesis, levels=levels), latent=latent, **changes)

    if isinstance(model, EnlargerConfig):
        return replace(model, channels=less(model.channels))
    if isinstance(model, InkConfig | LineConfig):
        return replace(model, channels=tuple(map(less, model.channels)))
    if isinstance(model, OcrConfig):
        return replace(
            model,
            locator_channels=tuple(map(less, model.locator_channels)),
            channels=tuple(map(less, model.channels)),
            locator_dense=less(model.locator_dense),
            lstm=less(model.lstm),
            decoder=less(model.decoder),
        )
    if model.painter:
        model = replace(
            model, painter=thinner(model.painter, start_channels=less(model.painter.start_channels))
        )
    if model.encoder:
        encoder = replace(model.encoder, channels=tuple(map(less, model.encoder.channels)))
        model = replace(model, encoder=encoder, styles=less(model.styles))
    if isinstance(model, WordsConfig):
        model = replace(model, pen=thinner(model.pen, hidden=tuple(map(less, model.pen.hidden))))
    return model


_COMPACT_OCR = OcrConfig(
    (48, 128), (32, 128), (16, 32, 64, 96), 128, (32, 64, 128, 192, 256), (1, 1, 2, 2, 1), 128, 192
)
_PAPER_OCR = OcrConfig(
    (64, 256),
    (32, 100),
    (32, 64, 128, 256, 256, 256),
    512,
    (32, 64, 128, 256, 512),
    (3, 4, 6, 6, 3),
    256,
    256,
)
_COMPACT_INK = InkConfig((32, 96), (32, 64, 96))
_COMPACT_LINE = LineConfig((48, 160), (32, 48, 80, 112))
_COMPACT_ENLARGER = EnlargerConfig(48, 6)
_TINY = TrainingConfig(
    4, 2, 0.004, precision="float32", log_every=1, backbone="none", head_channels=8, glyph_batch=8,
    ocr_weight=0.0, crop_modules=8, swatches=4,
)  # fmt: skip

PRESETS: dict[str, dict[str, Config]] = {
    "compact": {
        "words": Config(_COMPACT_WORDS, TrainingConfig(20_000, 8, 0.004, content_target=0.008)),
        "qr": Config(_COMPACT_QR, TrainingConfig(20_000, 4, 0.004)),
        "ocr": Config(_COMPACT_OCR, TrainingConfig(40_000, 64, 0.02)),
        "ink": Config(_COMPACT_INK, TrainingConfig(12_000, 32, 0.02)),
        "line": Config(_COMPACT_LINE, TrainingConfig(40_000, 16, 0.02)),
        "enlarger": Config(_COMPACT_ENLARGER, TrainingConfig(10_000, 8, 0.01, head_channels=48)),
    },
    "paper": {
        "words": Config(
            _PAPER_WORDS,
            TrainingConfig(
                225_000, 16, 0.002, ocr_weight=1.0, discriminator=(64, 128, 128, 256, 256, 512, 512)
            ),
        ),
        "qr": Config(
            _PAPER_QR, TrainingConfig(300_000, 32, 0.002, discriminator=(16, 32, 64, 128, 256, 256, 256))
        ),
        "ocr": Config(_PAPER_OCR, TrainingConfig(1_200_000, 64, 0.02)),
    },
    "tiny": {
        "words": Config(narrowed(replace(_COMPACT_WORDS, alphabet=ASCII), 32), _TINY),
        "qr": Config(narrowed(_COMPACT_QR, 32), _TINY),
        "ocr": Config(narrowed(_COMPACT_OCR, 32), _TINY),
        "ink": Config(narrowed(_COMPACT_INK, 32), _TINY),
        "line": Config(narrowed(_COMPACT_LINE, 32), _TINY),
        "enlarger": Config(narrowed(_COMPACT_ENLARGER, 32), _TINY),
    },
}
