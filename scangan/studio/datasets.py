"""The Datasets tab's job: the first pictures of a run, and the command for all of it."""

import os
import shlex
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import scangan
from plumbing.errors import NOTICES, OPTION
from plumbing.options import is_given
from scangan.requests import DatasetRequest
from scangan.studio.forms import Events, Form, keywords_of, part_of, saved
from scangan.studio.store import FileStore

SHOWN = 36
DROPPED_IN = {"like": "crops", "style_image": "crops", "fonts": "fonts", "words_file": "words_file"}


def command_line(values: dict[str, Any]) -> str:
    """Write out the command for a dataset's checked options."""
    program = ["scangan"] if shutil.which("scangan") else [sys.executable, "-m", "scangan"]
    words = [*program, "infer", "--infer_type", "dataset"]
    for name, value in values.items():
        if value is True:
            words.append(f"--{name}")
        elif is_given(value) and value != getattr(DatasetRequest, name):
            texts = list(map(str, value if isinstance(value, tuple) else [value]))
            if any(text.startswith("-") for text in texts):  # it would pass for a flag
                words += [f"--{name}={text}" for text in texts]
            else:
                words += [f"--{name}", *texts]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def draw_sheet(form: Form, model: Path | None, store: FileStore) -> Events:
    preset = scangan.dataset_choices()["scenes"].get(str(form.get("scene", "street")), {})
    knobs = {key: value for key, value in part_of(form, "set").items() if value != f"{preset.get(key, -1):g}"}
    use = {str(form.get("use")): form["crops"]} if "crops" in form else {}
    keywords = keywords_of(DatasetRequest, {"seed": 1} | form | use | {"set": knobs}, store)
    keywords["model"] = model and model.resolve()
    pictures = [
        {
            "file": store.put("word.jpg", saved(partial(word.image.save, format="JPEG", quality=92))),
            "text": word.text,
        }
        for word in scangan.preview_dataset(SHOWN, **keywords)
    ]
    # A browser does not tell where the user keeps what they dropped, so the page asks.
    places, own = part_of(form, "places"), {"output_dir": form.get("output_dir")}
    for name, control in DROPPED_IN.items():
        if path := keywords.get(name):
            own[name] = places.get(control) or path.name
            if not places.get(control) and store.is_gathered(path):
                own[name] = f"FOLDER_OF_YOUR_{control.upper()}"
                NOTICES.info(
                    "The command needs a folder: put the files in one, "
                    f"and give {OPTION[f'places.{control}']}"
                )
    typed = {name: Path(os.path.expanduser(str(text).strip())) for name, text in own.items() if text}  # noqa: PTH111
    yield {"sheet": {"pictures": pictures, "command": command_line(vars(DatasetRequest(**keywords)) | typed)}}
