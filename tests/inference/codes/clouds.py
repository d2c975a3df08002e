"""A quick stand-in for the painter, and shorthands for its batches."""

import io
import json

import numpy as np
import pypdf
from PIL import Image

from inference.codes import CodeRequest, write_codes
from qr_codes import decoders
from qr_codes.tones import rescaled


class CloudPainter:
    """Coloured noise, pushed towards the raster."""

    looks, shows_pictures = ("warm", "cold"), False

    def __init__(self):
        self.rasters = []

    def sample_style(self, seed, look, truncation_psi=1.0):
        centre = (160, 120, 80) if look == "warm" else (80, 130, 170)
        return np.random.default_rng(seed).normal(centre, 10 * truncation_psi).astype(np.float32) / 255

    def style_of(self, picture):
        return picture.mean((0, 1), dtype=np.float32) / 255

    def enlarge(self, picture):
        return rescaled(picture, 2 * len(picture))

    def paint(self, raster, style, seed):
        self.rasters.append(raster)
        size = 16 * len(raster)
        noise = np.random.default_rng(seed).normal(0, 30, (size // 8, size // 8, 3)).astype(np.float32)
        return (
            (rescaled(noise, size) + 255 * style + 45 * rescaled(raster, size)[..., None])
            .clip(0, 255)
            .astype("u1")
        )


def write(folder, **fields):
    return write_codes(CodeRequest(**{"seed": 1, "output_dir": folder} | fields), CloudPainter())


def manifest(folder):
    return [json.loads(line) for line in (folder / "manifest.jsonl").read_text().splitlines()]


def read_back(path):
    return set(decoders.read_all(np.asarray(Image.open(path).convert("RGB"))).values())


def pdf_pages(content):
    return pypdf.PdfReader(io.BytesIO(content), strict=True).pages


def pdf_pictures(content):
    """The pictures that a PDF's pages draw, in their order."""
    return [
        np.asarray(page.images[operands[0]].image)
        for page in pdf_pages(content)
        for operands, operator in page.get_contents().operations
        if operator == b"Do"
    ]
