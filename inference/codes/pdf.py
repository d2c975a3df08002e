"""A picture as a one-page PDF. Pillow's writer would compress it as JPEG and drop its colour profile."""

import zlib

from PIL import Image

POINTS_PER_INCH = 72


def pdf_page(image: Image.Image, icc_profile: bytes, dpi: float) -> bytes:
    """A page that the RGB or CMYK picture fills, without loss."""
    width, height = (f"{pixels * POINTS_PER_INCH / dpi:.3f}" for pixels in image.size)
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {width} {height}] /Contents 4 0 R "
        "/Resources << /XObject << /Code 5 0 R >> >> >>".encode(),
        _stream("", f"{width} 0 0 {height} 0 0 cm /Code Do".encode()),
        _stream(
            f"/Type /XObject /Subtype /Image /Width {image.width} /Height {image.height} "
            "/BitsPerComponent 8 /ColorSpace [/ICCBased 6 0 R]",
            image.tobytes(),
        ),
        _stream(f"/N {len(image.getbands())} /Alternate /Device{image.mode}", icc_profile),
    ]
    file = bytearray(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(file)}\n%%EOF\n"
    return bytes(file) + (table + trailer).encode()


def _stream(entries: str, content: bytes) -> bytes:
    packed = zlib.compress(content, 1)
    return b"<< %b /Filter /FlateDecode /Length %d >>\nstream\n%b\nendstream" % (
        entries.encode(),
        len(packed),
        packed,
    )
