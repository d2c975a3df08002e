"""Finding a picture's subject, and framing a square around it."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from plumbing.errors import InputError
from plumbing.pictures import LUMA, OWN_INFO
from qr_codes.colors import WHITE, Palette
from qr_codes.tones import smooth_step

SEARCH_PX, MAP_PX = 320, 64
KEPT_PX = 1600  # of the framed square, unless the code is larger
MAPS = f"{OWN_INFO}subject"
FACE_FINDERS = {
    "haarcascade_frontalface_alt2.xml": (0, -22, 22),
    "haarcascade_frontalcatface_extended.xml": (0,),
}
FACE_SHARE = 0.36  # of the frame's side, that a small face is enlarged towards
FACES_SHARE = 0.55  # the most that the faces together should take
FACE_WEIGHT = 2.2
OVERHANG = 0.18  # of the frame's side, that may lie past the picture's edge, to bring a face to the middle
SUBJECT_SHARE = 0.72
MOST_ZOOM = 1.5
SUBJECT_HEIGHT = 0.44  # a little above the middle: the message's own modules fill a band, best at the foot
DARKEST_SUBJECT = 0.36  # the median luma below which a photograph is lifted
WHOLE_SHARE = 0.66  # of the frame's side, for a drawing that is shown whole, clear of the finders


@dataclass(frozen=True, eq=False)
class Subject:
    """A picture, the square of it that a code shows, and what matters in that square."""

    picture: Image.Image  # RGB
    weights: np.ndarray  # [MAP_PX, MAP_PX], from near 0 to 1, and more on faces
    ground: np.ndarray  # [MAP_PX, MAP_PX], 1 on a drawing's plain ground

    def pixels(self, side: int) -> np.ndarray:
        return np.asarray(self.picture.resize((side, side), Image.Resampling.LANCZOS, reducing_gap=3))

    def middle(self, share: float) -> Subject:
        """Keep this share of the picture's side."""
        edge, side = (1 - share) / 2 * self.picture.width, round(share * self.picture.width)
        window = (edge, edge, self.picture.width - edge, self.picture.height - edge)
        return replace(self, picture=self.picture.resize((side, side), box=window)) if share < 1 else self

    def faces(self) -> np.ndarray:
        return smooth_step((self.weights - 1.1) / 0.8) * (self.weights.max() > 2)

    def presence(self) -> np.ndarray:
        """From 0 to 1: where a painting should show the picture, and not only its own style."""
        return smooth_step((self.weights - 0.05) / 0.4)

    def deep_colour(self) -> np.ndarray:
        """A dark of the picture's own strongest hue, for the anchors."""
        pixels = self.pixels(MAP_PX).reshape(-1, 3) / np.float32(255)
        chroma = pixels - (pixels @ LUMA)[:, None]
        weights = np.square(chroma).sum(1) * self.weights.ravel() + 1e-6
        return (0.11 + 0.4 * weights @ chroma / weights.sum()).clip(0, 1)

    def lifting(self) -> float:
        """Find the gamma that lifts a dark subject towards mid-grey, to give it some light modules."""
        luma = self.pixels(MAP_PX) @ LUMA / 255
        if np.quantile(luma, 0.85) > 0.8:  # its darks are meant, as a drawing's are
            return 1.0
        middle = float(np.quantile(luma, 0.5, weights=self.weights**2, method="inverted_cdf"))
        return float(np.clip(np.log(DARKEST_SUBJECT) / np.log(np.clip(middle, 0.01, 0.99)), 0.55, 1))

    def lifted(self, gamma: float) -> Subject:
        return replace(self, picture=self.picture.point(lambda tone: 255 * (tone / 255) ** gamma))

    def in_tones_of(self, palette: Palette) -> Subject:
        """In grey, over the range from the palette's ink to its light."""
        ink, light = (255 * float(colour @ LUMA) for colour in (palette.ink, palette.light))
        grey = ImageOps.autocontrast(self.picture.convert("L"), 0.5)
        return replace(self, picture=grey.point(lambda tone: ink + tone * (light - ink) / 255).convert("RGB"))


