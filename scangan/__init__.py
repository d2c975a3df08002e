"""Pictures that machines can read. See docs/api.md."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

_OWN_NAMES = "config models losses training inference projector adaptation lettering plumbing qr_codes"


def _require_own_names() -> None:
    """Refuse to start beside an application whose top-level modules have the names of ScanGAN's."""
    root = Path(__file__).parents[1]
    for name in _OWN_NAMES.split():
        origin = (found := find_spec(name)) and (
            found.origin or next(iter(found.submodule_search_locations or ()))
        )
        if origin and Path(origin).resolve() not in (
            (root / f"{name}.py").resolve(),
            (root / name / "__init__.py").resolve(),
        ):
            raise ImportError(
                f"ScanGAN has a top-level module {name!r}, and {origin} hides it. Move that one into a "
                "package, or give ScanGAN its own environment and call the scangan command."
            )


_require_own_names()

from plumbing.errors import InputError  # noqa: E402
from plumbing.progress import watching  # noqa: E402

if TYPE_CHECKING:
    from scangan.api.adapting import *  # noqa: F403
    from scangan.api.codes import *  # noqa: F403
    from scangan.api.datasets import *  # noqa: F403
    from scangan.api.edits import *  # noqa: F403
    from scangan.api.files import *  # noqa: F403
    from scangan.api.projection import *  # noqa: F403
    from scangan.api.training import *  # noqa: F403
    from scangan.api.words import *  # noqa: F403

_HOMES = {
    "adapting": "Adaptation ReadCrop adapt read",
    "codes": "Code Codes CodeModel code codes write_codes open_recipe",
    "datasets": "dataset dataset_choices preview_dataset write_dataset",
    "edits": "edit write_edit",
    "files": "describe_file",
    "projection": "Style project write_projection",
    "training": "train",
    "words": "Word word write_words run_test_set",
}
__all__ = ["InputError", "watching"]


def __getattr__(name: str) -> Any:
    """Import late, so that --help needs no NumPy and a job loads only its own modules."""
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"scangan.api.{home}"), name)
    raise AttributeError(f"module 'scangan' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *" ".join(_HOMES.values()).split()]
