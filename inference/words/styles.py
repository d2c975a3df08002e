"""Choosing a word's typeface and appearance: by seed, from a style file, or after photographs."""

from dataclasses import dataclass

import numpy as np

from config import ASCII
from plumbing.pictures import LUMA

COLOURS = 6  # an appearance begins with the ink's and the ground's RGB
LEAST_CONTRAST = 0.3  # the distance between those two, on the [-1, 1] scale
LEAST_BRIGHTNESS = 0.22  # the same in grey, which is all that many readers see
# Of the typefaces and appearances, ranked by how well they read, the share that seeds choose from.
CLEAR_FACES, CLEAR_APPEARANCES = 0.6, 0.2
SCENE_FACES, SCENE_APPEARANCES = 0.96, 0.8
MATCHED_FACES = 0.9
TEXTURE_JITTER = 0.1


@dataclass(frozen=True, eq=False)
class WordStyle:
    typeface: np.ndarray
    appearance: np.ndarray
    face: int  # the known typeface nearest to `typeface`

    @property
    def colours(self) -> np.ndarray:
        """[(ink, ground), RGB] from 0 to 255."""
        return 127.5 * (self.appearance[:COLOURS].reshape(2, 3) + 1)

    @property
    def vector(self) -> np.ndarray:
        return np.concatenate([self.typeface, self.appearance])


def with_contrast(appearance: np.ndarray, least: float = LEAST_CONTRAST) -> np.ndarray:
    """The appearance with its two colours moved apart, if they are too near for the ink to be seen."""
    ink, ground = appearance[:3], appearance[3:COLOURS]
    distance = float(np.linalg.norm(ink - ground))
    if distance >= least:
        return appearance
    half = (ink - ground) * (least / 2 / distance) if distance > 1e-3 else np.full(3, -least / 12**0.5)
    middle = np.clip((ink + ground) / 2, np.abs(half) - 1, 1 - np.abs(half))
    return np.concatenate([middle + half, middle - half, appearance[COLOURS:]]).astype(np.float32)


def with_brightness(appearance: np.ndarray, least: float = LEAST_BRIGHTNESS) -> np.ndarray:
    """The appearance with its two colours moved towards white and black, until they differ in grey."""
    colours = appearance[:COLOURS].reshape(2, 3)
    luma = colours @ LUMA
    if abs(luma[0] - luma[1]) >= least:
        return appearance
    ends = np.array([[1], [-1]]) * (1 if luma[0] > luma[1] else -1)
    share = (least - abs(luma[0] - luma[1])) / (2 - abs(luma[0] - luma[1]))
    return in_colours(appearance, colours + share * (ends - colours))


def in_colours(appearance: np.ndarray, colours: np.ndarray) -> np.ndarray:
    return np.concatenate([colours.ravel(), appearance[COLOURS:]], dtype=np.float32)


def _best(scores: np.ndarray, share: float) -> np.ndarray:
    return scores >= np.quantile(scores, 1 - share)


