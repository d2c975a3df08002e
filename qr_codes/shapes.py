"""Flat artwork as filled paths: tracing it from labelled pixels, and drawing it."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape

import cv2
import numpy as np
import resvg_py
import vtracer
from PIL import Image

from config import QUIET_ZONE
from qr_codes.encoding import Code
from qr_codes.inks import Ink, Inks

Contour = np.ndarray  # [3n + 1, (x, y)]: a closed run of cubic curves, in modules
STEPS = 200  # that a module has in a file's whole numbers
ROUND = 0.5523  # how far the handles of a quarter circle reach
TRACED = re.compile(r'<path d="([^"]*)"')
NUMBER = re.compile(r"-?[\d.]+")


@dataclass(frozen=True, eq=False)
class Fill:
    """A contour inside another is a hole."""

    ink: Ink
    contours: Sequence[Contour]

    def moved(self, x: float, y: float) -> Fill:
        return Fill(self.ink, [one + np.array([x, y]) for one in self.contours])


@dataclass(frozen=True, eq=False)
class Shapes:
    width: float
    height: float
    paper: Ink | None
    fills: Sequence[Fill]

    def with_margin(self, margin: float) -> Shapes:
        fills = [one.moved(margin, margin) for one in self.fills]
        return replace(self, width=self.width + 2 * margin, height=self.height + 2 * margin, fills=fills)

    def layers(self) -> Iterator[tuple[Ink, list[list[np.ndarray]]]]:
        """Give each ink's paths in STEPS, in the order of printing: the paper, then from light to dark."""
        sheet = [Fill(self.paper, [rectangle(0, 0, self.width, self.height)])] if self.paper else []
        fills = [*sheet, *sorted(self.fills, key=lambda fill: -fill.ink.luma)]
        for ink in dict.fromkeys(one.ink for one in fills if one.contours):
            own = (one.contours for one in fills if one.ink == ink and one.contours)
            yield ink, [[np.rint(STEPS * one).astype(int) for one in path] for path in own]

    def svg(self, width: str, height: str, attributes: str = "") -> str:
        lines = [
            '<svg xmlns="http://www.w3.org/2000/svg"'
            ' xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
            f' width="{width}" height="{height}"'
            f' viewBox="0 0 {STEPS * self.width:.0f} {STEPS * self.height:.0f}"'
            f' fill-rule="evenodd"{attributes}>'
        ]
        for ink, paths in self.layers():
            name = escape(ink.name or ("paper" if ink == self.paper else ink.hex))
            lines.append(
                f'<g id="ink-{ink.hex}" inkscape:groupmode="layer" inkscape:label="{name}" fill="#{ink.hex}">'
            )
            lines += [f'<path d="{"".join(map(_path_data, path))}"/>' for path in paths] + ["</g>"]
        return "\n".join([*lines, "</svg>\n"])

    def drawn(self, size: tuple[int, int], smooth: bool = True) -> Image.Image:
        """Draw as RGB, or as RGBA without paper. Unless it is `smooth`, each pixel has one ink."""
        quality = "geometricPrecision" if smooth else "crispEdges"
        image = rendered(
            self.svg(str(size[0]), str(size[1]), f' preserveAspectRatio="none" shape-rendering="{quality}"')
        )
        return image.convert("RGB") if self.paper else image


def rendered(svg: str, **size: int) -> Image.Image:
    """Draw an SVG that was written here. Users' own go through `plumbing.svg`."""
    content = resvg_py.svg_to_bytes(svg, skip_system_fonts=True, dpi=96, **size)  # type: ignore[arg-type]
    return Image.open(io.BytesIO(bytes(content))).convert("RGBA")


def _path_data(contour: np.ndarray) -> str:
    steps = contour[1:].reshape(-1, 3, 2) - contour[:-1:3, None]
    numbers = " ".join(map(str, steps.ravel().tolist())).replace(" -", "-")
    return f"M{contour[0, 0]} {contour[0, 1]}c{numbers}z"


def rectangle(left: float, top: float, width: float, height: float) -> Contour:
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * (width, height) + (left, top)
    return corners.repeat(3, 0)[1:-1]


def circle(x: float, y: float, radius: float) -> Contour:
    points = np.outer(1j ** np.arange(4), [1 + ROUND * 1j, ROUND + 1j, 1j]).ravel()
    points = np.r_[1, points] * radius + complex(x, y)
    return np.stack([points.real, points.imag], 1)


def finders(code: Code) -> list[Contour]:
    """Outline the three finders, which are kept exactly square."""
    far, marked = len(code.modules) - 7, code.layout.finders
    corners = [(x, y) for x in (0, far) for y in (0, far) if marked[y, x]]
    return [
        rectangle(QUIET_ZONE + x + inset, QUIET_ZONE + y + inset, 7 - 2 * inset, 7 - 2 * inset)
        for x, y in corners
        for inset in range(3)
    ]


def traced(mask: np.ndarray, module_px: float) -> list[Contour]:
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    if not width:
        return []
    grey = np.where(mask[top : top + height, left : left + width], np.uint8(0), np.uint8(255))
    tracer = vtracer.Config(clustering="bw", filter_speckle=2, optimize=0)  # absolute cubic curves only
    svg = tracer.convert_bytes(cv2.imencode(".bmp", grey)[1].tobytes(), "bmp")
    parts = (part for data in TRACED.findall(svg) for part in data.split("M") if "C" in part)
    corner = np.array([left, top])
    return [(np.array(NUMBER.findall(part), float).reshape(-1, 2) + corner) / module_px for part in parts]


def disc(radius: float) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(radius) + 1,) * 2)


def separated(labels: np.ndarray, inks: Inks, module_px: float, trap_px: float) -> list[Fill]:
    """Trace each ink. It spreads under the darker ones by `trap_px`, so that no paper shows between them."""
    fills, darker = [], np.zeros(labels.shape, bool)
    for label in np.flatnonzero(inks.printed):
        own = labels == label
        trap = darker & (cv2.dilate(own.view(np.uint8), disc(trap_px)) > 0)
        fills.append(Fill(inks.colours[label], traced(own | trap, module_px)))
        darker |= own
    return fills


def tidied(labels: np.ndarray, radius: float) -> np.ndarray:
    """Give whatever a disc of this radius cannot reach to its neighbours, and round the outlines."""
    present = np.flatnonzero(np.bincount(labels.ravel())).astype(np.uint8)
    best, tidy = np.zeros(labels.shape, np.uint8), labels.copy()
    for label in present:
        broad = cv2.morphologyEx(np.uint8(255) * (labels == label), cv2.MORPH_OPEN, disc(radius))
        claim = cv2.GaussianBlur(broad, (0, 0), max(0.8 * radius, 0.5))
        np.copyto(tidy, label, where=claim > best)
        best = np.maximum(best, claim)
    return tidy
