import io

import cv2
import numpy as np
import pytest
from PIL import Image

from inference.codes.formats import FileFormat
from inference.codes.pdf import Artwork


@pytest.mark.parametrize("shape", [(1, 1, 3), (256, 9, 3), (600, 531, 3), (257, 40, 4)])
def test_two_readers_get_the_pixels_the_profile_and_the_resolution(shape):
    pixels, png = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8), FileFormat()
    content, _ = png.render(Artwork(Image.fromarray(pixels), 508.0, 0))
    with Image.open(io.BytesIO(content)) as image:
        assert np.array_equal(image, pixels)
        assert image.info["icc_profile"] == png.profile and image.info["dpi"] == pytest.approx((508, 508))
    by_libpng = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    assert np.array_equal(by_libpng[..., 2::-1], pixels[..., :3])