def framed_subject(picture: Image.Image, paper: np.ndarray, focus: Sequence[float] | None = None) -> Subject:
    """Frame an RGBA picture and lay it on the paper. `focus` is in shares of its width and height."""
    return subject_of(framed(picture, focus), paper)


def subject_of(square: Image.Image, paper: np.ndarray) -> Subject:
    """Lay a picture from `framed` on the paper."""
    weights, ground = _maps(square)
    return Subject(_flattened(square, paper)[0], weights, ground)


def _maps(square: Image.Image) -> np.ndarray:
    try:
        maps = np.frombuffer(base64.b64decode(square.info[MAPS]), "<f2").reshape(2, MAP_PX, MAP_PX)
    except ValueError:
        raise InputError("the picture's record of its subject is damaged") from None
    return np.nan_to_num(maps.astype(np.float32)).clip(0, 4)


def unframed_subject(square: Image.Image) -> Subject:
    """Take a square of RGB as it is."""
    small = np.asarray(square.resize((SEARCH_PX, SEARCH_PX), Image.Resampling.BOX))
    grey = cv2.resize(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), (MAP_PX, MAP_PX), interpolation=cv2.INTER_AREA)
    # Where it is plainly light or dark, toning would only smudge it, so it is left as a drawing's ground is.
    is_plain = cv2.erode(((grey > 205) | (grey < 50)).view(np.uint8), np.ones((3, 3), np.uint8))
    is_plain = is_plain * (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) < 30)
    weights = cv2.resize(0.3 + 0.5 * interest(small), (MAP_PX, MAP_PX))
    return Subject(square, weights, is_plain.astype(np.float32))


def interest(small: np.ndarray) -> np.ndarray:
    """Weigh the parts of a picture of about SEARCH_PX: up to 1 for what stands out, and more for faces."""
    faces = (
        _blob(small.shape, one[:2] + one[2:] / 2, 0.55 * one[2], 2 * FACE_WEIGHT) for one in _faces(small)
    )
    return np.max([_distinctness(small), *faces], 0)


def framed(picture: Image.Image, focus: Sequence[float] | None = None, most_px: int = KEPT_PX) -> Image.Image:
    """Cut out the square that a code shows, with the subject's maps in its `info`.

    A recipe keeps this square and nothing else of the picture, and framing it again changes nothing.
    """
    return framing(picture, focus, most_px)(picture)


