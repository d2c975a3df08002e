"""What real decoders make of QR-GAN's pictures: inside a step, and in reports."""

from collections.abc import Callable, Sequence

import numpy as np

from models.backend import ON_JAX
from models.chunks import in_chunks
from models.compiled import compiled
from models.generators import PaperQrModel
from models.layers import Tensor, to_bytes
from qr_codes import decoders
from qr_codes.encoding import Code
from qr_codes.published import SIDE, code_raster, random_code

QUICK_DECODERS = ("zxing", "zbar")  # the other two would slow every step


def _verdicts(views: np.ndarray, messages: np.ndarray) -> np.ndarray:
    quick = [decode for name, decode in decoders.installed().items() if name in QUICK_DECODERS]
    texts = [bytes(message).decode().rstrip() for message in np.asarray(messages)]
    reads = [
        [decode(view) == text for decode in quick] for view, text in zip(np.array(views), texts, strict=True)
    ]
    return np.array(reads, np.float32).mean(1)


def real_verdicts(views: Tensor, messages: Tensor) -> Tensor:
    """Inside a step: the share of real decoders that read each grey view's message (space-padded bytes)."""
    if ON_JAX:
        import jax

        return jax.pure_callback(
            _verdicts, jax.ShapeDtypeStruct(views.shape[:1], np.float32), to_bytes(views), messages
        )
    import tensorflow as tf

    shares = tf.numpy_function(_verdicts, [to_bytes(views), messages], tf.float32, stateful=False)
    return tf.ensure_shape(shares, views.shape[:1])


def code_sampler(model: PaperQrModel, precision: str) -> Callable[[int, int], tuple[list[Code], np.ndarray]]:
    """From a seed and count to random codes and their pictures in random styles, unchecked and unrepaired."""
    painter = model.painter
    paint = compiled(
        lambda rasters, z, noise: to_bytes(
            model(rasters, painter.latent_encoder(z), noise, precision=precision)
        ),
        learning=model,
    )

    def sample(seed: int, count: int) -> tuple[list[Code], np.ndarray]:
        rng = np.random.default_rng(seed)
        codes = [random_code(rng) for _ in range(count)]
        z = rng.standard_normal((count, painter.latent_encoder.z_dim), np.float32)
        noise = rng.standard_normal((count, *painter.noise_shape(SIDE, SIDE)), np.float32)
        return codes, in_chunks(paint, 1, np.stack([code_raster(code) for code in codes]), z, noise)

    return sample


def decode_rates(codes: Sequence[Code], pictures: Sequence[np.ndarray] | np.ndarray) -> dict[str, float]:
    """For each decoder, the share of pictures that it reads exactly, at one try."""
    readings = [decoders.read_all(picture) for picture in pictures]
    return {
        name: float(np.mean([read[name] == code.message for read, code in zip(readings, codes, strict=True)]))
        for name in decoders.installed()
    }
