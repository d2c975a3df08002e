"""Reading crops, and fine-tuning a recogniser on them."""

from typing import Any

from adaptation import reading, run
from adaptation.reading import ReadCrop
from adaptation.request import AdaptRequest, ReadOptions, ReadRequest
from adaptation.run import Adaptation
from scangan.api.common import takes, takes_after_one

__all__ = ["Adaptation", "ReadCrop", "adapt", "read"]


@takes(AdaptRequest)
def adapt(**keywords: Any) -> Adaptation:
    """Fine-tune a recogniser on `crops`, and write it to `output_dir` with its report."""
    return run.adapt(AdaptRequest(**keywords))


@takes_after_one(ReadOptions)
def read(pictures: Any, **keywords: Any) -> list[ReadCrop]:
    """Read a picture, a folder of them, or a list of either."""
    return reading.read(
        ReadRequest(pictures if isinstance(pictures, list | tuple) else [pictures], **keywords)
    )
