"""Recipes: one file with everything that made a code but its message, its picture and logo included."""

import base64
import binascii
import hashlib
import json
import re
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from config import validated
from dataset_utils.files.plain import read_text
from dataset_utils.user_input import InputError
from inference.codes.request import CodeRequest
from models.model_files import WEIGHTS, check_version, model_folder

FORMAT_VERSION = 1
FILES = ("picture", "logo", "icc_profile", "fonts")
MAX_FILE_BYTES = 150 * 2**20  # together, so that the recipe stays under the limit for a text file
SIZES = ("size_px", "size_mm", "dpi")
STYLES = ("style", "style_image", "look")


@dataclass(frozen=True)
class Settings:
    """The fields of a request that a recipe keeps as they are."""

    colors: tuple[str, ...] = ()
    paper: str | None = None
    focus: tuple[float, float] | None = None
    logo_size: float | None = None
    caption: str | None = None
    error_correction: str | None = None
    hold_level: bool = False
    format: str | None = None
    size_px: int | None = None
    size_mm: float | None = None
    dpi: float | None = None
    bleed_mm: float | None = None
    thorough: bool = False


@dataclass(frozen=True)
class Embedded:
    suffix: str
    base64: str


@dataclass(frozen=True)
class Recipe:
    format_version: int
    seed: int
    settings: Settings
    style: tuple[float, ...] | None  # None for a picture that is not painted
    model: str | None  # the digest of its weights; None is the shipped one
    files: dict[str, Embedded] = field(default_factory=dict)


def _model_digest(model: Path | None) -> str | None:
    folder = model_folder(model, "qr")
    if folder.resolve() == model_folder(None, "qr").resolve() or not (folder / WEIGHTS).is_file():
        return None
    return hashlib.sha256((folder / WEIGHTS).read_bytes()).hexdigest()[:16]


class RecipeWriter:
    """It reads the request's files once, when they are known to be the ones in use."""

    def __init__(self, request: CodeRequest) -> None:
        self._settings = Settings(**{one.name: getattr(request, one.name) for one in fields(Settings)})
        self._model = _model_digest(request.model)
        paths = {name: path for name in FILES if (path := getattr(request, name))}
        self.file_bytes = sum(path.stat().st_size for path in paths.values())
        if self.file_bytes > MAX_FILE_BYTES:
            raise InputError(f"a picture, logo, profile and font may have {MAX_FILE_BYTES >> 20} MB together")
        self._files = {
            name: Embedded(path.suffix.lower(), base64.b64encode(path.read_bytes()).decode())
            for name, path in paths.items()
        }

    def content(self, seed: int, style: np.ndarray) -> bytes:
        numbers = tuple(style.tolist()) if len(style) else None
        recipe = Recipe(FORMAT_VERSION, seed, self._settings, numbers, self._model, self._files)
        return f"{json.dumps(asdict(recipe), indent=1)}\n".encode()


def read_recipe(path: Path) -> Recipe:
    try:
        content = json.loads(read_text(path))
        check_version(content["format_version"], path)
        content["settings"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} is not a ScanGAN recipe") from None
    return validated(Recipe, content, str(path))


def following_recipe(request: CodeRequest, scratch: Path) -> CodeRequest:
    """The request, with what it leaves out taken from its recipe, whose files are unpacked into `scratch`."""
    assert request.recipe
    recipe, plain = read_recipe(request.recipe), CodeRequest()
    given = {
        name
        for name, value in vars(request).items()
        if isinstance(value, np.ndarray) or value not in (getattr(plain, name), [])
    }
    values: dict[str, Any] = asdict(recipe.settings) | {"seed": recipe.seed}
    if recipe.style is not None and not given & set(STYLES):
        if recipe.model != _model_digest(request.model):
            remedy = "name it with --model" if recipe.model else "leave out --model"
            raise InputError(f"{request.recipe} was made with another model: {remedy}")
        values["style"] = np.array(recipe.style, np.float32)
    for name, embedded in recipe.files.items():
        if name not in FILES or not re.fullmatch(r"(\.\w{1,10})?", embedded.suffix):
            raise InputError(f"{request.recipe} is damaged: it holds an unknown kind of file")
        values[name] = scratch / f"{name}{embedded.suffix}"
        try:
            values[name].write_bytes(base64.b64decode(embedded.base64, validate=True))
        except (binascii.Error, ValueError):
            raise InputError(f"{request.recipe} is damaged: its {name} cannot be unpacked") from None
    # What is given replaces the settings that would not go with it.
    dropped = (
        given
        | (set(SIZES) if given & {"size_px", "size_mm"} else set())
        | ({"focus"} if "picture" in given else set())
    )
    return replace(
        request, recipe=None, **{name: value for name, value in values.items() if name not in dropped}
    )
