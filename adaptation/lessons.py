"""The mixture that a recogniser learns from: labels, its own surest readings, and ScanGAN's pictures."""

from collections.abc import Sequence

import numpy as np

from adaptation.batches import Example
from adaptation.made import MadePictures
from adaptation.material import Material
from adaptation.request import AdaptRequest
from config import ASCII
from dataset_utils.sources.patterns import Patterns
from inference.transcripts import transcribe
from models.onnx_reader import OnnxReader
from plumbing.errors import OPTION, InputError

MOST_READ = 600  # unlabelled crops in a round
LEAST_CONFIDENCE = 0.8
LABEL_WEIGHT = 3.0  # beside a crop that has only the reader's own reading
ENOUGH_LABELS = 20  # to learn from alone, until the reader writes as they do
MADE_SHARE, FEW_LABELS = 0.5, 50  # with more labels, the real crops teach more than made pictures do
MOST_RIVALS = 400

Sources = list[tuple[float, Sequence[Example]]]


class Lessons:
    def __init__(self, material: Material, request: AdaptRequest) -> None:
        usual = MADE_SHARE * FEW_LABELS / max(len(material.labelled), FEW_LABELS)
        self._material = material
        self._made_share = usual if request.made_share is None else request.made_share
        self.patterns = Patterns(request.pattern) if request.pattern else None
        labels = [str(one.label) for one in material.labelled + material.held]
        others = [text for text in labels if self.patterns and not self.patterns.match(text)]
        if 2 * len(others) > len(labels):
            raise InputError(f"most labels do not match {OPTION.pattern}, such as {others[0]!r}")
        self.characters = set("".join(labels)) | (self.patterns.characters if self.patterns else set())
        self.counts = {"labelled": len(material.labelled), "read": 0, "made": 0}
        self._made = MadePictures(material, request.fonts, self.patterns) if self._made_share else None

    def rivals(self, reader: OnnxReader) -> set[str]:
        """List the characters that the reader is tempted by, since it must learn to pass them over."""
        samples = self._material.labelled + self._material.unlabelled
        peaks: dict[str, float] = {}
        for frames in reader.frames([one.picture for one in samples[:: len(samples) // 100 + 1]]):
            for character, peak in zip(frames.characters, frames.probabilities.max(0).tolist(), strict=True):
                peaks[character] = peaks.get(character, 0) + peak
        return {*ASCII, *sorted(peaks, key=peaks.__getitem__)[-MOST_RIVALS:]}

    def round(self, reader: OnnxReader, is_fresh: bool, seconds: float, rng: np.random.Generator) -> Sources:
        """Read the unlabelled crops again, and choose what to learn from until the next round."""
        labelled = [Example(one.picture, str(one.label)) for one in self._material.labelled]
        unlabelled = self._material.unlabelled * (not is_fresh or len(labelled) < ENOUGH_LABELS)
        pictures = [unlabelled[place].picture for place in rng.permutation(len(unlabelled))[:MOST_READ]]
        made = self._made.round(reader, seconds * self._made_share, rng) if self._made else []
        pairs = zip(pictures, transcribe(reader, pictures, self.patterns), strict=True)
        read = [Example(picture, one.text) for picture, one in pairs if one.confidence > LEAST_CONFIDENCE]
        if not (labelled or read or made):
            advice = f", or check {OPTION.pattern}" if self.patterns else ""
            raise InputError(f"the recogniser is sure of none of the crops: label some of them{advice}")
        self.counts["read"] = len(read)
        self.counts["made"] += len(made)
        real = (1 - self._made_share * bool(made)) / max(LABEL_WEIGHT * len(labelled) + len(read), 1)
        return [
            (real * LABEL_WEIGHT * len(labelled), labelled),
            (real * len(read), read),
            (self._made_share, made),
        ]
