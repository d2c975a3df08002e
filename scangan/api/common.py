"""What the API's functions and results share."""

import io
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, BinaryIO, Concatenate

from PIL import Image

from plumbing.errors import OPTION, InputError, unknown
from plumbing.options import options_of
from plumbing.plain import write_whole

Target = str | os.PathLike[str] | BinaryIO


def takes[**Keywords, Result](
    options: Callable[Keywords, Any],
) -> Callable[[Callable[..., Result]], Callable[Keywords, Result]]:
    """Give a function the keywords of a request, for editors and at run time."""

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        known = [*options_of(options), *function.__code__.co_varnames[: function.__code__.co_argcount]]

        @wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Result:
            if strange := keywords.keys() - known:
                raise TypeError(str(unknown("keyword", min(strange), known)))
            try:
                return function(*arguments, **keywords)
            except FileNotFoundError as error:
                raise InputError(f"{error.filename} does not exist") from None

        return call

    return decorate


def takes_after_one[First, **Keywords, Result](
    options: Callable[Keywords, Any],
) -> Callable[[Callable[Concatenate[First, ...], Result]], Callable[Concatenate[First, Keywords], Result]]:
    return takes(options)  # type: ignore[arg-type, return-value]


def takes_after_two[First, Second, **Keywords, Result](
    options: Callable[Keywords, Any],
) -> Callable[
    [Callable[Concatenate[First, Second, ...], Result]],
    Callable[Concatenate[First, Second, Keywords], Result],
]:
    return takes(options)  # type: ignore[arg-type, return-value]


def format_of(target: Target, format: str | None) -> str:
    """Return the format that was asked for, or else the one that the file's name ends in."""
    if not format and not isinstance(target, str | os.PathLike):
        raise InputError(f"saving into a stream needs {OPTION.format}, such as 'png'")
    return (format or Path(str(target)).suffix[1:] or "?").lower()


def save(target: Target, content: bytes, private: bool = False) -> None:
    if isinstance(target, str | os.PathLike):
        write_whole(Path(target), content, private=private)
    else:
        target.write(content)


class ShowsImage:
    """A result whose `image` shows in a notebook."""

    image: Image.Image

    def _encoded(self, format: str) -> bytes:
        if (kind := Image.registered_extensions().get(f".{format}")) not in Image.SAVE:
            raise unknown("format for a picture", format, ("png", "jpg", "webp", "tif"))
        self.image.save(file := io.BytesIO(), kind, icc_profile=self.image.info.get("icc_profile"))
        return file.getvalue()

    def _repr_png_(self) -> bytes:
        return self._encoded("png")
