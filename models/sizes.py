"""Whether an architecture's sizes can belong to a file of weights, judged before anything is built."""

import dataclasses
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

MAX_DIMENSION = 4096
MAX_PICTURE_SIDE = 512
REPEATS = ("convs", "layers", "units")
NOT_WIDTHS = (*REPEATS, "styles", "max_characters", "z_dim")
SLACK_VALUES = 2**18


def sizes_of(config: Any, path: str = "") -> dict[str, float]:
    """Every number in a configuration, and the length of every list, by its path."""
    if isinstance(config, int | float):
        return {path: config}
    sizes: dict[str, float] = (
        {f"the length of {path}": len(config)} if isinstance(config, tuple | str) else {}
    )
    parts: Any = enumerate(config) if isinstance(config, tuple) else getattr(config, "__dict__", {}).items()
    for key, part in parts:
        sizes |= sizes_of(part, f"{path}.{key}".lstrip("."))
    return sizes


def disagreement(config: Any, stamp: Mapping[str, float]) -> str | None:
    """`stamp` is `sizes_of` the configuration that the weights were saved with."""
    for path, size in sizes_of(config).items():
        if stamp.get(path, size) != size and path != "the length of painter.guide":
            return f"{path} is {size:g}, and the weights were made for {stamp[path]}"
    return None


def _sections(config: Any) -> Iterator[Any]:
    if dataclasses.is_dataclass(config):
        yield config
        config = tuple(vars(config).values())
    if isinstance(config, tuple):
        for part in config:
            yield from _sections(part)


def _numbers(value: Any) -> list[float]:
    values = value if isinstance(value, tuple) else (value,)
    return [one for one in values if isinstance(one, int | float) and not isinstance(one, bool)]


def impossible_size(config: Any) -> str | None:
    """Zero or nothing is allowed only where it is the default, and for a count of extra convolutions."""
    for section in _sections(config):
        for field in dataclasses.fields(section):
            value = getattr(section, field.name)
            optional = field.default in (0, ()) or field.name == "convs"
            most = MAX_PICTURE_SIDE if field.name.endswith("_size") else MAX_DIMENSION
            if not optional and value in ((), ""):
                return f"{field.name} is empty"
            for number in _numbers(value):
                if not (0 < number <= most or (optional and value == 0)):
                    return f"{field.name} is {number}, which is not above 0 or is over the limit of {most}"
    return None


def too_large_for(config: Any, shapes: Sequence[Sequence[int]]) -> str | None:
    """For weights with no stamp. A layer has a tensor, and about its width squared in values."""
    longest = max((max(shape, default=1) for shape in shapes), default=0)
    layers = values = 0.0
    for section in _sections(config):
        fields = {name: _numbers(value) for name, value in vars(section).items()}
        repeats = [count for name in REPEATS for count in fields.get(name, ())]
        widths = [
            width
            for name, numbers in fields.items()
            if name not in NOT_WIDTHS and not name.endswith("_size")
            for width in numbers
        ]
        layers += sum(repeats)
        values += max([1, *repeats]) * sum(width**2 for width in widths)
        for name, power in (
            ("block", 1),
            ("fold", 2),
            ("constant", 1),
            ("z_dim", 1),
        ):  # times a layer's width
            if math.prod(fields.get(name, ())) ** power > longest:
                return f"its {name} is too large for the weights"
    if layers > len(shapes) or values > 2 * sum(map(math.prod, shapes)) + SLACK_VALUES:
        return "the weights are too small"
    return None
