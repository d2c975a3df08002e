"""A page that shows what the study made of each crop."""

from html import escape

import cv2
import numpy as np

from inference.like.study import Studied, Study
from plumbing.pages import image, page, quoted, table

HEIGHT = 64
LINE, TRUSTED, DOUBTED = (255, 0, 160), (0, 200, 70), (255, 150, 0)


def _shown(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, (max(round(HEIGHT * picture.shape[1] / len(picture)), 1), HEIGHT))


def _row(crop: Studied) -> list[str]:
    shown, scale = _shown(crop.found.picture), HEIGHT / len(crop.found.picture)
    outlines = [(line.points(np.linspace(0, line.width, 9), np.zeros(9)), LINE) for line in crop.found.lines]
    for one in crop.letters:
        box, line = np.array(one.box), crop.found.lines[one.row]
        points = line.points(box[[0, 0, 2, 2, 0]] * line.size, box[[1, 3, 3, 1, 1]])
        outlines.append((points, TRUSTED if one in crop.trusted else DOUBTED))
    for points, colour in outlines:
        cv2.polylines(shown, [(scale * np.stack(points, 1)).astype(np.int32)], False, colour)
    text = quoted(crop.reading.text) + " (its label)" * bool(crop.label) if crop.reading else "not read"
    letters = quoted("".join(one.text for one in crop.letters if one in crop.trusted))
    use = f"Left out: {crop.fault}" if crop.fault else "Its ground" + f", and {letters}" * bool(crop.trusted)
    return [image(shown), escape(crop.name), text, use]


def study_sheet(study: Study) -> str:
    rows = [
        ["" if isinstance(picture, str) else image(_shown(picture)), escape(name), "", f"Left out: {fault}"]
        for (name, picture, _), fault in study.refused
    ]
    key = (
        "<p>The pink line is the baseline. Letters in green boxes are written with, "
        "and those in orange boxes are "
        "only erased. Crops that were left out come first. This page shows your crops, "
        "so keep it as private as they are.</p>"
    )
    rows += map(_row, sorted(study.crops, key=lambda crop: not crop.fault))
    return page("The study of your crops", [key, table(("Crop", "File", "Reading", "What is used"), rows)])
