"""The pen: TextBoxGAN's generator."""

from keras import ops

from config import PenConfig
from lettering.glyphs import METRICS
from models.latent_encoder import LatentEncoder
from models.layers import Dense, Network, Tensor, like, normal
from models.randomness import Randomness
from models.synthesis import Synthesis

LOGIT_GAIN = 4  # equalised layers give values near 1, and sure ink needs far larger logits
STEEPNESS = 1.4  # so that an unsure stroke is not a grey smear
BOLDNESS = 0.2  # so that a hairline that is as likely as not is kept


def ink_share(logits: Tensor) -> Tensor:
    return ops.sigmoid(STEEPNESS * logits + BOLDNESS)


class WordEncoder(Network):
    """Turns each character into a block of features, and sets the blocks side by side.

    With hidden layers it sees the style too, so that the typeface can change a letter's structure,
    and it predicts each glyph's box and advance.
    """

    def __init__(self, config: PenConfig, characters: int) -> None:
        super().__init__()
        self.block, self.dropout = tuple(config.block), config.dropout
        rows, columns, channels = config.block
        self.embedding = self.learned(normal(characters, config.embedding))
        sizes = [config.embedding + (config.latent.w_dim if config.hidden else 0), *config.hidden]
        self.hidden = [Dense(sizes[index], size, activate=True) for index, size in enumerate(config.hidden)]
        self.to_block = Dense(sizes[-1], rows * columns * channels)
        if config.hidden:
            self.box_hidden = Dense(sizes[0], sizes[1] // 2, activate=True)
            self.to_box = [
                Dense(sizes[1] // 2, sizes[1] // 2, activate=True),
                Dense(sizes[1] // 2, METRICS, scale=0.1),
            ]

    def call(
        self, characters: Tensor, w: Tensor = None, *, precision: str, random: Randomness | None = None
    ) -> tuple[Tensor, Tensor]:
        """`characters` is [batch, length]: places in the alphabet, and -1 for padding."""
        x = ops.take(self.embedding, ops.maximum(characters, 0), axis=0)
        x = x * like(characters >= 0, x)[..., None]
        if random is not None and self.dropout:
            x = x * like(random.uniform(*x.shape) >= self.dropout, x) / (1 - self.dropout)
        boxes = None
        if self.hidden:
            x = ops.concatenate([x, ops.repeat(w[:, None], x.shape[1], axis=1)], -1)
            # In float32: bfloat16 shows as uneven lines.
            boxes = self.to_box[1](self.to_box[0](self.box_hidden(x)))
        x = ops.cast(x, precision)
        for layer in self.hidden:
            x = layer(x)
        rows, columns, channels = self.block
        length = characters.shape[1]
        blocks = ops.reshape(ops.relu(self.to_block(x)), (-1, length, rows, columns, channels))
        return ops.reshape(
            ops.transpose(blocks, (0, 2, 1, 3, 4)), (-1, rows, length * columns, channels)
        ), boxes


class Pen(Network):
    def __init__(self, config: PenConfig, characters: int) -> None:
        super().__init__()
        self.max_characters = config.max_characters
        self.latent_encoder = LatentEncoder(config.latent)
        self.word_encoder = WordEncoder(config, characters)
        self.synthesis = Synthesis(config.synthesis, config.block[2], config.latent.w_dim)

    def call(
        self, characters: Tensor, w: Tensor, noise: Tensor = None, *, precision: str
    ) -> tuple[Tensor, Tensor]:
        features, boxes = self.word_encoder(characters, w, precision=precision)
        return self.synthesis(features, w, noise), boxes

    def glyphs(self, characters: Tensor, typefaces: Tensor, precision: str) -> tuple[Tensor, Tensor]:
        """Ink logits [count, side, side] and metrics [count, METRICS]: each glyph is a word of its own."""
        logits, boxes = self(characters[:, None], self.latent_encoder(typefaces), precision=precision)
        return LOGIT_GAIN * logits[..., 0], boxes[:, 0]

    def ink(self, characters: Tensor, typefaces: Tensor, precision: str) -> tuple[Tensor, Tensor]:
        """As `glyphs`, but as bytes of ink."""
        logits, metrics = self.glyphs(characters, typefaces, precision)
        return ops.cast(255 * ink_share(logits) + 0.5, "uint8"), metrics

    def noise_shape(self, length: int) -> tuple[int, int, int]:
        rows, columns, _ = self.word_encoder.block
        return rows, length * columns, self.synthesis.noise_depth
