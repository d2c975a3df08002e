"""Whole photographs with boxes, as labelling tools write them."""

import json

import numpy as np
import pytest
from PIL import Image

from plumbing.crops import find_crops, read_crops
from plumbing.errors import InputError

QUAD = [[40, 20], [120, 20], [120, 50], [40, 50]]
SHAPES = [{"transcription": text, "points": QUAD, "difficult": False} for text in ("A,1", "###")]
COCO = {
    "images": [{"id": 7, "file_name": "car.png"}],
    "categories": [{"id": 1, "name": "car"}, {"id": 2, "name": "plate"}],
    "annotations": [
        {"image_id": 7, "category_id": 1, "bbox": [0, 0, 200, 100]},
        {"image_id": 7, "category_id": 2, "bbox": [40, 20, 80, 30], "attributes": {"text": "A,1"}},
    ],
}
YOLO = "0 0.5 0.5 1.0 1.0\n1 0.4 0.35 0.4 0.3\n"
FORMATS = {
    "ppocrlabel": ({"Label.txt": f"my photos\\car.png\t{json.dumps(SHAPES)}\r\n"}, "A,1"),
    "icdar 2015": ({"gt_car.txt": "\ufeff40,20,120,20,120,50,40,50,A,1\r\n0,0,9,0,9,9,0,9,###\r\n"}, "A,1"),
    "icdar 2013": ({"gt_car.txt": '40, 20, 120, 50, "A,1"\n'}, "A,1"),
    "coco": ({"instances.json": json.dumps(COCO)}, "A,1"),
    "yolo": ({"car.txt": YOLO, "data.yaml": "names:\n  0: car\n  1: license_plate\n"}, None),
}


def folder_with(folder, files):
    picture = Image.new("RGB", (200, 100), "blue")
    picture.paste("red", (40, 20, 120, 50))
    picture.save(folder / "car.png")
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return folder


@pytest.mark.parametrize(("files", "label"), FORMATS.values(), ids=FORMATS)
def test_each_format_gives_the_same_crop(tmp_path, files, label):
    [crop] = find_crops(folder_with(tmp_path, files))
    [picture] = read_crops([crop])
    assert (crop.name, crop.label) == ("car.png#1", label)
    assert np.allclose(picture.shape[:2], (30, 80), atol=1) and (picture[1:-1, 1:-1] == (255, 0, 0)).all()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"Label.txt": "car.png\t[{"}, "damaged"),
        ({"a.json": json.dumps(COCO).replace("[40,", "[NaN,")}, "a box of car.png is not three or more"),
        ({"Label.txt": f"bus.png\t{json.dumps(SHAPES)}"}, "bus.png, which is not in"),
        ({"car.txt": YOLO, "classes.txt": "cat\ndog\n"}, "not clear which hold text"),
    ],
)
def test_bad_boxes_are_refused(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        find_crops(folder_with(tmp_path, files))


def test_a_pasted_no_break_space_is_a_space(tmp_path):
    [crop] = find_crops(folder_with(tmp_path, {"labels.tsv": "car.png\tAB\u00a012\n"}))
    assert crop.label == "AB 12"
