"""Pictures that machines can read: `code`, `word`, `dataset`, `edit` and `project`. See docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dataset_utils.user_input import InputError

if TYPE_CHECKING:
    from scangan.codes import Code, code
    from scangan.datasets import dataset
    from scangan.edits import edit
    from scangan.projection import Style, project
    from scangan.words import Word, word

__all__ = ["Code", "InputError", "Style", "Word", "code", "dataset", "edit", "project", "word"]

_HOMES = {
    "codes": ("Code", "code"),
    "datasets": ("dataset",),
    "edits": ("edit",),
    "projection": ("Style", "project"),
    "words": ("Word", "word"),
}


def __getattr__(name: str) -> Any:
    """Late, so that the commands' --help needs no NumPy."""
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"scangan.{home}"), name)
    raise AttributeError(f"module 'scangan' has no attribute {name!r}")
