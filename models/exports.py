"""What is computed with trained networks, as functions that `models.graphs` runs. This loads Keras."""

from keras import ops

from aster_ocr.aster import Aster
from aster_ocr.likelihood import cross_entropy
from models.enlarger import EnlargerNet
from models.generators import QrModel, WordModel
from models.ink_net import InkNet
from models.layers import Tensor, to_bytes, to_signed


def glyphs(model: WordModel, precision: str, characters: Tensor, typefaces: Tensor) -> tuple[Tensor, Tensor]:
    return model.pen.ink(characters, typefaces, precision)


def word(model: WordModel, precision: str, masks: Tensor, appearances: Tensor, noise: Tensor) -> Tensor:
    cover = ops.cast(masks, "float32") * (1 / 255)
    return to_bytes(model(cover, appearances, noise, precision=precision))


def word_style(model: WordModel, precision: str, frames: Tensor, colours: Tensor) -> tuple[Tensor, Tensor]:
    pictures = to_signed(frames)
    return model.face_logits(pictures, colours, precision), model.appearance(pictures, colours, precision)


def code(
    model: QrModel, precision: str, raster: Tensor, style: Tensor, noise: Tensor, *subject: Tensor
) -> Tensor:
    """`subject` is a picture and its presence, or nothing."""
    shown = (to_signed(subject[0]), subject[1]) if subject else ()
    return to_bytes(model(raster, model.painter.latent_encoder(style), noise, *shown, precision=precision))


def code_style(model: QrModel, precision: str, swatches: Tensor, palettes: Tensor) -> Tensor:
    return model.style(to_signed(swatches), palettes, precision)


def enlarged(model: EnlargerNet, precision: str, tiles: Tensor, noise: Tensor) -> Tensor:
    return to_bytes(model(to_signed(tiles), noise, precision=precision))


def ink(model: InkNet, precision: str, pictures: Tensor) -> Tensor:
    return ops.sigmoid(model(to_signed(pictures), precision=precision))


def reading(model: Aster, precision: str, pictures: Tensor) -> Tensor:
    return model(to_signed(pictures), precision=precision)


def misreading(model: Aster, precision: str, pictures: Tensor, tokens: Tensor) -> Tensor:
    return cross_entropy(model(to_signed(pictures), tokens, precision=precision), tokens)
