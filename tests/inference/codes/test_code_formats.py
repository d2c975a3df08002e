import io
import itertools
import struct
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageCms

from inference.codes import CodeRequest
from inference.codes.formats import FileFormat
from inference.codes.pdf import Artwork
from inference.codes.sizes import PrintSize
from plumbing.errors import InputError
from qr_codes import decoders
from qr_codes.encoding import encode
from tests.inference.codes.clouds import pdf_pages, pdf_pictures

CODE = encode("https://example.org/menu?table=12")  # 37 modules with the quiet zone
PICTURE = np.where(CODE.plain(8), (240, 220, 190), (20, 40, 90)).astype(np.uint8)


def render(file_format, dpi, bleed_px=0):
    return file_format.render(Artwork(file_format.separated(Image.fromarray(PICTURE)), dpi, bleed_px))


@pytest.fixture
def press_profile(tmp_path):
    """The least CMYK profile: a press that prints everything in black ink."""

    def table(inputs, outputs, corner):
        matrix = struct.pack(">9i", *(np.eye(3, dtype=int).ravel() << 16))
        grid = bytes(value for ends in itertools.product((0, 255), repeat=inputs) for value in corner(ends))
        ramp = bytes(range(256))
        return (
            b"mft1\0\0\0\0" + bytes([inputs, outputs, 2, 0]) + matrix + ramp * inputs + grid + ramp * outputs
        )

    tags = {
        b"A2B0": table(4, 3, lambda cmyk: (255 - cmyk[3], 128, 128)),
        b"B2A0": table(3, 4, lambda lab: (0, 0, 0, 255 - lab[0])),
    }
    index, body = struct.pack(">I", len(tags)), b""
    for name, content in tags.items():
        index += name + struct.pack(">II", 132 + 12 * len(tags) + len(body), len(content))
        body += content
    header = struct.pack(">I4xI", 128 + len(index + body), 0x02100000) + b"prtrCMYKLab " + bytes(12) + b"acsp"
    (tmp_path / "press.icc").write_bytes(header.ljust(128, b"\0") + index + body)
    return tmp_path / "press.icc"


@pytest.mark.parametrize("name", ["png", "JPG", "webp", "tiff"])
def test_the_checked_pixels_are_the_files_and_it_is_tagged(name):
    content, seen = render(FileFormat(name), 254)
    image = Image.open(io.BytesIO(content))
    assert np.array_equal(seen, image)
    assert "sRGB" in ImageCms.getProfileDescription(io.BytesIO(image.info["icc_profile"]))
    assert float(image.getexif()[282] if name == "webp" else image.info["dpi"][0]) == pytest.approx(254)


def test_pdf_holds_the_exact_pixels_at_the_printed_size():
    content, _ = render(FileFormat("pdf"), 144)
    assert list(pdf_pages(content)[0].mediabox) == [0, 0, 148, 148]
    assert np.array_equal(*pdf_pictures(content), PICTURE)


@pytest.mark.parametrize("name", [None, "jpeg"])
def test_cmyk_is_checked_as_the_press_would_print_it(press_profile, name):
    content, seen = render(FileFormat(name, press_profile), 300)
    image = Image.open(io.BytesIO(content))
    assert image.mode == "CMYK" and image.info["icc_profile"] == press_profile.read_bytes()
    assert np.ptp(seen, axis=2).max() < 6  # the colour is gone, as on that press
    assert decoders.read_all(seen)["zxing"] == CODE.message


def test_unusable_profiles_are_refused(press_profile):
    with pytest.raises(InputError, match="png cannot hold CMYK"):
        FileFormat("png", press_profile)
    press_profile.write_bytes(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    with pytest.raises(InputError, match="profile for RGB"):
        FileFormat("pdf", press_profile)
    press_profile.write_bytes(b"torn")
    with pytest.raises(InputError, match="cannot read the ICC profile"):
        FileFormat("pdf", press_profile)


@pytest.mark.parametrize(
    ("size", "pixels", "dpi"),
    [
        ({}, 555, 300),
        ({"size_px": 592}, 592, 300),
        ({"size_px": 1001}, 1001, 300),
        ({"size_mm": 1016}, 4096, 102.4),
        ({"size_mm": 50.8, "dpi": 600}, 1200, 600),
        ({"size_mm": 50.8, "size_px": 400}, 400, 200),
    ],
)
def test_sizes(size, pixels, dpi):
    assert PrintSize(**size).pixels(CODE) == pixels
    assert PrintSize(**size).resolution == pytest.approx(dpi, rel=1e-6)


def test_a_size_in_millimetres_is_exact_although_pixels_are_whole():
    size = PrintSize(size_mm=20, dpi=200)
    assert size.pixels(CODE) / size.exact_resolution(CODE) * 25.4 == pytest.approx(20)


@pytest.mark.parametrize(
    ("size", "cause"),
    [
        ({"size_px": 147}, "needs 148 px"),
        ({"size_mm": 10}, "needs 15 mm"),
        ({"dpi": 2400}, "needs 15 mm"),
        ({"size_mm": 1000, "dpi": 300}, "limit of 8192 px a side: lower dpi"),
        ({"size_px": 0}, "size_px must be above 0"),
        ({"size_mm": float("nan")}, "size_mm must be a finite"),
        ({"size_px": 600, "size_mm": 50, "dpi": 300}, "at most two"),
    ],
)
def test_impossible_sizes_are_refused(size, cause):
    with pytest.raises(InputError, match=cause):
        CodeRequest(**size)
        PrintSize(**size).pixels(CODE)


def test_a_jpeg_keeps_a_resolution_that_is_not_whole():
    content, _ = render(FileFormat("jpeg"), 13.4)
    assert float(Image.open(io.BytesIO(content)).info["dpi"][0]) == pytest.approx(13.4)


def test_a_huge_page_takes_larger_units():
    content, _ = render(FileFormat("pdf"), 1)
    [page] = pdf_pages(content)
    assert page.user_unit == 2 and list(page.mediabox) == [0, 0, 10656, 10656]


def test_a_pdf_for_a_press_is_pdf_x_4_with_its_profile_and_trim(press_profile):
    content, _ = render(FileFormat("pdf", press_profile), 72, bleed_px=8)
    [page] = pdf_pages(content)
    [intent] = (root := page.pdf.root_object)["/OutputIntents"]
    assert page.pdf.pdf_header == "%PDF-1.6" and list(page.trimbox) == [8, 8, 288, 288]
    assert intent["/S"] == "/GTS_PDFX" and page.images[0].image.mode == "CMYK"
    assert intent["/DestOutputProfile"].get_data() == press_profile.read_bytes()
    metadata = ElementTree.fromstring(root["/Metadata"].get_data())
    assert metadata[0][0].get("{http://www.npes.org/pdfx/ns/id/}GTS_PDFXVersion") == "PDF/X-4"
