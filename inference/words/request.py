"""What can be asked of chosen words and of the test set."""

from collections.abc import Sequence
from dataclasses import dataclass

from inference.request import ModelOptions, StyleOptions, output_folder, table_column, table_encoding
from plumbing.options import File, option


@dataclass(frozen=True, kw_only=True)
class FontOptions(ModelOptions):
    fonts: File | None = option("take the ink from font files, in any script", "PATH")
    faces: Sequence[str] = option("only these faces of the fonts, such as Bold", "NAME", (), needs="fonts")
    language: str | None = option("whose letterforms the fonts draw, such as ja", "TAG", needs="fonts")


@dataclass(frozen=True, kw_only=True)
class WordOptions(FontOptions, StyleOptions):
    colors: Sequence[str] = option("pairs of ink and ground, such as navy gold", "COLOR", ())


@dataclass(frozen=True, kw_only=True)
class WordListOptions(WordOptions):
    words_file: File | None = option("a list or table of texts", "FILE", changes_files=False)
    column: str | None = table_column("words_file")
    encoding: str | None = table_encoding("words_file")


@dataclass(frozen=True, kw_only=True)
class WordsRequest(WordListOptions):
    words_to_generate: Sequence[str] = option("what to draw", "TEXT", ())
    sentence: bool = option("draw the words as one line", default=False)
    num_inferences: int = option("styles (default: 20)", "N", 20, ge=1)
    output_dir: File = output_folder("output/words")


@dataclass(frozen=True, kw_only=True)
class TestSetRequest(ModelOptions):
    num_test_set_run: int = option("runs of 500 words (default: 50)", "N", 50, ge=1)
    truncation_psi: float = option("under 1, plainer styles", "PSI", 1.0, ge=0, le=2)
