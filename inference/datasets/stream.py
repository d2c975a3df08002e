"""`--stream`: a dataset as a WebDataset tar on standard output."""

import json
import os
import sys
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import BinaryIO

from inference.datasets.dataset import (
    Artist,
    Dataset,
    DatasetRequest,
    DrawnWord,
    corners,
    jpeg,
    png,
)
from plumbing.errors import NOTICES, OPTION, InputError


def stream_dataset(request: DatasetRequest, artist: Artist | None = None) -> None:
    if request.format or request.output_dir != DatasetRequest.output_dir:
        raise InputError(
            f"{OPTION.stream} writes no files, so it takes no {OPTION.format} or {OPTION.output_dir}"
        )
    dataset = Dataset(request, artist, endless=True)
    if os.isatty(1):
        raise InputError(f"{OPTION.stream} writes a tar archive: send it to a pipe or a file")
    members = partial(_members, request.boxes, request.masks)
    with (
        suppress(BrokenPipeError),  # the reader has had enough
        _standard_output() as output,
        closing(dataset.batches(dataset.parts[0], members)) as batches,
    ):
        NOTICES.info("Seed: %d", dataset.seed)
        for batch in batches:
            output.write(batch)
            output.flush()
        output.write(bytes(2 * tarfile.BLOCKSIZE))


@contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    """For the archive alone: meanwhile, whatever any library prints goes to standard error."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with open(kept, "wb", closefd=False) as output:
            yield output
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


def _members(boxes: bool, masks: bool, indices: range, words: Sequence[DrawnWord]) -> bytes:
    blocks = []
    for index, word in zip(indices, words, strict=True):
        files = {"jpg": jpeg(word.picture), "txt": word.text.encode()}
        if masks:
            files["mask.png"] = png(word.mask)
        if boxes:
            files["json"] = json.dumps({"boxes": corners(word)}).encode()
        for suffix, content in files.items():
            member = tarfile.TarInfo(f"{index:09}.{suffix}")
            member.size = len(content)
            blocks += [member.tobuf(tarfile.USTAR_FORMAT), content, bytes(-member.size % tarfile.BLOCKSIZE)]
    return b"".join(blocks)
