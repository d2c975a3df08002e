"""What decides whether a stopped run may go on: its settings, its seed, and the program that drew it."""

import re
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, JsonValue, NonNegativeInt

from config import PRETRAINED
from models.model_files import WEIGHTS, model_folder
from plumbing.errors import OPTION, InputError
from plumbing.fingerprints import file_digest, fingerprint, quick_fingerprint
from plumbing.options import options_of

ADVICE = f"choose another {OPTION.output_dir}"
SHARED_SOURCES = ("config.py", "inference/*.py", "models/*.py", "plumbing/pictures.py", "lettering/*.py")
SOURCES = {
    "qr": ("inference/codes/*.py", "qr_codes/*.py"),
    "words": ("inference/[dlw]*/*.py", "aster_ocr/*.py", "dataset_utils/sources/[lpt]*s.py"),
}
NETWORKS = {"qr": ("qr", "enlarger"), "words": ("words", "ocr", "ink", "line")}
PROSE_AND_SPACE = re.compile(r'"""[^"]*(?:"(?!"")[^"]*)*"""|(?<!\S)# .*|\s+')

Settings = dict[str, JsonValue]


@cache
def program(task: str) -> str:
    """Fingerprint the code and shipped weights that draw for a task, without comments and docstrings.

    A version number would miss a checkout's changes.
    """
    files = [file for part in SHARED_SOURCES + SOURCES[task] for file in sorted(PRETRAINED.parent.glob(part))]
    code = (PROSE_AND_SPACE.sub("", file.read_text("utf-8")) for file in files)
    return fingerprint([*code, *(quick_fingerprint(PRETRAINED / name / WEIGHTS) for name in NETWORKS[task])])


def settings_of(request: Any) -> Settings:
    """Return the options that decide a run's files, with a fingerprint for each file that they name."""

    def plain(name: str, value: Any) -> Any:
        if name == "reader" and Path(value).is_file():
            return file_digest(Path(value))
        if isinstance(value, Path):
            return quick_fingerprint(model_folder(value, "") if name == "model" else value)  # not its logs
        if isinstance(value, np.ndarray):
            return fingerprint([value.tobytes()])
        return list(value) if isinstance(value, tuple) else value

    names = (name for name, field in options_of(request).items() if field.metadata.get("changes_files", True))
    return {name: plain(name, getattr(request, name)) for name in names}


class RunRecord(BaseModel):
    version: Literal[1] = 1
    seed: NonNegativeInt
    settings: Settings
    program: str = ""

    def differences(self, settings: Settings, seed: int | None) -> list[str]:
        """List the options that differ from this run's. One that it is too old to have is not compared."""
        changed = [name for name, value in settings.items() if self.settings.get(name, value) != value]
        return [OPTION[name] for name in changed + ["seed"] * (seed not in (None, self.seed))]

    def require_program(self, task: str, folder: Path) -> None:
        if self.program != program(task):
            raise InputError(
                f"{folder} holds an incomplete run from another version of ScanGAN or of its weights, "
                f"whose pictures would differ: finish it with that version, or {ADVICE}"
            )
