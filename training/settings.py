"""Applying `--set` to a preset."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from config import Architecture, Config, TrainingConfig, narrowed, with_offset
from plumbing.errors import OPTION, InputError, unknown
from plumbing.records import validated

_SHARES = ("ema", "real_share", "recolour", "mixing", "corpus_share")
_MAY_BE_ZERO = ("seed", "workers", "save_minutes", "r1_gamma", "quiet_steps", "head_start", "rendered_start")
_MOST = {"seed": 2**32 - 1, "reach": 4, "crop_modules": 18, "swatches": 4096}


def with_channels(model: Any, channels: tuple[int, ...]) -> Architecture:
    """The same TextBoxGAN, with these channels in the levels after the word encoder's."""
    if model.kind != "paper words":
        raise InputError(f"{OPTION.set} generator is for {OPTION.task} words {OPTION.preset} paper")
    first, *rest = model.pen.synthesis.levels
    if len(channels) != len(rest) or not all(0 < count <= 1024 for count in channels):
        raise InputError(f"{OPTION.set} generator takes {len(rest)} channel counts, from 1 to 1024")
    levels = (first, *(replace(level, channels=count) for level, count in zip(rest, channels, strict=True)))
    return replace(model, pen=replace(model.pen, synthesis=replace(model.pen.synthesis, levels=levels)))


def guided(model: Any, channels: tuple[int, ...]) -> Architecture:
    """The same model, with a painter that can be shown a picture."""
    if model.kind != "qr":
        raise InputError(f"{OPTION.set} guide is for the compact code painter: leave it out")
    if len(channels) != len(model.painter.synthesis.levels) or not all(
        0 < count <= 512 for count in channels
    ):
        raise InputError(
            f"{OPTION.set} guide takes {len(model.painter.synthesis.levels)} channel counts, from 1 to 512"
        )
    return replace(model, painter=replace(model.painter, guide=channels))


def _in_range(key: str, number: float) -> bool:
    if key in _SHARES:
        return 0 <= number <= 1
    if key == "crop_modules" and (number < 4 or number % 2):
        return False
    may_be_zero = key in _MAY_BE_ZERO or key.endswith("_weight")
    return (number >= 0 if may_be_zero else number > 0) and number <= _MOST.get(key, 10**9)


def with_settings(config: Config, settings: Iterable[str]) -> Config:
    """Apply `key=value` pairs: training settings, and those that change the networks."""
    model, values = config.model, asdict(config.training)
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"{OPTION.set} takes key=value, not {setting!r}")
        if key == "narrow":
            divisor = max(validated(int, value, f"{OPTION.set} narrow"), 1)
            model = narrowed(model, divisor)
            values["discriminator"] = [max(channels // divisor, 8) for channels in values["discriminator"]]
        elif key == "guide":
            model = guided(model, validated(tuple[int, ...], value.split(","), f"{OPTION.set} guide"))
        elif key == "generator":
            model = with_channels(
                model, validated(tuple[int, ...], value.split(","), f"{OPTION.set} generator")
            )
        elif key == "offset":
            model = with_offset(model, validated(bool, value, f"{OPTION.set} offset"))
        elif key not in values:
            raise unknown("setting", key, [*values, "narrow", "guide", "generator", "offset"])
        else:
            values[key] = value.split(",") if isinstance(values[key], tuple | list) else value
    training = validated(TrainingConfig, values, OPTION.set)
    for key, given in asdict(training).items():
        numbers = () if isinstance(given, str) else given if isinstance(given, tuple) else (given,)
        if not all(_in_range(key, number) for number in numbers):
            raise InputError(f"{OPTION.set} {key}={given} is out of range: see docs/training.md")
    return Config(model, training)
