"""Training ScanGAN's own models."""

from pathlib import Path
from typing import Any

from scangan.api.common import takes_after_one
from training import start
from training.request import TrainingRequest


@takes_after_one(TrainingRequest)
def train(command: str, **keywords: Any) -> Path | None:
    """Train or resume a model, and return its folder, or None if a signal stopped the run.

    `command` is what the model's card records about how it was made.
    """
    return start.train(TrainingRequest(**keywords), command)
