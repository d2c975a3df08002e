"""The Words tab's jobs."""

from itertools import cycle
from pathlib import Path

from pydantic import Field

from dataset_utils.files.output_folder import OutputFolder
from dataset_utils.user_input import InputError, seed_or_fresh
from inference.crops.edit import EditRequest, write_edit
from inference.studio.forms import Events, Form, Lines, Seed, Upload, zipped
from inference.studio.shelf import Shelf
from inference.words.chosen import ChosenWords, WordsRequest

MOST_LINES = 12
STYLES = 8


class WordsForm(Form):
    words_to_generate: Lines = ()
    style_image: Upload | None = None
    fonts: Upload | None = None
    colors: Lines = ()
    seed: Seed | None = None


class EditForm(Form):
    picture: Upload
    text: str
    box: dict[str, int] = Field(default_factory=dict)
    fonts: Upload | None = None
    seed: Seed | None = None


class WordDesk:
    def __init__(self, model: Path | None, shelf: Shelf) -> None:
        self._model, self._shelf = model, shelf

    def draw(self, values: object) -> Events:
        """Each line in a crop's style, or else in several, and a ZIP of the command's folder."""
        form = WordsForm.read(values, self._shelf)
        if not form.words_to_generate:
            raise InputError("--words_to_generate is empty: type something to draw")
        if len(form.words_to_generate) > MOST_LINES:
            raise InputError(f"the studio draws at most {MOST_LINES} lines: for more, see the Datasets tab")
        styles = 1 if form.style_image else STYLES
        words = ChosenWords(form.filling(WordsRequest, model=self._model, num_inferences=styles))
        with self._shelf.scratch() as scratch, OutputFolder(Path(scratch)) as folder:
            paths = words.export(folder)
            archive = zipped(folder.path, f"words_{words.seed}.zip", self._shelf)
            pictures = [
                {"file": self._shelf.put(path.name, path), "text": text}
                for path, text in zip(paths, cycle(words.texts), strict=False)
            ]
        yield {"words": {"pictures": pictures, "file": archive, "seed": words.seed}}

    def edit(self, values: object) -> Events:
        form = EditForm.read(values, self._shelf)
        box = [form.box[side] for side in ("x", "y", "width", "height") if side in form.box] or None
        text, seed = form.text.strip(), seed_or_fresh(form.seed)
        with self._shelf.scratch() as scratch:
            folder = Path(scratch)
            write_edit(
                form.filling(EditRequest, text=text, box=box, seed=seed, model=self._model, output_dir=folder)
            )
            [path] = folder.glob("*.png")
            yield {"edit": {"file": self._shelf.put(path.name, path), "text": text, "seed": seed}}