class StyleTables:
    """What a words model knows besides its networks."""

    def __init__(self, weights: dict[str, np.ndarray], alphabet: str) -> None:
        self.typefaces, self.appearances = weights["typefaces"], weights["appearances"]
        self.coverage = weights["coverage"] > 0
        self.places = {
            character: place for place, character in enumerate(alphabet) if self.coverage[:, place].any()
        }
        self._directions = self.typefaces / np.linalg.norm(self.typefaces, axis=1, keepdims=True)
        self._mean_texture = self.appearances[:, COLOURS:].mean(0)
        completeness = self.coverage[:, [alphabet.index(character) for character in ASCII]].mean(1)
        complete = completeness >= min(0.97, completeness.max())
        face_scores, scores = weights["face_legibility"], weights["appearance_legibility"]

        def best_complete(share: float) -> np.ndarray:
            return complete & (face_scores >= np.quantile(face_scores[complete], 1 - share))

        self.dependable = best_complete(MATCHED_FACES)  # what a photograph's typeface is matched among
        self._clear_faces = np.flatnonzero(best_complete(CLEAR_FACES))
        # The faces nearest to the mean are the grotesques of most signs; scripts lie far out.
        self._oddity = np.argsort(np.argsort(-self._directions @ self._directions.mean(0))) / len(face_scores)
        self._scene_faces = _best(face_scores, SCENE_FACES)
        # ASTER also reads colour on colour, which people and grey readers find hard.
        brightness = np.abs((self.appearances[:, :3] - self.appearances[:, 3:COLOURS]) @ LUMA)
        self._clear = np.flatnonzero(
            _best(scores * np.minimum(brightness, 2 * LEAST_CONTRAST), CLEAR_APPEARANCES)
        )
        self._scene = np.flatnonzero(_best(scores, SCENE_APPEARANCES))

    @property
    def style_size(self) -> int:
        return self.typefaces.shape[1] + self.appearances.shape[1]

    def of_face(self, face: int, appearance: np.ndarray) -> WordStyle:
        return WordStyle(self.typefaces[face], appearance, int(face))

    def of_vector(self, vector: np.ndarray) -> WordStyle:
        typeface, appearance = np.split(vector.astype(np.float32), [self.typefaces.shape[1]])
        return WordStyle(typeface, with_contrast(appearance), int(np.argmax(self._directions @ typeface)))

    def _appearance(self, choices: np.ndarray, rng: np.random.Generator, psi: float) -> np.ndarray:
        appearance = self.appearances[choices[rng.integers(len(choices))]].copy()
        texture = appearance[COLOURS:] + TEXTURE_JITTER * rng.standard_normal(len(self._mean_texture))
        appearance[COLOURS:] = self._mean_texture + psi * (texture - self._mean_texture)
        return appearance

    def clear(self, rng: np.random.Generator, psi: float) -> WordStyle:
        """A style that any word reads well in. It depends on no text."""
        appearance = with_contrast(self._appearance(self._clear, rng, psi), 2 * LEAST_CONTRAST)
        return self.of_face(self._clear_faces[rng.integers(len(self._clear_faces))], appearance)

    def scene_appearance(
        self, rng: np.random.Generator, psi: float, recolour: bool, clear: bool
    ) -> np.ndarray:
        """Any that the streets show, hard ones included, unless it must be `clear`."""
        appearance = self._appearance(self._clear if clear else self._scene, rng, psi)
        if recolour and rng.random() < 0.5:  # a few thousand photographs hold few colour pairs
            colours = appearance[:COLOURS].reshape(2, 3)[:, rng.permutation(3)]
            appearance[:COLOURS] = (colours[::-1] if rng.random() < 0.3 else colours).ravel()
        return appearance

    def plain_logits(self, variety: float) -> np.ndarray:
        """For `face_for`: at 1 all typefaces are alike, and towards 0 only the plainest are drawn."""
        return self._oddity * (1 - 1 / max(variety, 0.15) ** 2)

    def face_for(self, text: str, rng: np.random.Generator, logits: np.ndarray | None = None) -> int:
        """A typeface that has the most of `text`'s glyphs: any such, or one drawn by `logits`."""
        held = self.coverage[
            :, [self.places[character] for character in text if character in self.places]
        ].sum(1)
        held = 2 * held + self._scene_faces
        faces = np.flatnonzero(held == held.max())
        if logits is None:
            return int(faces[rng.integers(len(faces))])
        weights = np.exp(logits[faces] - logits[faces].max()).cumsum()
        return int(faces[weights.searchsorted(rng.random() * weights[-1])])

    def stand_ins(self, style: WordStyle, count: int) -> np.ndarray:
        """Dependable typefaces: first those most like `style`'s, and then the plainest."""
        nearest, plainest = np.argsort(-self._directions @ style.typeface), np.argsort(self._oddity)
        return np.concatenate([order[self.dependable[order]][: count // 2] for order in (nearest, plainest)])

    def glyph_keys(self, text: str, style: WordStyle) -> list[tuple[int, bytes]]:
        """Each character's place and typeface. The nearest typeface lends a glyph that this one lacks."""
        own, keys = style.typeface.tobytes(), []
        for character in text:
            place = self.places[character]
            if self.coverage[style.face, place]:
                keys.append((place, own))
            else:
                likeness = np.where(self.coverage[:, place], self._directions @ style.typeface, -np.inf)
                keys.append((place, self.typefaces[np.argmax(likeness)].tobytes()))
        return keys
