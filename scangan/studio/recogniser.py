"""The Recogniser tab's jobs: reading crops, keeping the labels that are typed, and adapting."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from PIL import Image

import scangan
from plumbing.crops import find_crops, no_higher, read_crops
from plumbing.errors import NOTICES, OPTION, InputError
from plumbing.invisible import as_label
from plumbing.labels import as_cell
from plumbing.output_folder import OutputFolder
from scangan.requests import AdaptRequest
from scangan.studio.forms import Events, Form, keywords_of, preview
from scangan.studio.store import FileStore
from scangan.studio.uploads import onnx_file

MOST_SHOWN, SHOWN_HEIGHT, SHOWN_WIDTH = 1000, 64, 900
LABELS = "typed-labels.jsonl"
LONGEST_LABEL = 200


def _key(picture: np.ndarray) -> str:
    return hashlib.sha256(repr(picture.shape).encode() + picture.tobytes()).hexdigest()


class RecogniserTab:
    """Typed labels are kept in the user's data folder by their crops' pixels, so they outlast the studio."""

    def __init__(self, store: FileStore) -> None:
        self._store, self._folder = store, platformdirs.user_data_path("scangan")

    def _typed(self) -> dict[str, str]:
        typed: dict[str, str] = {}
        for line in path.read_bytes().splitlines() if (path := self._folder / LABELS).is_file() else ():
            with suppress(ValueError):  # a line that a kill cut short
                typed |= json.loads(line)
        return typed

    def _crops(self, form: Form) -> dict[str, tuple[np.ndarray, str | None]]:
        """Give each usable crop's picture and label, by its name."""
        if "crops" not in form:
            raise InputError(f"add your {OPTION.crops} first")
        crops, typed = find_crops(self._store.upload(form["crops"])), self._typed()
        pairs = zip(crops, read_crops(crops), strict=True)
        return {
            one.name: (own, typed.get(_key(own)) or one.label)
            for one, own in pairs
            if not isinstance(own, str)
        }

    def _reader(self, form: Form) -> Any:
        return onnx_file(self._store.upload(form["reader"])) if "reader" in form else "ppocr"

    def readings(self, form: Form) -> Events:
        crops = self._crops(form)
        found = scangan.read(self._store.upload(form["crops"]), reader=self._reader(form))
        found = sorted((one for one in found if one.name in crops), key=lambda one: one.confidence)
        if len(found) > MOST_SHOWN:
            NOTICES.info(f"Of {len(found):,} crops, the {MOST_SHOWN:,} least sure are shown")
        rows = []
        for one in found[:MOST_SHOWN]:
            picture, label = crops[one.name]
            shown = preview(Image.fromarray(no_higher(picture, SHOWN_HEIGHT)), SHOWN_WIDTH, self._store)
            facts = {"name": one.name, "guess": one.text, "confidence": one.confidence, "label": label}
            rows.append(facts | {"key": _key(picture), "picture": shown})
        yield {"readings": rows}

    def label(self, form: Form) -> Events:
        """Keep one label. An empty one takes an earlier one back."""
        key, text = str(form.get("key")), as_label(str(form.get("text", "")).strip())
        if not re.fullmatch("[0-9a-f]{64}", key) or len(text) > LONGEST_LABEL or re.search(r"[\t\r\n]", text):
            raise InputError(f"a label is one line of at most {LONGEST_LABEL} characters, without tabs")
        self._folder.mkdir(parents=True, exist_ok=True)
        OutputFolder(self._folder).append_line(LABELS, json.dumps({key: text}), private=True)
        yield {"label": text}

    def _labels(self, form: Form) -> bytes:
        rows = (f"./{name}\t{as_cell(label)}\n" for name, (_, label) in self._crops(form).items() if label)
        return "".join(["path\ttext\n", *rows]).encode("utf-8-sig")

    def labels(self, form: Form) -> Events:
        yield {"labels": self._store.put("labels.tsv", self._labels(form))}

    def adapt(self, form: Form) -> Events:
        with self._store.scratch() as scratch:
            (labels := Path(scratch, "labels.tsv")).write_bytes(content := self._labels(form))
            keywords = keywords_of(AdaptRequest, form, self._store) | {"reader": self._reader(form)}
            keywords |= {"labels": [labels] * (content.count(b"\n") > 1), "output_dir": Path(scratch, "out")}
            result = scangan.adapt(**keywords)
            files = {
                name: self._store.put(path.name, path)
                for name, path in vars(result).items()
                if name in ("reader", "report")
            }
        scores = {"before": result.before and str(result.before), "after": result.after and str(result.after)}
        yield {"adapt": files | scores | {"verdict": result.verdict}}
