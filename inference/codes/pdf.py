"""Pictures and paths as PDF pages, without loss. Pillow's writer makes JPEGs, and drops profiles.

With a CMYK profile the file is PDF/X-4, and that profile is its output intent.
"""

import hashlib
import io
import math
import uuid
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageCms

from qr_codes.inks import Ink
from qr_codes.shapes import STEPS, Shapes

POINTS_PER_INCH = 72
MAX_PAGE_UNITS = 14_400  # a larger page needs larger units
DATE = (
    "2000-01-01T00:00:00Z"  # PDF/X wants dates, and the true ones would make equal codes into different files
)
METADATA = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:xmpMM="http://ns.adobe.com/xap/1.0/mm/"
 xmlns:pdf="http://ns.adobe.com/pdf/1.3/" xmlns:pdfxid="http://www.npes.org/pdfx/ns/id/"
 pdfxid:GTS_PDFXVersion="PDF/X-4" pdf:Trapped="False" xmp:CreateDate="{date}" xmp:ModifyDate="{date}"
 xmp:MetadataDate="{date}" xmpMM:DocumentID="uuid:{identity}" xmpMM:InstanceID="uuid:{identity}"
 xmpMM:VersionID="1" xmpMM:RenditionClass="default">
<dc:title><rdf:Alt><rdf:li xml:lang="x-default">QR code</rdf:li></rdf:Alt></dc:title>
</rdf:Description></rdf:RDF></x:xmpmeta>
<?xpacket end="w"?>"""
REGISTRATION = "[/Separation /All /DeviceGray << /FunctionType 2 /Domain [0 1] /N 1 /C0 [1] /C1 [0] >>]"
CATALOG, PAGES, PROFILE = 1, 2, 3  # object numbers


@dataclass(frozen=True, eq=False)
class Artwork:
    """A picture as it is printed."""

    image: Image.Image  # RGB, RGBA or CMYK
    dpi: float
    bleed_px: int = 0  # on each side, to be cut off
    shapes: Shapes | None = None  # what the picture was drawn from, for files that hold paths
    screen_px: float | None = None  # the width for an SVG that has no size in print

    @property
    def points(self) -> tuple[float, float, float]:
        """Its width, height and bleed."""
        width, height, bleed = (px * POINTS_PER_INCH / self.dpi for px in (*self.image.size, self.bleed_px))
        return width, height, bleed


Line = tuple[float, float, float, float]  # from and to, in points from the bottom left


class PdfWriter:
    """It writes as it goes, so a long document needs no memory."""

    def __init__(self, file: BinaryIO, icc_profile: bytes, to_cmyk: Callable[[Ink], Sequence[int]]) -> None:
        self._to_cmyk, self._inks = (
            to_cmyk,
            dict[Ink, tuple[int, int]](),
        )  # the numbers of its layer and space
        self._file, self._digest = file, hashlib.md5(usedforsecurity=False)
        self._offsets: dict[int, int] = {}
        self._count, self._pages, self._pictures = PROFILE, list[int](), list[tuple[int, str]]()
        self._profile = ImageCms.ImageCmsProfile(io.BytesIO(icc_profile)).profile
        self._for_press = self._profile.xcolor_space.strip() == "CMYK"
        file.write(b"%PDF-1.6\n%\xe2\xe3\xcf\xd3\n")
        self._add(_stream(f"/N {4 if self._for_press else 3}", icc_profile), PROFILE)

    def _add(self, body: bytes | str, number: int = 0) -> int:
        self._count += not number
        number, body = number or self._count, body if isinstance(body, bytes) else body.encode()
        self._offsets[number] = self._file.tell()
        self._file.write(b"%d 0 obj\n%b\nendobj\n" % (number, body))
        self._digest.update(body)
        return number

    def _image(self, image: Image.Image, space: str) -> int:
        entries = (
            f"/Type /XObject /Subtype /Image /Width {image.width} /Height {image.height} /BitsPerComponent 8"
        )
        if image.mode == "RGBA":
            entries += f" /SMask {self._image(image.getchannel('A'), '/DeviceGray')} 0 R"
            image = image.convert("RGB")
        return self._add(_stream(f"{entries} /ColorSpace {space}", image.tobytes()))

    def _ink(self, ink: Ink) -> str:
        """Give the operators that open the ink's layer and fill with it."""
        own = np.array(self._to_cmyk(ink)) / 255 if self._for_press else ink.rgb
        space = "/DeviceCMYK" if self._for_press else f"[/ICCBased {PROFILE} 0 R]"
        colour = " ".join(f"{one:.5f}" for one in own)
        if ink.name:
            name = "".join(chr(one) if bytes([one]).isalnum() else f"#{one:02x}" for one in ink.name.encode())
            bare = "0 0 0 0" if self._for_press else "1 1 1"
            tint = f"<< /FunctionType 2 /Domain [0 1] /N 1 /C0 [{bare}] /C1 [{colour}] >>"
            space, colour = f"[/Separation /{name} {space} {tint}]", "1"
        elif len(set(own)) == 1 and not self._for_press:  # a printer makes grey from black alone
            space, colour = "/DeviceGray", f"{own[0]:.5f}"
        if ink not in self._inks:
            self._inks[ink] = (
                self._add(f"<< /Type /OCG /Name {_text(ink.name or ink.hex)} >>"),
                self._add(space),
            )
        return "/OC /L{} BDC /C{} cs {} scn".format(*self._inks[ink], colour)

    def _paths(self, shapes: Shapes) -> str:
        lines = []
        for ink, paths in shapes.layers():
            lines.append(self._ink(ink))
            for path in paths:
                lines += [
                    ("%d %d m " + "%d %d %d %d %d %d c " * (len(one) // 3) + "h")
                    % tuple(one.ravel().tolist())
                    for one in path
                ] + ["f*"]
            lines.append("EMC")
        return "\n".join(lines)

    def place(self, artwork: Artwork, left: float, bottom: float) -> None:
        """Put it on the page that is being made."""
        width, height, _ = artwork.points
        if shapes := artwork.shapes:
            scale = width / shapes.width / STEPS
            view = f"{scale:.8f} 0 0 {-scale:.8f} {left:.3f} {bottom + height:.3f}"
            self._pictures.append((0, f"q {view} cm\n{self._paths(shapes)}\nQ"))
        else:
            number = self._image(
                artwork.image, "/DeviceCMYK" if self._for_press else f"[/ICCBased {PROFILE} 0 R]"
            )
            self._pictures.append(
                (number, f"q {width:.3f} 0 0 {height:.3f} {left:.3f} {bottom:.3f} cm /I{number} Do Q")
            )

    def end_page(self, width: float, height: float, bleed: float = 0, marks: Sequence[Line] = ()) -> None:
        unit = math.ceil(max(width, height) / MAX_PAGE_UNITS)
        media, trim = (
            " ".join(f"{edge / unit:.3f}" for edge in (inset, inset, width - inset, height - inset))
            for inset in (0, bleed)
        )
        drawing = [
            f"{1 / unit:.8f} 0 0 {1 / unit:.8f} 0 0 cm",
            *(operators for _, operators in self._pictures),
        ]
        if marks:
            on_every_plate = "/All CS 1 SCN" if self._inks else "1 1 1 1 K" if self._for_press else "0 G"
            drawing.append(f"0.25 w {on_every_plate}")
            drawing += ["{:.3f} {:.3f} m {:.3f} {:.3f} l S".format(*line) for line in marks]
        pictures = " ".join(f"/I{number} {number} 0 R" for number, _ in self._pictures if number)
        layers = " ".join(f"/L{layer} {layer} 0 R" for layer, _ in self._inks.values())
        spaces = " ".join(f"/C{space} {space} 0 R" for _, space in self._inks.values())
        spaces += f" /All {REGISTRATION}" * bool(marks)
        for_inks = f"/Properties << {layers} >> /ColorSpace << {spaces} >> " * bool(self._inks)
        contents = self._add(_stream("", "\n".join(drawing).encode()))
        page = (
            f"<< /Type /Page /Parent {PAGES} 0 R /MediaBox [{media}] /BleedBox [{media}] /TrimBox [{trim}] "
            f"{f'/UserUnit {unit} ' * (unit > 1)}/Contents {contents} 0 R "
            f"/Resources << /XObject << {pictures} >> {for_inks}>> >>"
        )
        self._pages.append(self._add(page))
        self._pictures = []

    def close(self) -> None:
        kids = " ".join(f"{page} 0 R" for page in self._pages)
        self._add(f"<< /Type /Pages /Kids [{kids}] /Count {len(self._pages)} >>", PAGES)
        identity, for_press = uuid.UUID(bytes=self._digest.digest()), ""
        if self._for_press:
            xmp = METADATA.format(date=DATE, identity=identity).encode()
            metadata = self._add(
                b"<< /Type /Metadata /Subtype /XML /Length %d >>\nstream\n%b\nendstream" % (len(xmp), xmp)
            )
            name = _text(self._profile.profile_description or "Custom")
            for_press = (
                f"/Metadata {metadata} 0 R /OutputIntents [<< /Type /OutputIntent /S /GTS_PDFX "
                f"/OutputConditionIdentifier (Custom) /Info {name} /DestOutputProfile {PROFILE} 0 R >>] "
            )
        layers = " ".join(f"{layer} 0 R" for layer, _ in self._inks.values())
        layers = layers and f"/OCProperties << /OCGs [{layers}] /D << /Name (Inks) /Order [{layers}] >> >> "
        self._add(f"<< /Type /Catalog /Pages {PAGES} 0 R {for_press}{layers}>>", CATALOG)
        table = "".join(f"{offset:010} 00000 n \n" for _, offset in sorted(self._offsets.items()))
        self._file.write(
            f"xref\n0 {self._count + 1}\n0000000000 65535 f \n{table}trailer\n<< /Size {self._count + 1} "
            f"/Root {CATALOG} 0 R /ID [<{identity.hex}> <{identity.hex}>] >>\n"
            f"startxref\n{self._file.tell()}\n%%EOF\n".encode()
        )


def _text(text: str) -> str:
    return f"<{(chr(0xFEFF) + text).encode('utf-16-be').hex()}>"


def _stream(entries: str, content: bytes) -> bytes:
    packed = zlib.compress(content, 1)
    return b"<< %b /Filter /FlateDecode /Length %d >>\nstream\n%b\nendstream" % (
        entries.encode(),
        len(packed),
        packed,
    )
