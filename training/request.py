"""What can be asked of training."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from plumbing.options import File, Request, option


@dataclass(frozen=True, kw_only=True)
class TrainingRequest(Request):
    """Train a model. The same command resumes it."""

    task: Literal["words", "qr", "ocr", "ink", "line", "enlarger"] = option("default: words", default="words")
    preset: Literal["compact", "paper", "tiny"] = option("default: compact", default="compact")
    data: Sequence[File] = option("labelled crops, or a folder for each look", "DIR", ())
    experiment: str | None = option("the folder in experiments/ (default: TASK-PRESET)", "NAME")
    init: str | None = option("start from this model; 'pretrained' is the shipped one", "MODEL", convert=str)
    minutes: float | None = option("stop after this much training in all", "M", gt=0)
    set: Sequence[str] = option("change settings", "key=value", ())
