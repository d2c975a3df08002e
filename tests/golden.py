"""What the format-1 fixtures and the shipped models draw and read, for comparing with a record.

`python -m tests.golden NAME` records a group again. Only new weights or a deliberate change of pictures
call for that, and never for `version-1`.
"""

import sys
import tempfile
from functools import partialmethod
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
from PIL import Image
from safetensors.numpy import save_file

import scangan
from aster_ocr.reader import AsterReader, shipped_aster
from inference.code_painter import CodePainter
from inference.codes import CodeRequest, make_codes
from inference.datasets.request import DatasetOptions
from inference.like.artist import LikeArtist
from inference.words.artist import WordArtist
from inference.words.request import WordOptions
from inference.words.scenes import SceneArtist
from inference.words.straight import draw_words
from models import model_files
from models.graphs import Graph
from models.ink_finder import InkFinder
from models.layers import to_bytes
from models.line_finder import line_finder
from models.loader import load
from models.model_files import read_model
from tests.inference.like import tags
from tests.places import FIXTURES

RECORDS = FIXTURES / "golden"
TEXTS = ["Harbour", "JAZZ 2048", "żółć"]


def sign():
    picture = np.full((64, 160, 3), (230, 220, 160), np.uint8)
    for left, right in ((20, 45), (60, 85), (110, 135)):  # H, three times
        picture[12:52, left : left + 7] = picture[12:52, right - 7 : right] = (20, 40, 120)
        picture[29:35, left:right] = (20, 40, 120)
    return picture


def small(picture):
    return cv2.resize(picture, (96, 96), interpolation=cv2.INTER_AREA)


def word_networks(model):
    artist = WordArtist(WordOptions(model=model))
    networks, tables = artist.generator.networks, artist.generator.tables
    squares, metrics = networks.draw_glyphs(np.array([33, 71, 20]), tables.typefaces[[0, -1, 0]])
    model = load(artist.generator.stored)
    mask = (sign()[None, ..., :1] < 128).astype(np.float32)
    noise = np.random.default_rng(0).standard_normal((1, *model.painter.noise_shape(64, 160)))
    painted = model(mask, tables.appearances[:1], noise.astype(np.float32), precision="float32")
    return {
        "glyphs": squares,
        "metrics": metrics,
        "painted": np.asarray(to_bytes(painted)),
        "appearance": networks.encode([sign()])[1],
    }


def code_networks(model):
    painter = CodePainter(model)
    raster = np.random.default_rng(0).choice([-1.0, 1.0], (13, 13))
    return {
        look: small(painter.paint(raster, painter.sample_style(3, look), 5)) for look in painter.looks
    } | {"style": painter.style_of(cv2.resize(sign(), (300, 300)))}


def reader(model):
    reader = AsterReader(model)
    return {"losses": reader.losses([sign()] * 2, ["HHH", "cat"])}, reader


def version_1():
    folder = FIXTURES / "version-1"
    ink_net = load(read_model(folder / "ink", "ink"))
    ink = ink_net(sign()[None, ::2, :96].astype(np.float32) / 127.5 - 1, precision="float32")
    styled = (
        WordArtist(WordOptions(model=folder / "words", style=folder / "latents.txt")).styles.of_seed(0).vector
    )
    found = word_networks(folder / "words") | code_networks(folder / "qr") | reader(folder / "ocr")[0]
    return found | {"ink": np.asarray(ink), "saved style": styled}


def readers():
    found, shipped = reader(None)
    reading = np.array([ord(character) for character in shipped.texts([sign()])[0]], np.int32)
    return found | {"reading": reading, "ink": InkFinder().covers([sign()])[0]}


def words():
    artist, seeds = WordArtist(), range(len(TEXTS))
    chosen = draw_words(artist, TEXTS, seeds, [artist.styles.of_seed(seed) for seed in seeds])
    return word_networks(None) | {f"word {word.text}": small(word.picture) for word in chosen}


def scenes():
    return {word.text: small(word.picture) for word in SceneArtist().draw_scenes(TEXTS, range(len(TEXTS)))}


def codes():
    request = CodeRequest(["https://example.org"], seed=1, num_inferences=2)
    return {str(one.seed): small(one.checked.picture) for one in make_codes(request, CodePainter(None))}


def photograph():
    """A face-like blot before a graded wall."""
    picture = np.linspace((70, 110, 160), (220, 210, 190), 300, dtype=np.uint8)[:, None].repeat(360, 1)
    cv2.ellipse(picture, (190, 150), (70, 90), 0, 0, 360, (225, 170, 130), -1)
    for centre in ((165, 125), (215, 125), (190, 195)):
        cv2.circle(picture, centre, 11, (60, 30, 30), -1)
    return cv2.GaussianBlur(picture, (0, 0), 1.5)


def picture_codes():
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(photograph()).save(path := Path(folder, "face.png"))
        choices = {"plain": {}, "duotone": {"colors": ["navy", "gold"]}, "monet": {"look": "monet"}}
        codes = {
            name: scangan.code("https://a.io", picture=path, seed=1, **one) for name, one in choices.items()
        }
    return {name: small(np.asarray(code.image)) for name, code in codes.items()}


def like():
    with tempfile.TemporaryDirectory() as folder:
        tags.tag_folder(Path(folder))
        words = LikeArtist(DatasetOptions(like=folder)).draw_scenes(["HE 247", "RK 942", "BU 518"], range(3))
    return {word.text: small(word.picture) for word in words}


def edits():
    edited = scangan.edit(Image.fromarray(tags.word("Market")), "Bakery", seed=1)
    return {"picture": np.asarray(edited.image), "boxes": edited.boxes}


GROUPS = {
    "picture-codes": picture_codes,
    "like": like,
    "edit": edits,
    "version-1": version_1,
    "readers": readers,
    "words": words,
    "scenes": scenes,
    "code-painter": lambda: code_networks(None),
    "codes": codes,
}


def unrounded(group):
    """In float32: rounding to eight bits differs between CPUs by more than a record could allow."""
    with mock.patch.object(Graph, "__init__", partialmethod(Graph.__init__, eight_bit=False)):
        _forget_models()
        found = GROUPS[group]()
    _forget_models()
    return found


def _forget_models():
    for remembered in (model_files._stored, shipped_aster, line_finder):
        remembered.cache_clear()


if __name__ == "__main__":
    for name in sys.argv[1:]:
        arrays = {key: np.ascontiguousarray(array) for key, array in unrounded(name).items()}
        save_file(arrays, RECORDS / f"{name}.safetensors")
