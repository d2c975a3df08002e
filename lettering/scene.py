"""The knobs of a picture's geometry and effects, and the presets that `--scene` names."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from plumbing.errors import OPTION, InputError, unknown


def _knob(most: float = 1.0, default: float = 0.0) -> Any:
    return field(default=default, metadata={"most": most})


@dataclass(frozen=True, kw_only=True)
class Scene:
    """A knob at 0 turns its effect off. Lengths are in cap heights, and a share is of the pictures."""

    typefaces: float = _knob(default=1.0)  # from only the plainest to all alike
    spacing: float = _knob(0.25)  # the most that is added between letters
    pitch: float = _knob()  # share at a fixed pitch
    vertical: float = _knob()  # share with upright letters one under another
    sideways: float = _knob()  # share turned by a quarter

    curve: float = _knob()  # share on an arc
    tilt: float = _knob(45)  # the steepest baseline, in degrees
    perspective: float = _knob(3)  # strength of foreshortening, slant and stretch
    padding: float = _knob(2, 0.17)  # the least margin
    margins: float = _knob(3, 0.18)  # the most that is added to it
    neighbours: float = _knob()  # share with slivers of other text

    painter: float = _knob(default=1.0)  # how much of the painter's picture is kept over two flat colours
    paper: float = _knob()  # share with dark ink on a pale ground, in place of a photograph's colours
    border: float = _knob()  # share that show the edge of their sign
    outline: float = _knob()  # share with an outline or a shadow
    light: float = _knob()  # share with shade or glare

    dots: float = _knob()  # share from a dot-matrix printer
    fading: float = _knob()  # share from a worn thermal printer
    photocopy: float = _knob()  # share that are copies

    blur: float = _knob(2)  # strength of distance, shake and defocus
    noise: float = _knob(2)  # strength of grain, sharpening and compression

    def calmer(self, share: float) -> Scene:
        """With that share of what makes letters small or soft. Over 1, it is wilder."""
        names = ("curve", "tilt", "perspective", "margins", "blur")
        return replace(self, **{name: share * getattr(self, name) for name in names})


SCENES = {
    "street": Scene(
        typefaces=1, spacing=0.25, curve=0.12, tilt=32, perspective=0.7, padding=0.06, margins=0.5,
        neighbours=0.7, border=0.25, outline=0.3, light=0.25, blur=1.2, noise=1.5,
    ),
    "document": Scene(
        typefaces=0.4, spacing=0.08, pitch=0.35, tilt=2, perspective=0.2, padding=0.06, margins=0.4,
        neighbours=0.25, painter=0.4, paper=1, light=0.1, dots=0.12, fading=0.2, photocopy=0.2, blur=0.6,
        noise=0.7,
    ),
    "plate": Scene(
        typefaces=0.25, spacing=0.15, pitch=0.5, tilt=10, perspective=1.2, padding=0.1, margins=0.7,
        neighbours=0.7, painter=0.6, paper=0.8, border=0.7, light=0.35, blur=1, noise=1,
    ),
    "plain": Scene(painter=0, paper=1),
}  # fmt: skip
STRAIGHT = Scene()


def chosen_scene(name: str, changes: Iterable[str]) -> Scene:
    """A preset with some knobs changed, each as `key=value`."""
    if name not in SCENES:
        raise unknown(OPTION.scene, name, SCENES)
    limits, values = {knob.name: knob.metadata["most"] for knob in fields(Scene)}, {}
    for key, _, value in (one.partition("=") for one in changes):
        if key not in limits:
            raise unknown(f"{OPTION.set} key", key, limits)
        try:
            values[key] = float(value)
        except ValueError:
            values[key] = -1
        if not 0 <= values[key] <= limits[key]:
            raise InputError(
                f"{OPTION.set} {key}=VALUE takes a number from 0 to {limits[key]:g}, not {value!r}"
            )
    scene = replace(SCENES[name], **values)
    if scene.vertical + scene.sideways > 1:
        raise InputError(
            f"{OPTION.set} vertical and sideways are shares of the same pictures: together at most 1"
        )
    return scene
