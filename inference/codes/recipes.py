"""Recipes: one file with everything that made a code but its message, its picture and logo included."""

import base64
import json
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from inference.codes.request import CodeRequest
from inference.codes.setup import CLASHES
from models.model_files import WEIGHTS, check_version, model_folder
from plumbing.errors import OPTION, InputError
from plumbing.fingerprints import file_digest
from plumbing.options import main_type, options_of, temporary_file
from plumbing.plain import read_text
from plumbing.records import validated
from plumbing.svg import read_svg

FORMAT_VERSION = 1
KEPT = [name for name, one in options_of(CodeRequest).items() if one.metadata.get("recipe")]
FILES = [name for name in KEPT if main_type(options_of(CodeRequest)[name]) is Path]
MAX_FILE_BYTES = 150 * 2**20  # together, so that the recipe stays under the limit for a text file
# An option that is given beside a recipe also replaces these, which would not go with it.
REPLACES = {
    "size_px": ("size_mm", "dpi"),
    "size_mm": ("size_px", "dpi"),
    "picture": ("focus",),
    "inks": ("colors",),
    "colors": ("inks", "detail_mm"),
}


@dataclass(frozen=True)
class Embedded:
    suffix: str
    base64: str


@dataclass(frozen=True)
class Recipe:
    format_version: int
    seed: int
    settings: dict[str, Any]
    style: tuple[float, ...] | None  # None for a picture that is not painted
    model: str | None  # the digest of its weights; None is the shipped one
    files: dict[str, Embedded] = field(default_factory=dict)


def _model_digest(model: Path | None) -> str | None:
    folder = model_folder(model, "qr")
    if folder.resolve() == model_folder(None, "qr").resolve() or not (folder / WEIGHTS).is_file():
        return None
    return file_digest(folder / WEIGHTS)


class RecipeWriter:
    """Recipes are passed on, so they keep only the pixels that a code shows, and no picture's metadata."""

    def __init__(self, request: CodeRequest, pictures: dict[str, Callable[[], bytes]]) -> None:
        given = {name: value for name in KEPT if (value := getattr(request, name)) is not None}
        given.pop("focus", None)  # the picture is framed already
        self._settings = {name: value for name, value in given.items() if name not in FILES}
        self._model, self._pictures = _model_digest(request.model), pictures
        paths = {name: path for name, path in given.items() if name in FILES and name not in pictures}
        if sum(path.stat().st_size for path in paths.values()) > MAX_FILE_BYTES:
            raise InputError(f"a profile and a font may have {MAX_FILE_BYTES >> 20} MB together")
        self._copies = {name: (path.suffix.lower(), path.read_bytes()) for name, path in paths.items()}
        if request.logo and request.logo.suffix.lower() == ".svg":
            self._copies["logo"] = ".svg", read_svg(request.logo).encode()

    @cached_property
    def files(self) -> dict[str, Embedded]:
        drawn = {
            name: (".png", encode()) for name, encode in self._pictures.items() if name not in self._copies
        }
        return {
            name: Embedded(suffix, base64.b64encode(content).decode())
            for name, (suffix, content) in (drawn | self._copies).items()
        }

    def content(self, seed: int, style: np.ndarray) -> bytes:
        numbers = tuple(style.tolist()) if len(style) else None
        recipe = Recipe(FORMAT_VERSION, seed, self._settings, numbers, self._model, self.files)
        return f"{json.dumps(asdict(recipe), indent=1)}\n".encode()


def read_recipe(path: Path) -> Recipe:
    try:
        content = json.loads(read_text(path))
        check_version(content["format_version"], path)
        content["settings"]
    except ValueError, KeyError, TypeError, RecursionError:
        raise InputError(f"{path} is not a ScanGAN recipe") from None
    recipe = validated(Recipe, content, str(path))
    if strange := recipe.settings.keys() - ({*KEPT} - {*FILES}):
        raise InputError(f"{path} is damaged, or from a later ScanGAN: it sets {min(strange)!r}")
    return recipe


def overridden(values: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Replace those of `values` that are given."""
    given = {name: value for name, value in given.items() if value is not None}
    return values | {other: None for name in given for other in REPLACES.get(name, ())} | given


def following_recipe(request: CodeRequest) -> CodeRequest:
    """Fill in what the request leaves out from its recipe."""
    assert request.recipe
    recipe = read_recipe(request.recipe)
    values = recipe.settings | {"seed": recipe.seed}
    if recipe.style is not None and all(
        one is None for one in (request.style, request.style_image, request.look)
    ):
        if recipe.model != _model_digest(request.model):
            remedy = f"name it with {OPTION.model}" if recipe.model else f"leave out {OPTION.model}"
            raise InputError(f"{request.recipe} was made with another model: {remedy}")
        values["style"] = np.array(recipe.style, np.float32)
    for name, embedded in recipe.files.items():
        if name not in FILES or not re.fullmatch(r"(\.\w{1,10})?", embedded.suffix):
            raise InputError(f"{request.recipe} is damaged: it holds an unknown kind of file")
        try:
            values[name] = temporary_file(
                name + embedded.suffix, base64.b64decode(embedded.base64, validate=True)
            )
        except ValueError:
            raise InputError(f"{request.recipe} is damaged: its {name} cannot be unpacked") from None
    given = {name: getattr(request, name) for name in (*KEPT, "seed")}
    if request.into:  # the artwork decides these
        values = {
            name: value
            for name, value in values.items()
            if name not in (*CLASHES["into"].split(), "format", "focus", "logo_size")
        }
    return replace(request, recipe=None, **overridden(values, given))
