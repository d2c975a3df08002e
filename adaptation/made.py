"""ScanGAN's own pictures for fine-tuning: new texts in the lettering of the crops."""

from pathlib import Path

import numpy as np

from adaptation.batches import Example
from adaptation.material import Material
from dataset_utils.sources.patterns import Patterns
from inference.like.domain import Domain
from inference.like.study import LEAST_USABLE, Study, spread
from inference.like.typefaces import Typefaces
from inference.words.generator import open_generator
from inference.words.typesetting import FontSetter, PenSetter
from lettering.fonts import faces_with, find_faces, system_faces
from models.readers import Reader

PICTURES_A_SECOND, MOST_PICTURES = 32, 5000  # of a round: about as many as training takes
MOST_FACES = 12


class MadePictures:
    """The kept-back crops lend nothing: neither letters, nor grounds, nor texts."""

    def __init__(self, material: Material, fonts: Path | None, patterns: Patterns | None) -> None:
        self._samples, self._patterns = spread(material.labelled + material.unlabelled), patterns
        labels, generator = "".join(one.label or "" for one in self._samples), open_generator()
        self._in_capitals = labels.isupper()  # whatever the pictures show
        lacking = {*labels, *(patterns.characters if patterns else ())} - generator.tables.places.keys()
        lacking = set(filter(str.isalpha, lacking))
        faces = (
            find_faces(fonts)
            if fonts
            else faces_with(lacking, system_faces())[:MOST_FACES]
            if lacking
            else []
        )
        self._typefaces = Typefaces(generator, FontSetter(faces) if faces else PenSetter(generator))
        self._study: Study | None = None

    def round(self, reader: Reader, seconds: float, rng: np.random.Generator) -> list[Example]:
        """Name the crops' letters with the reader as it now is, and draw for `seconds` of training."""
        self._study = self._study or Study([(one.name, one.picture, one.label) for one in self._samples])
        self._study.read(reader, self._patterns)
        if (
            len(self._study.usable) < LEAST_USABLE
            or not (domain := Domain(self._study, self._typefaces, self._patterns)).shapes
        ):
            return []
        count = min(int(PICTURES_A_SECOND * seconds) + 1, MOST_PICTURES)
        texts = filter(domain.can_draw, (domain.shapes.random_text(rng) for _ in range(count)))
        return [
            Example(domain.draw(text, rng).picture, text.upper() if self._in_capitals else text)
            for text in texts
        ]