def framing(
    picture: Image.Image, focus: Sequence[float] | None, most_px: int
) -> Callable[[Image.Image], Image.Image]:
    """Choose the square for `framed`, and return what cuts it out of any frame of the same clip."""
    if MAPS in picture.info and focus is None and picture.width == picture.height:
        return lambda frame: frame
    flat, is_cut_out = _flattened(picture, WHITE)
    search = flat.copy()
    search.thumbnail((SEARCH_PX, SEARCH_PX))
    small, scale = np.asarray(search), flat.width / search.width
    size = np.array(search.size, float)
    ground, drawn = _plain_ground(small)
    weights = _distinctness(small)
    faces = _faces(small) if focus is None else np.zeros((0, 4))
    side, overhang, cared_for = size.min(), OVERHANG, np.zeros_like(weights)
    if focus is not None:
        centre = np.array(focus) * size
        weights, cared_for = 0.3 * weights, _blob(small.shape, centre, 0.2 * side, 1)
    elif len(faces):
        low, high = faces[:, :2].min(0), (faces[:, :2] + faces[:, 2:]).max(0)
        centre, extent = (low + high) / 2, (high - low).max()
        side = np.clip(
            extent / FACE_SHARE,
            side / MOST_ZOOM**2,
            np.clip(extent / FACES_SHARE, side, side * (1 + OVERHANG)),
        )
        cared_for = np.max(
            [_blob(small.shape, face[:2] + face[2:] / 2, 0.48 * face[2], FACE_WEIGHT) for face in faces], 0
        )
        weights = 0.6 * weights
    else:
        (centre, extent), overhang = _extent(weights), 0
        side = np.clip(extent / SUBJECT_SHARE, side / MOST_ZOOM, side)
    corner = np.clip(
        centre - side * np.array([0.5, SUBJECT_HEIGHT]), -overhang * side, size - (1 - overhang) * side
    )
    is_drawing = not len(faces) and (is_cut_out or ground is not None)
    if is_drawing and focus is None and drawn.any():
        left, top, width, height = cv2.boundingRect(drawn.astype(np.uint8))
        side = max(width, height) / WHOLE_SHARE
        corner = np.array([left + width / 2, top + height / 2]) - side * np.array([0.5, SUBJECT_HEIGHT])
    plain = (_in_frame(cv2.blur(drawn.astype(np.float32), (5, 5)), corner, side) == 0) & is_drawing
    # Whatever the subject, the eye goes to the middle and forgives the edges.
    off_centre = np.abs(np.linspace(-1, 1, MAP_PX, dtype=np.float32))
    middle = 1 / (1 + (np.hypot(off_centre[:, None] ** 3, off_centre**3) / 0.45) ** 3)
    weights = (0.03 + middle) * (0.4 + 0.6 * _in_frame(weights, corner, side)) + _in_frame(
        cared_for, corner, side
    )
    if is_drawing:
        weights = np.where(plain, 0.3 * weights, 1.5).astype(np.float32)

    def cut(frame: Image.Image) -> Image.Image:
        square = _square(frame, corner * scale, side * scale, ground, is_cut_out)
        square.thumbnail((most_px, most_px), Image.Resampling.LANCZOS)
        square.info = {MAPS: base64.b64encode(np.array([weights, plain], "<f2").tobytes()).decode()}
        return square

    return cut


def _flattened(picture: Image.Image, paper: np.ndarray) -> tuple[Image.Image, bool]:
    """The picture over the paper, or over a dark ground if it is a pale cut-out that the paper would hide."""
    pixels = np.asarray(picture.resize((MAP_PX, MAP_PX), Image.Resampling.BOX)) / 255
    alpha, is_cut_out = pixels[..., 3], pixels[..., 3].mean() < 0.98
    hidden = (alpha * (np.abs(pixels[..., :3] - paper).max(-1) < 0.2)).sum() > 0.7 * alpha.sum()
    ground = 0.16 * paper if is_cut_out and hidden else paper
    sheet = Image.new("RGBA", picture.size, tuple(np.rint(255 * ground).astype(int).tolist()))
    return Image.alpha_composite(sheet, picture).convert("RGB"), bool(is_cut_out)


def _rim(picture: np.ndarray) -> np.ndarray:
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])


def _plain_ground(small: np.ndarray) -> tuple[np.ndarray | None, np.ndarray]:
    """The rim's one colour if it has one, as drawings and logos do; and the pixels that differ from it."""
    colour = np.median(_rim(small), 0)
    differs = np.abs(small - colour).max(-1) > 12
    return (colour if _rim(differs).mean() < 0.02 else None), differs


