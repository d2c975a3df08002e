"""What is learned from a study, and drawing new texts with it."""

from collections import Counter
from functools import partial

import numpy as np

from dataset_utils.sources.patterns import Patterns
from inference.like.emblems import off_colour, restored
from inference.like.host import Host
from inference.like.letters import Letter
from inference.like.spacing import Spacing
from inference.like.specimens import Specimens
from inference.like.study import SURE, Studied, Study
from inference.like.texts import TextShapes
from inference.like.trust import LEAST_CERTAINTY, PLAIN_MARKS
from inference.like.typefaces import Typefaces
from inference.like.writing import Sort, Touch, write
from inference.words.typesetting import LONGEST_LINE, is_drawable, require_drawable, with_plain_spaces
from inference.words.word import DrawnWord
from lettering.glyphs import CAP_HEIGHT, LONGEST_PERIOD
from lettering.scripts import is_cuttable

VARIETY, FACE_VARIETY = 0.35, 0.012  # how far a choice of specimen, and of typeface, strays from the best
FACE_STRAY = 2.0  # times that, for a text that is all in a typeface
TYPEFACE_SHARE, WORN_SHARE = 0.4, 0.6  # of broad pictures, where the ground is plain as paper is
SCARCE = 3  # of broad pictures: see `Domain.sorts`
ALIKE_TYPEFACE = 0.19  # the most unlikeness at which typefaces may stand in for the crops' own letters
UNSUITABLE = 7.5  # a specimen that suits a crop worse gives way to a typeface
LEAST_PERIOD = 2.6  # pixels from stroke to stroke in a drawn letter
MOST_BLUR = 0.24  # in such periods
LEAST_TEXTS = 0.25  # of the crops: ASTER sees Latin letters in a few of any script
LEAST_MARKS = 3  # sure readings of a mark in its usual form, for texts to have it
BARRED = 30.0  # a host's fault that all but rules it out


