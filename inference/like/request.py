"""What can be asked of an edit."""

from dataclasses import dataclass

from inference.request import output_folder, reader_choice
from inference.words.request import FontOptions
from plumbing.options import File, option


@dataclass(frozen=True, kw_only=True)
class EditOptions(FontOptions):
    box: tuple[int, int, int, int] | None = option("the word's place (default: the whole picture)", "X Y W H")
    reader: str = reader_choice("aster")


@dataclass(frozen=True, kw_only=True)
class EditRequest(EditOptions):
    picture: File = option("the photograph to edit", "FILE", required=True)
    text: str = option("what replaces its word", "NEW", required=True)
    output_dir: File = output_folder("output/edits")
