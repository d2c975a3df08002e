"""Finding and checking a recogniser's ONNX file and its dictionary."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx
import yaml
from google.protobuf.message import DecodeError

from plumbing.errors import OPTION, InputError
from plumbing.plain import read_text

PPOCR, PPOCR_REVISION = "PaddlePaddle/PP-OCRv6_small_rec_onnx", "b8f84f0b80c529de40b4fbb3544b84fa7233a513"
PPOCR_SETTINGS, DICTIONARY_KEY = "inference.yml", "character"
MAX_BYTES = 2**29
USUAL_HEIGHT, LEAST_WIDTH = 48, 320  # PaddleOCR and RapidOCR pad every line to this width


@dataclass(frozen=True, eq=False)
class Recogniser:
    """A graph from BGR pictures [batch, 3, height, width] to CTC probabilities [batch, frames, classes]."""

    model: onnx.ModelProto
    dictionary: list[str]

    @property
    def characters(self) -> list[str]:
        """Each class's character. The blank is first, and the space is last."""
        return ["", *self.dictionary, " "]

    @property
    def input(self) -> onnx.ValueInfoProto:
        weights = {tensor.name for tensor in self.model.graph.initializer}
        return next(one for one in self.model.graph.input if one.name not in weights)

    @property
    def size(self) -> tuple[int, int]:
        """The input's height, and its width if that is fixed, or else 0."""
        height, width = (max(one.dim_value, 0) for one in self.input.type.tensor_type.shape.dim[2:])
        return height or USUAL_HEIGHT, width


def find_recogniser(name: str | Path) -> Recogniser:
    """Read `ppocr`, which is fetched once, or an ONNX file."""
    path = _fetch_ppocr() if str(name).lower() == "ppocr" else Path(name)
    if not path.is_file():
        raise InputError(f"{OPTION.reader} takes aster, ppocr or an ONNX file, and {path} is none of them")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES >> 20} MB for a recogniser")
    try:
        model = onnx.load_model_from_string(path.read_bytes())
    except DecodeError:
        raise InputError(f"{path} is not an ONNX file: export one with paddle2onnx") from None
    if outside := next((one.name for one in _tensors(model) if one.external_data or one.data_location), None):
        raise InputError(f"{path} keeps its weight {outside!r} in another file: save the model as one file")
    weights = {tensor.name for tensor in model.graph.initializer}
    shapes = [one.type.tensor_type.shape.dim for one in model.graph.input if one.name not in weights]
    outputs = [one.type.tensor_type.shape.dim for one in model.graph.output]
    if [len(shape) for shape in shapes + outputs] != [4, 3] or shapes[0][1].dim_value != 3:
        raise InputError(f"{path} is not a recogniser of PP-OCR's kind, from [N, 3, H, W] to [N, T, classes]")
    return Recogniser(model, _dictionary(model, path, outputs[0][2].dim_value))


def _tensors(message: Any) -> Iterator[onnx.TensorProto]:
    """Find every tensor, in attributes, functions and inner graphs too."""
    if isinstance(message, onnx.TensorProto):
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type:
            for part in [value] if hasattr(value, "ListFields") else value:
                yield from _tensors(part)


def _dictionary(model: onnx.ModelProto, path: Path, classes: int) -> list[str]:
    """Find the characters in the file itself, as RapidOCR does, or else beside it, as PaddleOCR does."""

    def lines(text: str) -> list[str]:
        return text.replace("\r\n", "\n").removesuffix("\n").split("\n")

    def candidates() -> Iterator[list[str]]:
        yield from (lines(one.value) for one in model.metadata_props if one.key == DICTIONARY_KEY)
        if (settings := path.with_name(PPOCR_SETTINGS)).is_file():
            try:
                yield list(
                    map(str, yaml.load(read_text(settings), yaml.BaseLoader)["PostProcess"]["character_dict"])
                )
            except yaml.YAMLError, KeyError, TypeError:
                raise InputError(f"{settings} has no PostProcess with a character_dict") from None
        for pattern in (f"{path.stem}.txt", "*dict*.txt", "*keys*.txt"):
            yield from (lines(read_text(file)) for file in sorted(path.parent.glob(pattern)))

    if found := next((one for one in candidates() if classes in (0, len(one) + 2)), None):
        return found
    raise InputError(
        f"{path} has no dictionary of {classes - 2:,} characters: put its {PPOCR_SETTINGS}, "
        "or a dict.txt with a character a line, beside it"
    )


def _fetch_ppocr() -> Path:
    from huggingface_hub import hf_hub_download

    try:
        names = (PPOCR_SETTINGS, "inference.onnx")
        return [Path(hf_hub_download(PPOCR, name, revision=PPOCR_REVISION)) for name in names][-1]
    except Exception as error:  # the hub's client raises those of its HTTP library too
        raise InputError(
            f"cannot fetch {PPOCR} from Hugging Face ({type(error).__name__}): download its inference.onnx "
            f"and {PPOCR_SETTINGS} into one folder, and give {OPTION.reader} FILE.onnx"
        ) from None
