"""From Python's keywords to the requests that the flags fill, and from errors' flags back to keywords."""

import dataclasses
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from dataset_utils.user_input import InputError, unknown

File = str | os.PathLike[str]
Request = TypeVar("Request")
_QUOTED_OR_FLAG = re.compile(r"""(?<!\w)'[^']*'|"[^"]*"|(?<![\w/-])--([a-z_]+)""")


def filled(kind: type[Request], keywords: Mapping[str, Any], allowed: type, **fixed: Any) -> Request:
    """A request from keywords that the TypedDict `allowed` lists, each checked as its field's type."""
    types = {field.name: field.type for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
    values = {}
    for name, value in keywords.items():
        if name not in allowed.__annotations__:
            raise TypeError(str(unknown("keyword", name, allowed.__annotations__)))
        if isinstance(value, str) and "Sequence" in str(types[name]):
            value = [value]
        values[name] = _checked(name, types[name], getattr(value, "vector", value))
    return kind(**values | {name: _checked(name, types[name], value) for name, value in fixed.items()})


@cache
def _adapter(kind: Any) -> TypeAdapter:
    return TypeAdapter(kind, config=ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False))


def _checked(name: str, kind: Any, value: Any) -> Any:
    try:
        return _adapter(kind).validate_python(Path(value) if isinstance(value, os.PathLike) else value)
    except ValidationError as error:
        raise InputError(f"{name}: {error.errors()[0]['msg']}") from None


@contextmanager
def naming_keywords() -> Iterator[None]:
    """Errors say `size_mm` where a command's say `--size_mm`. Text that they quote stays as it is."""
    try:
        yield
    except InputError as error:
        error.args = (_QUOTED_OR_FLAG.sub(lambda found: found[1] or found[0], str(error)),)
        raise
    except FileNotFoundError as error:
        raise InputError(f"{error.filename} does not exist") from None
