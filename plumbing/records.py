"""Dataclasses to and from JSON."""

import json
from dataclasses import asdict
from typing import Any

from plumbing.errors import InputError


def validated[T](kind: type[T], content: Any, source: str) -> T:
    """`content`, plain JSON data, as the dataclass `kind`."""
    from pydantic import TypeAdapter, ValidationError  # slow to import, and --help needs none of it

    try:
        return TypeAdapter(kind).validate_python(content, extra="forbid")
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{source}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None


def to_json(value: Any) -> str:
    return json.dumps(asdict(value), indent=1, ensure_ascii=False)
