"""A small CTC word reader with a fixed training budget. It shares nothing with ScanGAN's own OCR."""

import string
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Self

import cv2
import keras
import numpy as np
import tensorflow as tf

from plumbing.errors import InputError
from plumbing.labels import read_labelled
from plumbing.pictures import read_picture

ALPHABET = string.digits + string.ascii_lowercase  # class 0 is CTC's blank
HEIGHT, WIDTH = 32, 96
COLUMNS = WIDTH // 4
STEPS, BATCH_SIZE = 4000, 64
PEAK_LEARNING_RATE = 3e-3


def normalise(text: str) -> str:
    """The usual scene-text protocol: letters and digits only, without case or accents."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", text).lower() if letter in ALPHABET)


@dataclass(frozen=True)
class Crops:
    pictures: np.ndarray  # grey bytes [crops, HEIGHT, WIDTH]
    texts: list[str]

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The crops whose label holds a letter or a digit."""
        labelled = [(path, normalise(text)) for path, text in read_labelled(folder) if normalise(text)]
        if not labelled:
            raise InputError(f"no label in {folder} holds a Latin letter or a digit")
        return cls(np.stack([_grey(path) for path, _ in labelled]), [text for _, text in labelled])

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        pictures = np.concatenate([part.pictures for part in parts])
        return cls(pictures, [text for part in parts for text in part.texts])


def _grey(path: Path) -> np.ndarray:
    grey = cv2.cvtColor(read_picture(path), cv2.COLOR_RGB2GRAY)
    for size in ((WIDTH, grey.shape[0]), (WIDTH, HEIGHT)):  # an axis at a time: one may shrink as one grows
        shrinks = size[0] * size[1] < grey.size
        grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
    return grey


def fastest_precision() -> str:
    """bfloat16 is quicker where the CPU has it, and far slower where it is emulated."""
    cpu = Path("/proc/cpuinfo")
    return "mixed_bfloat16" if cpu.exists() and "avx512_bf16" in cpu.read_text() else "float32"


def _network(precision: str) -> keras.Model:
    def convolve(
        x: keras.KerasTensor, channels: int, kernel: tuple[int, int], **options: object
    ) -> keras.KerasTensor:
        x = keras.layers.Conv2D(channels, kernel, use_bias=False, dtype=precision, **options)(x)
        return keras.layers.ReLU(dtype=precision)(_BatchNorm(dtype=precision)(x))

    pictures = keras.Input((HEIGHT, WIDTH, 1))
    x = convolve(pictures, 32, (4, 4), strides=2, padding="same")
    x = convolve(x, 64, (3, 3), strides=2, padding="same")
    x = convolve(x, 64, (3, 3), padding="same")
    x = convolve(x, 128, (3, 3), strides=(2, 1), padding="same")
    x = convolve(x, 128, (4, 1))
    for _ in range(2):  # context along the word; a recurrent layer would cost more than all the rest
        x = keras.layers.Add(dtype=precision)([x, convolve(x, 128, (1, 3), padding="same")])
    x = keras.layers.Dropout(0.2, dtype=precision)(keras.layers.Reshape((COLUMNS, 128), dtype=precision)(x))
    return keras.Model(pictures, keras.layers.Dense(len(ALPHABET) + 1)(x))


class _BatchNorm(keras.layers.Layer):
    """TensorFlow's fused kernel, which Keras 3 does not use."""

    def build(self, shape: tuple[int, ...]) -> None:
        def weight(initializer: str, trainable: bool) -> keras.Variable:
            return self.add_weight(shape[-1:], initializer, trainable=trainable, autocast=False)

        self.scale, self.offset = weight("ones", True), weight("zeros", True)
        self.mean, self.variance = weight("zeros", False), weight("ones", False)

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return shape

    def call(self, x: tf.Tensor, training: bool = False) -> tf.Tensor:
        y, mean, variance = tf.compat.v1.nn.fused_batch_norm(
            x,
            self.scale,
            self.offset,
            self.mean,
            self.variance,
            is_training=training,
            exponential_avg_factor=0.05,
        )
        if training:
            self.mean.assign(mean)
            self.variance.assign(variance)
        return y


def _standardise(pictures: np.ndarray) -> np.ndarray:
    centred = pictures - pictures.mean((1, 2), np.float32, keepdims=True)
    return (centred / (centred.std((1, 2), keepdims=True) + 2))[..., None]


def _columns_needed(text: str) -> int:
    return 2 * len(text) - len(list(groupby(text)))  # a blank must part repeated letters


class CtcReader:
    def __init__(self, seed: int, precision: str | None = None) -> None:
        keras.utils.set_random_seed(seed)
        self._rng = np.random.default_rng(seed)
        self._network = _network(precision or fastest_precision())

    def train(self, crops: Crops, steps: int = STEPS, batch_size: int = BATCH_SIZE) -> None:
        """There is no augmentation, which would supply the variety that is being measured."""
        usable = [index for index, text in enumerate(crops.texts) if _columns_needed(text) <= COLUMNS]
        if not usable:
            raise InputError(f"every training label is over the limit of {COLUMNS} characters")
        labels = np.zeros((len(crops.texts), COLUMNS), np.int32)
        for index in usable:
            labels[index, : len(crops.texts[index])] = [ALPHABET.index(c) + 1 for c in crops.texts[index]]
        warm_up = steps // 20
        schedule = keras.optimizers.schedules.CosineDecay(
            0.0, steps - warm_up, warmup_target=PEAK_LEARNING_RATE, warmup_steps=warm_up
        )
        optimizer = keras.optimizers.AdamW(schedule, weight_decay=0.05, beta_2=0.99)
        weights = self._network.trainable_variables
        optimizer.build(weights)

        @tf.function(autograph=False)
        def step(pictures: tf.Tensor, classes: tf.Tensor) -> None:
            with tf.GradientTape() as tape:
                logits = self._network(pictures, training=True)
                sparse = tf.sparse.from_dense(classes)  # only sparse labels reach the native CTC kernel
                losses = tf.nn.ctc_loss(
                    sparse, logits, None, tf.fill([batch_size], COLUMNS), False, blank_index=0
                )
                loss = tf.reduce_mean(losses)
            optimizer.apply(tape.gradient(loss, weights), weights)

        epochs = -(-steps * batch_size // len(usable))
        order = np.concatenate([self._rng.permutation(usable) for _ in range(epochs)])
        for batch in order[: steps * batch_size].reshape(steps, batch_size):
            step(_standardise(crops.pictures[batch]), labels[batch])

    def read(self, pictures: np.ndarray) -> list[str]:
        texts = []
        for start in range(0, len(pictures), 256):
            classes = np.argmax(self._network(_standardise(pictures[start : start + 256])), axis=-1)
            texts += ["".join(ALPHABET[key - 1] for key, _ in groupby(row) if key) for row in classes]
        return texts

    def accuracy(self, crops: Crops) -> float:
        return float(np.mean(np.array(self.read(crops.pictures)) == np.array(crops.texts)))
