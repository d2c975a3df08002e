"""Boxes round text in whole photographs, as PPOCRLabel and the ICDAR, YOLO and COCO formats give them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import yaml

from plumbing.errors import InputError
from plumbing.labels import ILLEGIBLE
from plumbing.plain import read_text

NOT_YET_READ = ("", "TEMPORARY", "待识别")  # PPOCRLabel's words for that
TEXT_KEYS = ("text", "transcription", "utf8_string", "rec_text")
TEXT_CLASS = re.compile(r"plate|licen[cs]e|text|word|line|number", re.IGNORECASE)
NUMBER = r"\s*(-?[\d.]+)\s*"
ICDAR_QUAD, ICDAR_2013 = (
    re.compile(f"{NUMBER}," * 7 + f"{NUMBER}(?:,(.*))?"),
    re.compile(f"{NUMBER}[, ]" * 4 + r'\s*"(.*)"'),
)
MLT_SCRIPT = re.compile(r"^(Latin|Arabic|Chinese|Japanese|Korean|Bangla|Hindi|Symbols|Mixed|None),")


@dataclass(frozen=True, eq=False)
class Box:
    picture: Path
    points: np.ndarray  # [3 or more, (x, y)], clockwise from the text's top left
    text: str = ""
    in_shares: bool = False  # of the picture's size, and not in pixels
    kind: str = ""  # its class, in formats for any objects

    def __post_init__(self) -> None:
        if self.points.shape[1:] != (2,) or len(self.points) < 3 or not np.isfinite(self.points).all():
            raise ValueError(f"a box of {self.picture.name} is not three or more points")


def _rectangle(left: float, top: float, width: float, height: float) -> np.ndarray:
    return np.array([left, top]) + np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (width, height)


def find_boxes(source: Path, folder: Path, pictures: Sequence[Path]) -> list[Box] | None:
    """Read the boxes of `source`, which is `folder` or a file in it. None means that it has no such files."""
    by_name: dict[str, list[Path]] = defaultdict(list)
    for picture in pictures:
        by_name[picture.name.casefold()].append(picture)

    def picture_of(name: str, file: Path) -> Path:
        """Tools write paths from various roots, so take the picture whose path ends most like it."""
        parts = PureWindowsPath(name).parts
        if not (found := by_name.get(parts[-1].casefold())):
            raise InputError(f"{file} names the picture {name}, which is not in {folder}")
        return max(found, key=lambda one: (one.parts[-len(parts) :] == parts, file.parent in one.parents))

    files = [source] if source.is_file() else sorted(folder.rglob("*"))
    files = [
        file for file in files if not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]
    try:
        boxes = [box for file in files if file.name == "Label.txt" for box in _ppocr_label(file, picture_of)]
        boxes = boxes or [
            box for file in files if file.suffix.lower() == ".json" for box in _coco(file, picture_of)
        ]
        boxes = boxes or list(_file_for_each(files, pictures))
    except (ValueError, KeyError, TypeError, IndexError, AttributeError) as error:
        raise InputError(f"the boxes in {source} are damaged ({type(error).__name__}: {error})") from None
    return _of_text([box for box in boxes if box.text != ILLEGIBLE], source) if boxes else None


def _ppocr_label(file: Path, picture_of: Any) -> Iterator[Box]:
    for name, _, shapes in (line.partition("\t") for line in read_text(file).split("\n") if line.strip()):
        for shape in json.loads(shapes):
            text = str(shape.get("transcription", "")).strip()
            yield Box(
                picture_of(name, file), np.array(shape["points"], float), "" if text in NOT_YET_READ else text
            )


def _coco(file: Path, picture_of: Any) -> Iterator[Box]:
    text = read_text(file)
    if '"annotations"' not in text or '"images"' not in text:
        return
    content = json.loads(text)
    pictures = {image["id"]: image["file_name"] for image in content["images"]}
    kinds = {kind["id"]: str(kind["name"]) for kind in content.get("categories", ())}
    for note in content["annotations"]:
        fields = note | (note.get("attributes") or {})
        label = next((str(fields[key]).strip() for key in TEXT_KEYS if fields.get(key)), "")
        picture = picture_of(pictures[note["image_id"]], file)
        yield Box(
            picture, _rectangle(*map(float, note["bbox"])), label, kind=kinds.get(note.get("category_id"), "")
        )


def _file_for_each(files: Sequence[Path], pictures: Sequence[Path]) -> Iterator[Box]:
    """Read ICDAR's and YOLO's text files, which are named after their pictures."""
    texts: dict[str, list[Path]] = defaultdict(list)
    for file in (file for file in files if file.suffix.lower() == ".txt"):
        texts[file.stem.removeprefix("gt_")].append(file)
    names = _yolo_names(files)
    for picture in (picture for picture in pictures if picture.stem in texts):
        file = max(texts[picture.stem], key=lambda one: len({*one.parts} & {*picture.parts}))
        for line in filter(None, map(str.strip, read_text(file).split("\n"))):
            if quad := ICDAR_QUAD.fullmatch(line):
                label = MLT_SCRIPT.sub("", quad[9] or "").strip()
                yield Box(picture, np.array(quad.groups()[:8], float).reshape(4, 2), label)
            elif upright := ICDAR_2013.fullmatch(line):
                left, top, right, bottom = map(float, upright.groups()[:4])
                yield Box(
                    picture, _rectangle(left, top, right - left, bottom - top), upright[5].replace('\\"', '"')
                )
            elif re.fullmatch(r"\d+(\s+-?[01](\.\d*)?([eE]-\d+)?){4,}", line) and "." in line:
                kind, *rest = line.split()
                numbers = np.array(rest[: len(rest) // 2 * 2], float).reshape(
                    -1, 2
                )  # a confidence may follow
                points = (
                    numbers if len(numbers) > 2 else _rectangle(*numbers[0] - numbers[1] / 2, *numbers[1])
                )
                yield Box(picture, points, in_shares=True, kind=names.get(int(kind), kind))


def _yolo_names(files: Sequence[Path]) -> dict[int, str]:
    for file in files:
        if file.name in ("classes.txt", "obj.names"):
            return dict(enumerate(read_text(file).split("\n")))
        if file.suffix in (".yaml", ".yml") and "names" in (text := read_text(file)):
            try:
                names = yaml.safe_load(text)["names"]
            except yaml.YAMLError as error:
                raise ValueError(f"{file.name} is not YAML") from error
            return {
                int(key): str(name)
                for key, name in (names.items() if isinstance(names, dict) else enumerate(names))
            }
    return {}


def _of_text(boxes: list[Box], source: Path) -> list[Box]:
    """Keep the boxes round text, where there are also boxes round cars or other things."""
    kinds = {box.kind for box in boxes}
    wanted = {box.kind for box in boxes if box.text} or set(filter(TEXT_CLASS.search, kinds))
    if len(kinds) > 1 and not wanted:
        raise InputError(
            f"{source} has boxes of the classes {', '.join(sorted(kinds)[:12])}, and it is not clear which "
            "hold text: put 'text' in the names of those"
        )
    return [box for box in boxes if box.kind in (wanted or kinds)]
