"""Each job's request, for the interfaces that are derived from them. Nothing slow is imported."""

from adaptation.request import AdaptRequest, ReadRequest
from inference.codes.request import CodeRequest, FileOptions
from inference.datasets.request import DatasetRequest
from inference.like.request import EditRequest
from inference.words.request import TestSetRequest, WordsRequest
from projector.request import ProjectionRequest
from training.request import TrainingRequest

__all__ = [
    "AdaptRequest",
    "CodeRequest",
    "DatasetRequest",
    "EditRequest",
    "FileOptions",
    "ProjectionRequest",
    "ReadRequest",
    "TestSetRequest",
    "TrainingRequest",
    "WordsRequest",
]
