"""Choosing a code's version, mask, turn and padding so that its modules follow a subject."""

from dataclasses import dataclass

import numpy as np

from config import QUIET_ZONE
from qr_codes import tones
from qr_codes.encoding import MAX_VERSION, Code, data_bits, message_bits, smallest_version
from qr_codes.free_bits import following
from qr_codes.layout import block_places, correctable, middle_alignment
from qr_codes.subject import Subject
from qr_codes.thresholds import MODULE_PX, Thresholds
from qr_codes.toning import toning, visibility

BEST_VERSION = 6  # the largest with only one alignment pattern
WANTED_FREEDOM = 0.55  # the share of the data bits that should be free; the version grows until it is
LARGEST_GROWN = 13  # beyond this, modules get too fine to be worth it
THRESHOLD_VOTES = np.array([1, 1, 0.5, 0.5, 1], np.float32) / 4
TIMING_EMPHASIS, FORMAT_EMPHASIS, OUTER_EMPHASIS = 0.6, 1.5, 1.55
SPARED_SHARES = 0.34, 0.67  # of a block's correcting power, that may keep a subject clear, and a face
SUBJECT_WEIGHT = 0.55  # modules that weigh more than this are on the subject
SCATTER_SHARE, SCATTER_STEPS = 0.26, (0.5698, 0.7549)  # the plastic number's steps spread dots evenly
FACE = 1.6  # and more than this, on a face, which no timing pattern is let cross
FEATURES = 2.3  # and more than this, on its eyes, nose or mouth
LEAST_WEIGHT = 0.25  # for toning: however little a place matters, it must not be smudged


def freedom(message: str, level: str, version: int) -> float:
    return 1 - message_bits(message, version) / data_bits(version, level)


def scattered(modules: int) -> np.ndarray:
    rows, columns = np.indices((modules, modules))
    return (SCATTER_STEPS[0] * rows + SCATTER_STEPS[1] * columns) % 1 < SCATTER_SHARE


def picture_version(message: str, level: str, largest: int = MAX_VERSION) -> int:
    """The version that shows a picture best, up to `largest`; or else the smallest that holds the message."""
    roomy = (
        one for one in range(BEST_VERSION, LARGEST_GROWN) if freedom(message, level, one) >= WANTED_FREEDOM
    )
    return max(smallest_version(message, level), min(next(roomy, LARGEST_GROWN), largest))


@dataclass(frozen=True, eq=False)
class Arrangement:
    """Arrays have a value a module, with the quiet zone."""

    code: Code
    raster: np.ndarray  # for `toning`: 0 in anchors, and in modules that are left to error correction
    strays: np.ndarray  # modules whose tone is not the subject's
    solid: np.ndarray  # the anchors that are drawn, and the quiet zone


class Canvas:
    """A subject under the grid of one version, and which way each module would rather go."""

    def __init__(self, subject: Subject, version: int) -> None:
        self.subject, self.version, modules = subject, version, 17 + 4 * version
        side, inside = modules + 2 * QUIET_ZONE, np.pad(np.ones((modules, modules), np.float32), QUIET_ZONE)
        margin = QUIET_ZONE * MODULE_PX
        self.luma = self.luma_of(subject)
        weights = np.pad(tones.rescaled(subject.weights, modules * MODULE_PX).clip(0.01), margin, "edge")
        self.weights = np.maximum(weights, LEAST_WEIGHT)
        self.plain = np.pad(tones.rescaled(subject.ground, modules) > 0.9, QUIET_ZONE)  # a drawing's ground
        # Toning moves the thresholds, and with them the tone that a module near to one would rather have.
        change = np.zeros_like(self.luma)
        for _ in range(2):
            raster = inside * np.sign(self._leans(self.luma + change))
            change = toning(self.luma, raster, tones.blocky(inside, len(change)), self.weights, 10, change)
        symbol = (slice(QUIET_ZONE, -QUIET_ZONE),) * 2
        leans, hidden = self._leans(self.luma + change), tones.rescaled(visibility(self.luma), side)
        self._dark, self._weights = leans[symbol] < 0, tones.rescaled(weights, side)[symbol]
        self._costs = self._weights * ((np.abs(leans) + 0.1) * hidden**0.25)[symbol]
        # On a plain ground, scattered dots give thresholds something to go by, so it can stay clean.
        plain = self.plain[symbol]
        self._dark[plain] = ((tones.rescaled(self.luma, side)[symbol] < 0.5) ^ scattered(modules))[plain]

    def luma_of(self, subject: Subject) -> np.ndarray:
        luma = tones.split(subject.pixels((17 + 4 * self.version) * MODULE_PX))[0]
        return np.pad(luma, QUIET_ZONE * MODULE_PX, constant_values=1)

    def _leans(self, luma: np.ndarray) -> np.ndarray:
        """The paper's white would make every module at the edge lean dark, so it is left out."""
        margin = QUIET_ZONE * MODULE_PX
        luma = np.pad(luma[margin:-margin, margin:-margin], margin, "reflect")
        return np.tensordot(THRESHOLD_VOTES, Thresholds(luma).leads(luma).mean(0), 1)

    def arranged(self, message: str, level: str, seed: int, sparing: float = 1.0) -> Arrangement:
        """The seed shakes the costs a little. `sparing` scales the error correction that is spent."""
        costs = self._costs * np.random.default_rng(seed).lognormal(0, 0.25, self._costs.shape)
        costs *= 1 + 3 * (self._weights > FEATURES)
        options = following(message, level, self.version, self._dark, costs)
        _, code = min(options, key=lambda option: option[0] + costs[option[1].anchors].sum())
        parts, strays = code.layout, code.modules != self._dark
        emphasis = np.select(
            [
                parts.anchors | (parts.timing & (self._weights > FACE)),
                parts.timing,
                ~parts.data,
                self._weights < LEAST_WEIGHT,
            ],
            [0, TIMING_EMPHASIS, FORMAT_EMPHASIS, OUTER_EMPHASIS],
            1,
        )
        blemishes = strays * self._costs * self._weights * (self._weights > SUBJECT_WEIGHT)
        spared, on_faces = (int(sparing * one * correctable(self.version, level)) for one in SPARED_SHARES)
        for places in block_places(self.version, level, code.turns):
            harm = blemishes.take(places).sum(1)
            disfiguring = (strays & (self._weights > FEATURES)).take(places).any(1)
            worst = np.lexsort((-harm, ~disfiguring))[: np.clip(disfiguring.sum(), spared, on_faces)]
            emphasis.put(places[worst[harm[worst] > 0]], 0)
        left_out = middle_alignment(self.version) & (sparing == 1)  # it would lie on the subject
        return Arrangement(
            code,
            (code.signs * np.pad(emphasis, QUIET_ZONE)).astype(np.float32),
            np.pad(strays, QUIET_ZONE),
            np.pad(parts.anchors & ~left_out, QUIET_ZONE, constant_values=True),
        )