def _distinctness(small: np.ndarray) -> np.ndarray:
    """High where colours are unlike the rim's, where detail is sharp, and towards the middle."""
    lab = cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) * np.array([0.6, 1, 1], np.float32)
    coarse = cv2.resize(lab, (MAP_PX // 2,) * 2, interpolation=cv2.INTER_AREA)
    distances = np.sort(np.linalg.norm(coarse[:, :, None] - _rim(coarse), axis=-1))
    unlike = distances[..., : distances.shape[-1] // 6].mean(-1)
    sharp = cv2.resize(np.abs(cv2.Laplacian(lab[..., 0], -1)), unlike.shape, interpolation=cv2.INTER_AREA)
    both = sum(
        share * np.minimum(x / (np.quantile(x, 0.96) + 1e-3), 1) for share, x in ((1, unlike), (0.5, sharp))
    )
    both = cv2.GaussianBlur(both * _blob(unlike.shape, np.full(2, MAP_PX / 4), MAP_PX / 5, 1), (0, 0), 1.2)
    return cv2.resize(both / (both.max() + 1e-6), small.shape[1::-1])


def _blob(shape: tuple[int, ...], centre: np.ndarray, radius: float, height: float) -> np.ndarray:
    rows, columns = np.indices(shape[:2]) + 0.5
    return (height * np.exp(-0.5 * (np.hypot(columns - centre[0], rows - centre[1]) / radius) ** 3)).astype(
        np.float32
    )


def _extent(weights: np.ndarray) -> tuple[np.ndarray, float]:
    """The centre and the longer side of a box that holds nearly all of the subject."""
    mass = np.maximum(weights - 0.35, 0)
    parts = cv2.connectedComponents((mass > 0).astype(np.uint8))[1]
    masses = np.bincount(parts.ravel(), mass.ravel())
    mass = mass * (masses >= 0.5 * masses.max())[parts] + 1e-9  # lesser patches are clutter
    low, high = np.array(
        [np.searchsorted(np.cumsum(mass.sum(axis)) / mass.sum(), (0.02, 0.98)) for axis in (0, 1)]
    ).T
    return (low + high) / 2, float((high - low).max())


def _faces(small: np.ndarray) -> np.ndarray:
    """[faces, (left, top, width, height)]: the largest face, and those of a like size."""
    grey = cv2.equalizeHist(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY))
    least = max(min(grey.shape) // 9, 20)
    for name, tilts in FACE_FINDERS.items():
        finder = cv2.CascadeClassifier(str(Path(cv2.__file__).with_name("data") / name))  # type: ignore[attr-defined]
        found = []
        for tilt in tilts:  # the cascades know only upright faces
            turn = cv2.getRotationMatrix2D((grey.shape[1] / 2, len(grey) / 2), tilt, 1)
            turned = cv2.warpAffine(grey, turn, grey.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
            for left, top, width, _ in finder.detectMultiScale(
                turned, 1.1, 10 if tilt else 6, minSize=(least, least)
            ):
                centre = cv2.invertAffineTransform(turn) @ np.array([left + width / 2, top + width / 2, 1])
                found.append((*(centre - width / 2), width, width))
        if len(faces := np.array(found, float)):
            return faces[faces[:, 2] > 0.6 * faces[:, 2].max()]
    return np.zeros((0, 4))


def _square(
    picture: Image.Image, corner: np.ndarray, side: float, ground: np.ndarray | None, is_cut_out: bool
) -> Image.Image:
    """Past the picture's edges it shows the plain ground, or else those edges drawn out and blurred."""
    left, top = np.rint(corner).astype(int).tolist()
    side = max(round(side), 1)
    if is_cut_out:
        square = Image.new("RGBA", (side, side))
    elif ground is None:
        scale = MAP_PX / side
        width, height = (max(round(length * scale), 1) for length in picture.size)
        small = np.asarray(picture.resize((width, height), Image.Resampling.BOX))
        view = np.hstack([np.eye(2), -corner[:, None] * scale])
        beyond = cv2.warpAffine(small, view, (MAP_PX, MAP_PX), borderMode=cv2.BORDER_REPLICATE)
        square = Image.fromarray(cv2.blur(beyond, (3, 3))).resize((side, side), Image.Resampling.BILINEAR)
    else:
        square = Image.new("RGBA", (side, side), tuple(ground.astype(int).tolist()))
    square.paste(picture, (-left, -top))
    return square


def _in_frame(plane: np.ndarray, corner: np.ndarray, side: float) -> np.ndarray:
    view = np.hstack([np.eye(2), -corner[:, None]]) * MAP_PX / side
    return cv2.warpAffine(plane.astype(np.float32), view, (MAP_PX, MAP_PX))
