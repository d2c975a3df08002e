"""Reading with a CTC recogniser in ONNX Runtime, as PaddleOCR and RapidOCR do."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import onnxruntime

from models.ctc import Frames
from models.onnx_files import LEAST_WIDTH, Recogniser
from models.readers import Constraint, Reading
from plumbing.errors import InputError
from plumbing.workers import worker_count

WIDEST = 3200


def prepared(picture: np.ndarray, height: int, width: int) -> tuple[np.ndarray, int]:
    """Scale RGB bytes to BGR [height, width, 3] in [-1, 1], padded with zeros.

    Also returns the used width.
    """
    used = min(math.ceil(height * picture.shape[1] / len(picture)), width)
    padded = np.zeros((height, width, 3), np.float32)
    padded[:, :used] = cv2.resize(picture, (used, height))[..., ::-1] * np.float32(1 / 127.5) - 1
    return padded, used


class OnnxReader:
    """Pictures are padded to `least_width`. A lower one is quicker, and reads a little differently."""

    def __init__(self, recogniser: Recogniser, least_width: int = LEAST_WIDTH) -> None:
        self._least_width = least_width
        self.recogniser, self._characters = recogniser, recogniser.characters
        self._known, self._input, self._size = set(self._characters), recogniser.input.name, recogniser.size
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4  # a picture for each core is quicker
        onnxruntime.disable_telemetry_events()
        try:
            content = recogniser.model.SerializeToString()
            self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
            self._frames(np.zeros((8, 8, 3), np.uint8))
        except Exception as error:  # its errors share no class
            raise InputError(f"the recogniser cannot be run: {' '.join(str(error).split())[:300]}") from None

    def _frames(self, picture: np.ndarray) -> Frames:
        height, fixed = self._size
        width = fixed or int(np.clip(height * picture.shape[1] / len(picture), self._least_width, WIDEST))
        padded, used = prepared(picture, height, width)
        [[probabilities]] = self._session.run(None, {self._input: padded.transpose(2, 0, 1)[None]})
        if probabilities.shape[1] != len(self._characters) or probabilities.min() < 0:
            raise ValueError("its output is not a probability for the blank, each character and the space")
        return Frames.of(probabilities, self._characters, width / used / len(probabilities))

    def frames(self, pictures: Sequence[np.ndarray]) -> list[Frames]:
        with ThreadPoolExecutor(worker_count(None)) as pool:
            return list(pool.map(self._frames, pictures))

    def can_read(self, text: str) -> bool:
        return self._known.issuperset(text)

    def read(self, pictures: Sequence[np.ndarray]) -> list[Reading]:
        return [frames.greedy() for frames in self.frames(pictures)]

    def candidates(
        self, pictures: Sequence[np.ndarray], constraint: Constraint | None
    ) -> list[list[Reading]]:
        seen = [one.within(constraint) if constraint else one for one in self.frames(pictures)]
        found = ([frames.aligned(text) for text in frames.likeliest(constraint)] for frames in seen)
        return [sorted(readings, key=lambda one: -one.confidence) for readings in found]

    def align(self, pictures: Sequence[np.ndarray], texts: Sequence[str]) -> list[Reading]:
        pairs = zip(self.frames(pictures), texts, strict=True)
        return [frames.aligned(text) for frames, text in pairs]
