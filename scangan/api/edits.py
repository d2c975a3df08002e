"""Replacing a word in a photograph."""

from pathlib import Path
from typing import Any

from inference.like import edit as editing
from inference.like.request import EditOptions, EditRequest
from plumbing.errors import seed_or_fresh
from scangan.api.common import takes, takes_after_two
from scangan.api.words import Word


@takes_after_two(EditOptions)
def edit(picture: Any, text: str, **keywords: Any) -> Word:
    """Copy the picture with `text` in the place of its word, or of the one in `box` (x, y, w, h)."""
    keywords["seed"] = seed_or_fresh(keywords.get("seed"))
    drawn, info = editing.edit(request := EditRequest(picture=picture, text=text, **keywords))
    edited = Word.of(drawn, request.seed)
    edited.image.info = info
    return edited


@takes(EditRequest)
def write_edit(**keywords: Any) -> Path:
    """Write an edited photograph to `output_dir` as a new PNG, and return its path."""
    return editing.write_edit(EditRequest(**keywords))
