"""Options that several jobs share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plumbing.options import File, Request, option
from plumbing.workers import MAX_WORKERS


def output_folder(default: str) -> Any:
    return option(f"default: {default}", "DIR", Path(default), changes_files=False)


def worker_limit() -> Any:
    return option("default: every core", "N", ge=1, le=MAX_WORKERS, changes_files=False)


@dataclass(frozen=True, kw_only=True)
class ModelOptions(Request):
    seed: int | None = option("default: a fresh one, printed", ge=0, le=2**53, changes_files=False)
    model: File | None = option("a model or experiment (default: the shipped one)", "DIR")


@dataclass(frozen=True, kw_only=True)
class StyleOptions(ModelOptions):
    truncation_psi: float = option("under 1, plainer styles", "PSI", 1.0, ge=0, le=2)
    style: File | None = option("a style file, such as latents.txt", "FILE")
    style_image: File | None = option("a picture or folder to take styles from", "PATH")


def reader_choice(default: str, **more: Any) -> Any:
    return option(
        f"aster, ppocr, or a recogniser's ONNX file (default: {default})",
        "READER",
        default,
        convert=str,
        **more,
    )


def table_column(table: str) -> Any:
    return option("which column of a table to read", "NAME", needs=table, changes_files=False)


def table_encoding(table: str) -> Any:
    return option("a text file's code page, such as cp1252", "NAME", needs=table, changes_files=False)
