"""TensorBoard events."""

import time
from pathlib import Path

import numpy as np
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.text.metadata import create_summary_metadata
from tensorboard.summary.writer.record_writer import RecordWriter
from tensorboard.util.tensor_util import make_tensor_proto

from plumbing.pictures import encoded
from plumbing.plain import write_whole


class Logs:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.file = folder / f"events.out.tfevents.{time.time_ns()}"

    def _write(self, step: int, *values: Summary.Value) -> None:
        event = Event(wall_time=time.time(), step=step, summary=Summary(value=values))
        with self.file.open("ab") as file:
            RecordWriter(file).write(event.SerializeToString())

    def scalars(self, step: int, scalars: dict[str, float]) -> None:
        self._write(step, *(Summary.Value(tag=name, simple_value=value) for name, value in scalars.items()))

    def text(self, step: int, name: str, text: str) -> None:
        code_block = "".join(f"    {line}\n" for line in text.splitlines())  # or it would be read as Markdown
        metadata = create_summary_metadata(name, "")
        self._write(step, Summary.Value(tag=name, metadata=metadata, tensor=make_tensor_proto(code_block)))

    def sheet(self, step: int, sheet: np.ndarray) -> None:
        content = encoded(sheet, "JPEG", quality=90)
        self._write(step, Summary.Value(tag="samples", image=Summary.Image(encoded_image_string=content)))
        write_whole(self.folder.parent / "samples.jpg", content)
