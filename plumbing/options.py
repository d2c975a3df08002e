"""Declaring a job's options once. Flags, keywords, the studio's forms and recipes all derive from these.

Nothing slow is imported before a request is made, so that --help is instant.
"""

import dataclasses
import io
import os
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_origin

from plumbing.errors import OPTION, InputError

if TYPE_CHECKING:
    File = Path | Any  # callers give what `as_path` takes, and a request holds a Path
else:
    File = Path
BOUNDS = {"gt": "above {}", "ge": "{} or more", "lt": "below {}", "le": "at most {}"}


def option(help: str, metavar: str | None = None, default: Any = None, **rules: Any) -> Any:
    """Declare a field of a request.

    `rules` holds its bounds (`gt`, `ge`, `lt`, `le`), the option that it `needs`, and whether a `recipe`
    keeps it. `changes_files=False` lets a stopped run resume with another value.
    """
    return dataclasses.field(default=default, metadata={"help": help, "metavar": metavar, **rules})


def options_of(request: Any) -> dict[str, dataclasses.Field]:
    return {field.name: field for field in dataclasses.fields(request)}


def main_type(field: dataclasses.Field) -> Any:
    """Return the field's type without its alternatives, such as None."""
    is_union = isinstance(field.type, UnionType)
    return next(one for one in get_args(field.type) if one is not NoneType) if is_union else field.type


def is_list(field: dataclasses.Field) -> bool:
    return get_origin(main_type(field)) in (Sequence, tuple)


def is_given(value: Any) -> bool:
    return value is not None and value is not False and not (isinstance(value, tuple | dict) and not value)


class _Temporary(Path):
    """A file that lasts as long as this object."""

    __slots__ = ("__weakref__",)


def temporary_file(name: str, content: bytes) -> Path:
    folder = tempfile.mkdtemp(prefix="scangan-")
    path, owner = _Temporary(folder, name), os.getpid()

    def remove() -> None:
        if os.getpid() == owner:  # and not in a fork that ends first
            shutil.rmtree(folder, ignore_errors=True)

    weakref.finalize(path, remove)
    path.write_bytes(content)
    return path


def as_path(value: Any) -> Path:
    """Take a path as it is, and put bytes, a stream or a Pillow image in a temporary file."""
    if isinstance(value, str | os.PathLike):
        return value if isinstance(value, Path) else Path(value)
    if hasattr(value, "getbands"):
        image, value = value, io.BytesIO()
        image = image if image.mode in ("RGB", "CMYK", "L", "I;16") else image.convert("RGBA")
        kept = {"icc_profile": image.info.get("icc_profile"), "exif": image.getexif()}
        image.save(value, "JPEG" if image.mode == "CMYK" else "PNG", quality=100, compress_level=0, **kept)
        value.seek(0)
    content = value.read() if hasattr(value, "read") else value
    if not isinstance(content, bytes | bytearray | memoryview):
        raise ValueError("should be a path, bytes, a binary stream or a Pillow image")
    is_svg = bytes(content[:200]).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    return temporary_file("picture.svg" if is_svg else "picture", bytes(content))


@cache
def _validator(kind: Any) -> Any:
    from pydantic import ConfigDict, PlainValidator, TypeAdapter

    file = Annotated[Path, PlainValidator(as_path)]
    kind = file if kind is Path else tuple[file, ...] if kind == Sequence[Path] else kind
    return TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False)).validate_python


def _checked(field: dataclasses.Field, value: Any) -> Any:
    from pydantic import ValidationError

    kind, rules = main_type(field), field.metadata
    if "convert" in rules:
        value = rules["convert"](value)
    if hasattr(value := getattr(value, "vector", value), "dtype") and field.name == "style":
        return value
    try:
        value = _validator(kind)(
            [value] if is_list(field) and isinstance(value, str | os.PathLike) else value
        )
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["type"] in ("missing", "too_long"):
            fault["msg"] = f"takes {len(get_args(kind))} numbers: {rules['metavar']}"
        cause = fault["msg"].removeprefix("Input ").removeprefix("Value error, ")
        raise InputError(
            f"{OPTION[field.name]} {cause.split(', unable')[0].replace('should', 'must')}"
        ) from None
    limits = {name: rules[name] for name in BOUNDS if name in rules}
    for number in value if is_list(field) else [value]:
        if not all(getattr(float(number), f"__{name}__")(limit) for name, limit in limits.items()):
            allowed = " and ".join(BOUNDS[name].format(f"{limit:,}") for name, limit in limits.items())
            raise InputError(f"{OPTION[field.name]} must be {allowed}, not {number:g}")
    return tuple(value) if is_list(field) else value


@dataclasses.dataclass(frozen=True)
class Request:
    """What a job is asked to do. Making one checks each value, and turns it into its field's type."""

    def __post_init__(self) -> None:
        fields = options_of(self)
        for name, field in fields.items():
            value = getattr(self, name)
            if value is None or value is field.default:
                object.__setattr__(self, name, field.default)
                if field.metadata.get("required"):
                    raise InputError(f"{OPTION[name]} is needed")
            else:
                object.__setattr__(self, name, _checked(field, value))
        for name, field in fields.items():
            needed = field.metadata.get("needs")
            # A recipe may supply what is needed, and the request is checked again once it has.
            is_met = needed is None or any(is_given(getattr(self, one, None)) for one in (needed, "recipe"))
            if not is_met and getattr(self, name) != field.default:
                raise InputError(f"{OPTION[name]} needs {OPTION[str(needed)]}")
