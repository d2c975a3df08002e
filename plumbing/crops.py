"""A user's crops of text: a folder of pictures, or of photographs with boxes.

Labels may cover any of them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from plumbing.boxes import Box, find_boxes
from plumbing.errors import InputError
from plumbing.invisible import as_label
from plumbing.labels import find_labels, read_labelled, read_tsv
from plumbing.pictures import MAX_PIXELS, SUFFIXES, find_pictures, on_contrasting_ground, read_rgba

MOST_HEIGHT, MOST_WIDTH, LEAST_SIDE = 96, 3200, 6


@dataclass(frozen=True, eq=False)
class Crop:
    name: str  # its path below the folder, and for a box, # and its number
    file: Path
    label: str | None = None
    box: Box | None = None


def find_crops(source: Path, label_files: Sequence[Path] = ()) -> list[Crop]:
    """List the crops in a folder, or in a picture or a file of boxes. Later label files win."""
    is_picture = source.suffix.lower() in SUFFIXES and source.is_file()
    folder = source.parent if source.is_file() else source
    if source.is_file() and folder.name == "annotations":  # COCO's own layout
        folder = folder.parent
    pictures = find_pictures(source if is_picture else folder)
    labels = dict(read_labelled(folder)) if find_labels(folder) and source.is_dir() else {}
    # PPOCRLabel also exports crops with their labels, beside the photographs that they come from.
    has_list = source.is_file() or (folder / "Label.txt").is_file()
    boxes = None if is_picture or (labels and not has_list) else find_boxes(source, folder, pictures)
    if boxes is None and source.is_file() and not is_picture:
        raise InputError(f"{source} is not a picture, a Label.txt or a COCO file: give a folder")
    crops = [Crop(path.relative_to(folder).as_posix(), path, labels.get(path)) for path in pictures]
    if boxes is not None:
        crops = [
            Crop(f"{path.relative_to(folder).as_posix()}#{number}", path, as_label(box.text) or None, box)
            for path, own in groupby(sorted(boxes, key=lambda box: box.picture), lambda box: box.picture)
            for number, box in enumerate(own, 1)
        ]
    by_name = {crop.name: crop for crop in crops}
    for file in label_files:
        for name, text in read_tsv(file):
            if (name := name.removeprefix("./")) not in by_name:
                raise InputError(f"{file} labels {name}, which is not among the crops of {source}")
            by_name[name] = replace(by_name[name], label=as_label(text))
    # A pasted no-break space would become a character of its own in a recogniser.
    return [replace(one, label=one.label and re.sub(r"\s", " ", one.label)) for one in by_name.values()]


def no_higher(picture: np.ndarray, height: int) -> np.ndarray:
    if len(picture) <= height:
        return picture
    width = max(round(picture.shape[1] * height / len(picture)), 1)
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)


def _cut_out(photograph: np.ndarray, box: Box) -> np.ndarray:
    """Cut a box out and straighten it. As in PaddleOCR, a tall one is taken to hold text on its side."""
    points = (box.points * (photograph.shape[1::-1] if box.in_shares else 1)).astype(np.float32)
    if len(points) != 4 or box.in_shares:  # such points come in no known order
        points = cv2.boxPoints(cv2.minAreaRect(points)) if len(points) != 4 else points
        offsets = points - points.mean(0)
        points = points[np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]))]
    sides = np.linalg.norm(points - np.roll(points, -1, 0), axis=1)
    width, height = (int(np.clip(sides[start::2].max(), 1, max(photograph.shape))) for start in (0, 1))
    frame = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    view = cv2.getPerspectiveTransform(points, frame)
    cut = cv2.warpPerspective(photograph, view, (width, height), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    return np.ascontiguousarray(np.rot90(cut)) if height >= 1.5 * width and len(box.text) != 1 else cut


def read_crops(crops: Sequence[Crop], most_height: int = MOST_HEIGHT) -> list[np.ndarray | str]:
    """Read each crop as RGB bytes, or else say why it is of no use."""
    found: list[np.ndarray | str] = []
    for file, group in groupby(crops, lambda crop: crop.file):
        own = list(group)
        try:
            whole = on_contrasting_ground(read_rgba(file, MAX_PIXELS if own[0].box else MOST_WIDTH))
        except InputError:
            found += ["it cannot be opened"] * len(own)
            continue
        for picture in (_cut_out(whole, crop.box) if crop.box else whole for crop in own):
            picture = no_higher(picture, most_height)
            fits = min(picture.shape[:2]) >= LEAST_SIDE and picture.shape[1] <= MOST_WIDTH
            found.append(picture if fits else "it is too small or too thin")
    return found
