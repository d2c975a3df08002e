"""Checked QR codes, in memory or written to a folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from inference.codes.request import CodeRequest

if TYPE_CHECKING:  # the imports are late, so that --help needs no NumPy
    from inference.codes.batch import Delivery
    from inference.codes.styles import PaintsCodes

__all__ = ["CodeRequest", "make_codes", "write_codes"]


def make_codes(request: CodeRequest, painter: PaintsCodes | None = None) -> Iterator[Delivery]:
    """Make the codes in order. If any cannot be made to scan, the error comes after the others."""
    from inference.codes.batch import CodeBatch

    return CodeBatch(request, painter).deliveries()


def write_codes(request: CodeRequest, painter: PaintsCodes | None = None) -> list[Path]:
    """Write the codes, or the rest of them if this same request was stopped, and return their paths."""
    from inference.codes.batch import CodeBatch
    from inference.codes.folder import CodeFolder

    folder = CodeFolder(CodeBatch(request, painter))
    folder.write()
    return folder.paths
