import base64

import cv2
import numpy as np
import pytest
from PIL import Image

from plumbing.errors import InputError
from plumbing.pictures import encoded, read_picture, read_rgba

# Sixteen red pixels a side
HEIC = (
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAXxtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAA"
    "ACJpbG9jAAAAAERAAAEAAQAAAAABoAABAAAAAAAAADQAAAAjaWluZgAAAAAAAQAAABVpbmZlAgAAAAABAABodmMxAAAAAA5waXRt"
    "AAAAAAABAAAA/GlwcnAAAADcaXBjbwAAAHVodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH//wNwAAADAJAAAAMA"
    "AAMAHroCQGEAAQApQgEBA3AAAAMAkAAAAwAAAwAeoCCBBZbqrprm4CGgwIAAAAyAAAADAIRiAAEABkQBwXPBiQAAABNjb2xybmNs"
    "eAABAA0ABoAAAAAUaXNwZQAAAAAAAABAAAAAQAAAAChjbGFwAAAAEAAAAAEAAAAQAAAAAf///9AAAAAC////0AAAAAIAAAAQcGl4"
    "aQAAAAADCAgIAAAAGGlwbWEAAAAAAAAAAQABBYECAwWEAAAAPG1kYXQAAAAwKAGvEyFmY0D4EPdn/+u8Ff+Vaz/zN7HpzshHQMDS"
    "IICbQEiTXVALFhCAh3alVtz4"
)


def svg(tmp_path, body, prolog=""):
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink"'
    (tmp_path / "a.svg").write_text(f'{prolog}<svg {namespaces} width="20" height="10">{body}</svg>')
    return tmp_path / "a.svg"


def test_an_svg_is_sharp_at_the_size_asked_for(tmp_path):
    picture = np.array(read_rgba(svg(tmp_path, '<rect width="10" height="10" fill="#c33"/>'), 2000))
    assert picture.shape == (1000, 2000, 4)
    assert picture[500, 999].tolist() == [204, 51, 51, 255] and picture[500, 1000, 3] == 0


def test_an_svg_shows_its_embedded_picture(tmp_path):
    red = base64.b64encode(encoded(np.full((4, 4, 3), (255, 0, 0), np.uint8), "PNG")).decode()
    path = svg(tmp_path, f'<image width="10" height="10" x:href="data:image/png;base64,{red}"/>')
    assert read_rgba(path, 20).getpixel((5, 5)) == (255, 0, 0, 255)


@pytest.mark.parametrize(
    ("body", "prolog"),
    [
        ('<image href="{}"/>', ""),
        ('<filter id="f"><feImage x:href="{}"/></filter>', ""),
        ('<image href="data:image/png;base64,PHN2ZyB4bWxucz0i"/>', ""),
        ("<text>&e;</text>", '<!DOCTYPE svg [<!ENTITY e SYSTEM "{}">]>'),
    ],
)
def test_an_svg_loads_no_other_file(tmp_path, body, prolog):
    Image.new("RGB", (4, 4)).save(other := tmp_path / "other.png")
    with pytest.raises(InputError):
        read_rgba(svg(tmp_path, body.format(other), prolog.format(other)))


@pytest.mark.parametrize(
    ("kind", "white"), [("float32", 1), ("float32", 255), ("uint16", 4095), ("uint16", 65535)]
)
@pytest.mark.parametrize("colour", [[0.8], [0.8, 0.4, 0.2], [0.8, 0.4, 0.2, 1]])
def test_deep_tiffs_keep_their_tones(tmp_path, kind, white, colour):
    stored = (np.full((4, 6, len(colour)), colour) * white).astype(kind)
    cv2.imwrite(str(tmp_path / "a.tif"), stored, [cv2.IMWRITE_TIFF_COMPRESSION, 1])
    assert read_picture(tmp_path / "a.tif")[0, 0].tolist() == ([51, 102, 204] if colour[1:] else [204] * 3)


def test_heic(tmp_path):
    (tmp_path / "a.HEIC").write_bytes(base64.b64decode(HEIC))
    assert np.abs(read_picture(tmp_path / "a.HEIC") - np.array([255, 0, 0])).max() < 5


@pytest.mark.parametrize("content", [b"%PDF-1.4", b"II*\0", b"<svg"])
@pytest.mark.parametrize("name", ["a.png", "a.svg"])
def test_an_unreadable_file_names_the_formats(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=r"JPEG, PNG.*HEIC or SVG"):
        read_rgba(tmp_path / name)
