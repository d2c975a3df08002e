"""The Words tab's jobs."""

from itertools import cycle
from pathlib import Path

import scangan
from plumbing.errors import OPTION, InputError, seed_or_fresh
from scangan.requests import EditRequest, WordsRequest
from scangan.studio.forms import Events, Form, box_of, keywords_of, zipped
from scangan.studio.store import FileStore

MOST_LINES = 12
STYLES = 8


class WordsTab:
    def __init__(self, model: Path | None, store: FileStore) -> None:
        self._model, self._store = model, store

    def _keywords(self, request: type, form: Form, scratch: str) -> dict:
        keywords = {"seed": seed_or_fresh(None)} | keywords_of(request, form, self._store)
        return keywords | {"model": self._model, "output_dir": scratch}

    def draw(self, form: Form) -> Events:
        """Draw each line in a crop's style, or else in several, and pack the command's folder."""
        with self._store.scratch() as scratch:
            keywords = self._keywords(WordsRequest, form, scratch)
            if not (lines := keywords.get("words_to_generate")):
                raise InputError(f"{OPTION.words_to_generate} is empty: type something to draw")
            if len(lines) > MOST_LINES:
                raise InputError(
                    f"the studio draws at most {MOST_LINES} lines: for more, see the Datasets tab"
                )
            keywords["num_inferences"] = 1 if "style_image" in form else STYLES
            paths = scangan.write_words(**keywords)
            archive = zipped(Path(scratch), f"words_{int(keywords['seed'])}.zip", self._store)
            pictures = [
                {"file": self._store.put(path.name, path), "text": text}
                for path, text in zip(paths, cycle(lines), strict=False)
            ]
        yield {"words": {"pictures": pictures, "file": archive, "seed": keywords["seed"]}}

    def edit(self, form: Form) -> Events:
        with self._store.scratch() as scratch:
            text = str(form.get("text", "")).strip() or None
            keywords = self._keywords(EditRequest, box_of(form) | {"text": text}, scratch)
            path = scangan.write_edit(**keywords)
            yield {"edit": {"file": self._store.put(path.name, path), "text": text, "seed": keywords["seed"]}}
