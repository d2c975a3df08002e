"""From what a page sends to checked values. Fields are named as the flags are."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, ValidationInfo

from dataset_utils.user_input import InputError
from inference.studio.shelf import File, Shelf

Request = TypeVar("Request")
Event = dict[str, Any]  # one line of a job's answer
Events = Iterator[Event]


def _uploaded(name: object, info: ValidationInfo) -> Path:
    assert isinstance(info.context, Shelf)
    return info.context.upload(name)


def _lines(text: object) -> list[str]:
    return [line.strip() for line in str(text).split("\n") if line.strip()]


Upload = Annotated[Path, BeforeValidator(_uploaded)]  # a page gives an id, never a path
Lines = Annotated[tuple[str, ...], BeforeValidator(_lines)]
Seed = Annotated[int, Field(ge=0, le=2**53)]


class Form(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    @classmethod
    def read(cls, values: object, shelf: Shelf) -> Self:
        try:
            return cls.model_validate(values, context=shelf)
        except ValidationError as error:
            fault = error.errors()[0]
            name = fault["loc"][0] if fault["loc"] else "form"
            cause = "is needed" if fault["type"] == "missing" else fault["msg"].removeprefix("Input ")
            raise InputError(f"--{name} {cause.split(', unable')[0]}") from None

    def filling(self, request: type[Request], **others: Any) -> Request:
        """That dataclass, with the form's values of the same names, and `others` over them."""
        names = request.__dataclass_fields__  # type: ignore[attr-defined]
        values: dict[str, Any] = {name: value for name, value in self if name in names}
        values.update(others)
        return request(**values)


def zipped(folder: Path, name: str, shelf: Shelf) -> File:
    """All but the hidden files, which are a run's own bookkeeping."""
    with zipfile.ZipFile(path := folder / ".zip", "w") as archive:
        for file in sorted(folder.glob("[!.]*")):
            archive.write(file, file.name)
    return shelf.put(name, path)