class Domain:
    def __init__(self, study: Study, typefaces: Typefaces, patterns: Patterns | None) -> None:
        crops, self._unit, self._typefaces = study.usable, study.unit, typefaces
        self.specimens = Specimens(crops, typefaces.bears_out)
        labels = [one.text(()) for one in crops if one.label] + study.other_labels
        spelt = set("".join(labels)) or (patterns.characters if patterns else set(" ."))
        self._omits_spaces, self._omits_marks = " " not in spelt, all(map(str.isalnum, spelt - {" "}))
        signs = (one for crop in crops for one in crop.letters if one.text and one.text in PLAIN_MARKS)
        borne_out = Counter(one.text for one in signs if one.certainty > SURE and typefaces.bears_out(one))
        known = {*self.specimens.by_text, *(one for one, count in borne_out.items() if count >= LEAST_MARKS)}
        readings = [text for one in crops if not one.label and (text := one.text(known))]
        readings = [text.replace(" ", "" if self._omits_spaces else " ") for text in readings]
        self.shapes = TextShapes(
            labels + readings * bool(labels or len(readings) > LEAST_TEXTS * len(crops)), patterns
        )
        for crop in crops:  # small print can pass for a second row
            if len({one.row for one in crop.trusted}) < len(crop.found.lines) > 1 and readings + labels:
                crop.fault = "it may have two lines, and they were not read"
        strangers = list(map(self._strangers, crops))
        if 2 * sum(map(bool, strangers)) > len(crops):  # they are letters of a script that was not read
            strangers = [[] for _ in crops]
        self.hosts = [self._host(*pair, study.evenness) for pair in zip(crops, strangers, strict=True)]
        self._faces, self._face_costs, self._stretches = typefaces.fit(
            [crop.letters for crop in crops], set().union(*(crop.trusted for crop in crops))
        )
        self._has_typeface = bool(np.median(self._face_costs.min(1)) < ALIKE_TYPEFACE)
        self._table = np.array([host.figures(self._omits_spaces) for host in self.hosts]).T
        self._faults = np.array([BARRED**2 * bool(crop.fault) for crop in crops])

    def _host(self, crop: Studied, strangers: list[Letter], evenness: float) -> Host:
        tall = [one for one in crop.letters if not one.is_small]
        odd = off_colour(crop.found, tall) if 0 < 2 * len(strangers) < len(tall) else []
        emblems = [one for one in strangers if one in odd]
        letters = [one for one in crop.letters if one not in emblems]
        found = restored(crop.found, emblems, letters) if emblems else crop.found
        marks = [one for one in letters if self._omits_marks and self._is_mark(one, crop)]
        letters = [one for one in letters if one not in marks]
        if named := [place for place, one in enumerate(letters) if one.text and crop.trusted]:
            letters = letters[named[0] : named[-1] + 1]  # the rest was a frame or dirt
        spacing = crop.spacing if letters == crop.letters else Spacing.of(letters, evenness)
        return Host.of(found, letters, marks, spacing, crop.look, self._omits_spaces)

    def _strangers(self, crop: Studied) -> list[Letter]:
        """List what has no known letter's form, and was neither labelled nor surely read."""
        unsure = (one for one in crop.letters if one.certainty < LEAST_CERTAINTY[0] and not one.is_small)
        unnamed = (one for one in unsure if one not in crop.trusted and not (one.text and crop.label))
        return [one for one in unnamed if not self.specimens.by_text or self.specimens.has_none_like(one)]

    def _is_mark(self, letter: Letter, crop: Studied) -> bool:
        """A dot at half height is one. So is an emblem that is like no letter, if no letter is missing."""
        if letter.text or letter.is_small:
            return not letter.text and letter.box[3] < -0.2
        return (
            bool(crop.trusted)
            and crop.trusted == {one for one in crop.letters if one.text}
            and self.specimens.has_none_like(letter)
        )

    def _lacking(self, text: str) -> list[str]:
        """List what a typeface must draw."""
        if not is_cuttable(text):
            return [text]
        return [one for one in text if one not in self.specimens.by_text and not one.isspace()]

    def can_draw(self, text: str) -> bool:
        is_whole = is_drawable(partial(require_drawable, drawable=None, longest=LONGEST_LINE), text)
        return is_whole and all(map(self._typefaces.can_draw, self._lacking(text)))

    def _host_for(self, text: str, height: int | None, rng: np.random.Generator) -> int:
        """Prefer one with a text as long and parted alike, and that shows this one's strokes apart."""
        counts, breaks, rows, places, has_marks, sizes, fillings, blurs = self._table
        faults = self._faults + np.abs(np.log((counts + 1) / (len(text) + 1))) / 0.14
        spaces = [(place + 0.5) / len(text) for place, one in enumerate(text) if one.isspace()]
        if not is_cuttable(text) or len(text) < 4:
            faults += BARRED * breaks
        elif spaces or not self._omits_spaces:
            apart = np.abs(places[:, None] - [-1, *spaces]).min(1) * (breaks > rows)
            faults += BARRED * (np.maximum(breaks - rows - len(spaces), 0) + apart)
        elif not text.isalnum():
            faults += BARRED * has_marks
        drawn = (self._typefaces.letter(one, self._faces[0], self._unit) for one in self._lacking(text))
        period = min((one.period for one in drawn), default=LONGEST_PERIOD / CAP_HEIGHT)
        haze = np.maximum(LEAST_PERIOD / np.minimum(sizes, fillings * (height or np.inf)), blurs / MOST_BLUR)
        # Where few crops could show so fine a letter, the clearest third will do.
        faults += BARRED * np.maximum(haze / max(np.sort(haze)[len(haze) // 3], period) - 1, 0)
        return int((faults + np.log(rng.standard_exponential(len(faults)))).argmin())

    def sorts(
        self, text: str, index: int, rng: np.random.Generator, variety: float, copies: bool, scarce: float = 0
    ) -> list[Sort | None]:
        """Choose the letters for a host: specimens that suit it if it takes `copies`, or else a typeface.

        The typeface counts as `scarce` more specimens, so that one or two do not stand for a character.
        """
        host, narrowness = self.hosts[index], self.specimens.narrowness
        face = np.argmax(variety * FACE_VARIETY * rng.gumbel(size=len(self._faces)) - self._face_costs[index])

        def drawn(piece: str) -> Sort:
            letter = self._typefaces.letter(piece, self._faces[face], self._unit, host.weight, host.extent)
            return Sort(letter, letter.width * self._stretches[index, face], (0.03 * letter.is_small,) * 2)

        def sort(context: str) -> Sort | None:
            if (character := context[1]) not in self.specimens.by_text:
                return None if character == " " else drawn(character)
            one, cost = self.specimens.choose(context, index, variety * VARIETY, rng)
            is_scarce = scarce and rng.random() * (scarce + len(self.specimens.by_text[character])) < scarce
            if (cost > UNSUITABLE or is_scarce or not copies) and self._typefaces.can_draw(character):
                return drawn(character)
            width = one.letter.width * narrowness[index] / narrowness[one.crop]
            return Sort(one.letter, width, one.bearings, self.hosts[one.crop].look.blur)

        padded = f" {with_plain_spaces(text)} "
        return [sort(padded[at : at + 3]) for at in range(len(text))] if is_cuttable(text) else [drawn(text)]

    def draw(
        self, text: str, rng: np.random.Generator, height: int | None = None, broad: bool = False
    ) -> DrawnWord:
        """Write a text into a host that suits it.

        A reader that starts from nothing needs `broad` pictures, with more typefaces, and more wear in print.
        """
        index = self._host_for(text, height, rng)
        tilt, length, strength, blur, *margins = rng.standard_normal(8).clip(-2, 2).tolist()
        margins, tilt = [0.01 + 0.04 * one for one in margins], 0.08 * tilt / max(len(text), 3)
        is_print, are_typefaces_alike = broad and not self.hosts[index].is_rigid, broad and self._has_typeface
        copies = not (is_print and are_typefaces_alike and rng.random() < TYPEFACE_SHARE)
        is_worn = is_print and rng.random() < WORN_SHARE
        touch = Touch(1 + 0.05 * length, margins, tilt, 0.95 + 0.08 * strength, 1 + 0.15 * blur, is_worn)
        sorts = self.sorts(
            text, index, rng, 1 if copies else FACE_STRAY, copies, SCARCE * are_typefaces_alike
        )
        return write(self.hosts[index], text, sorts, touch, rng)
