"""`scangan read`: the text of each picture, and a score for those with labels."""

from dataclasses import dataclass
from itertools import batched

from adaptation.request import ReadRequest
from adaptation.scores import Score
from dataset_utils.sources.patterns import Patterns
from inference.transcripts import transcribe
from models.readers import open_reader
from plumbing.crops import find_crops, read_crops
from plumbing.errors import NOTICES, OPTION, InputError
from plumbing.progress import advance, say

AT_ONCE = 128
FULL_HEIGHT = 4096  # as a deployed reader would get them


@dataclass(frozen=True)
class ReadCrop:
    name: str
    text: str
    confidence: float
    label: str | None = None


def read(request: ReadRequest) -> list[ReadCrop]:
    if request.labels and len(request.pictures) > 1:
        raise InputError(f"with {OPTION.labels}, give one folder")
    patterns = Patterns(request.pattern) if request.pattern else None
    crops = [crop for source in request.pictures for crop in find_crops(source, request.labels)]
    reader, results = open_reader(request.reader), []
    for number, own in enumerate(batched(crops, AT_ONCE, strict=False)):
        usable = []
        for crop, picture in zip(own, read_crops(own, FULL_HEIGHT), strict=True):
            if isinstance(picture, str):
                NOTICES.info("Left out %s: %s", crop.name, picture)
            else:
                usable.append((crop, picture))
        pictures = [picture for _, picture in usable]
        readings = transcribe(reader, pictures, patterns) if patterns else reader.read(pictures)
        for (crop, _), reading in zip(usable, readings, strict=True):
            results.append(ReadCrop(crop.name, reading.text, float(reading.confidence), crop.label))
            say(f"{crop.name}\t{reading.text}\t{reading.confidence:.3f}")
        advance(number * AT_ONCE + len(own), len(crops), "pictures")
    if not results:
        raise InputError("none of the pictures can be read")
    if labelled := [one for one in results if one.label]:
        score = Score.of([str(one.label) for one in labelled], [one.text for one in labelled])
        say(f"Right, on letters and digits and case-blind: {score}\nExact: {score.exact / score.count:.1%}")
    return results
