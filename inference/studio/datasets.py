"""The Datasets tab's job: the first pictures of a run, and the command for all of it."""

import copy
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import asdict, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from dataset_utils.lettering.scene import SCENES, Scene, chosen_scene
from dataset_utils.sources.patterns import Patterns
from inference.datasets.artists import scene_artist
from inference.datasets.dataset import Artist, Dataset, DatasetRequest, jpeg
from inference.datasets.formats import FORMATS, format_named
from inference.datasets.plan import DatasetPlan
from inference.studio.forms import Events, Form, Lines, Seed, Upload
from inference.studio.shelf import Shelf
from inference.words.options import SceneOptions
from inference.words.scenes import SceneArtist

SHOWN = 36
DROPPED_IN = {"like": "crops", "style_image": "crops", "fonts": "fonts", "words_file": "words_file"}
ABOUT = {
    "scenes": {name: asdict(scene) for name, scene in SCENES.items()},
    "knobs": {knob.name: knob.metadata["most"] for knob in fields(Scene)},
    "trainers": list(FORMATS),
}


class DatasetForm(Form):
    crops: Upload | None = None
    use: Literal["compare", "style_image", "like"] = "compare"
    fonts: Upload | None = None
    scene: str = "street"
    set: dict[str, float] = Field(default_factory=dict)
    colors: Lines = ()
    height: int | None = None
    pattern: Lines = ()
    words_file: Upload | None = None
    column: str | None = None
    encoding: str | None = None
    count: int | None = None
    validation: float | None = None
    format: str | None = None
    masks: bool = False
    boxes: bool = False
    seed: Seed = 1
    output_dir: str = str(DatasetRequest.output_dir)
    # Where the user keeps what they dropped, which a browser does not tell.
    places: dict[str, str] = Field(default_factory=dict)

    def request(self, model: Path | None) -> DatasetRequest:
        preset = asdict(chosen_scene(self.scene, {}))
        return self.filling(
            DatasetRequest,
            set=tuple(f"{key}={value:g}" for key, value in self.set.items() if value != preset.get(key)),
            like=self.crops if self.use == "like" else None,
            style_image=self.crops if self.use == "style_image" else None,
            output_dir=_typed_path(self.output_dir),
            model=model,
        )

    def command(self, request: DatasetRequest) -> str:
        """With the user's own paths in place of the studio's copies."""
        own: dict[str, Any] = {
            name: _typed_path(self.places.get(field) or path.name)
            for name, field in DROPPED_IN.items()
            if (path := getattr(request, name))
        }
        return command_line(replace(request, **own))


def _typed_path(text: str) -> Path:
    return Path(os.path.expanduser(text.strip()))  # noqa: PTH111 (Path's own raises for an unknown user)


def command_line(request: DatasetRequest) -> str:
    program = ["scangan"] if shutil.which("scangan") else [sys.executable, "-m", "scangan"]
    words, usual = [*program, "infer", "--infer_type", "dataset"], DatasetRequest()
    for name, value in vars(request).items():
        if value is True:
            words.append(f"--{name}")
        elif value != getattr(usual, name):
            texts = list(map(str, value if isinstance(value, tuple) else [value]))
            if any(text.startswith("-") for text in texts):  # it would pass for a flag
                words += [f"--{name}={text}" for text in texts]
            else:
                words += [f"--{name}", *texts]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


_remembered_artist = lru_cache(3)(scene_artist)


def _artist(request: DatasetRequest) -> Artist:
    """Reading fonts and learning from crops are slow, and moving a slider must not repeat them."""
    options = SceneOptions(**{one.name: getattr(request, one.name) for one in fields(SceneOptions)})
    artist = _remembered_artist(replace(options, seed=None, scene=SceneOptions.scene, set=()))
    if isinstance(artist, SceneArtist):
        artist = copy.copy(artist)
        artist.scene = chosen_scene(request.scene, request.set)
    return artist


def draw_sheet(values: object, model: Path | None, shelf: Shelf) -> Events:
    form = DatasetForm.read(values, shelf)
    request = form.request(model and model.resolve())
    format_named(request.format)
    dataset = Dataset(request, _artist(request))
    part, artist = dataset.parts[0], dataset.artist
    plan = DatasetPlan(dataset.seed, part, Patterns(request.pattern) if request.pattern else artist, artist)
    texts, seeds = zip(*map(plan.text_and_seed, part.indices[:SHOWN]), strict=True)
    pictures = [
        {"file": shelf.put("word.jpg", jpeg(word.picture)), "text": word.text}
        for word in artist.draw_scenes(texts, seeds)
    ]
    yield {"sheet": {"pictures": pictures, "command": form.command(request)}}
