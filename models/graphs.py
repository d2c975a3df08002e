"""Trained networks as LiteRT graphs. Each is converted once and kept, so drawing needs no TensorFlow."""

import hashlib
import os
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from models.framework import load_framework, quietly
from models.model_files import StoredModel
from plumbing.plain import write_whole

KEPT_GRAPHS = 40  # the shipped models have ten, of 60 MB in all
SOURCES = ("config.py", "models/*.py", "aster_ocr/*.py")
DIGEST_BYTES = 32

Inputs = tuple[tuple[tuple[int | None, ...], str], ...]  # shapes and types

_preparing = threading.Lock()


def cache_folder() -> Path:
    return Path(os.environ.get("SCANGAN_CACHE") or user_cache_path("scangan", False)) / "graphs"


class Graph:
    """The function `name` of `models.exports`, from arrays to arrays. Threads may share it.

    One graph serves all sizes of each argument's `free_axes`. A call keeps to one core, and gives a
    picture the same bits whatever else is in its batch.
    """

    def __init__(
        self, stored: StoredModel, name: str, *free_axes: tuple[int, ...], eight_bit: bool = True
    ) -> None:
        self._stored, self._name, self._free_axes, self._eight_bit = stored, name, free_axes, eight_bit
        self._runners: dict[Inputs, Callable[..., Any]] = {}

    def __call__(self, *arrays: np.ndarray) -> Any:
        inputs = tuple(
            (tuple(None if axis in free else size for axis, size in enumerate(array.shape)), array.dtype.name)
            for array, free in zip(arrays, self._free_axes or [()] * len(arrays), strict=False)
        )
        if inputs not in self._runners:
            with _preparing:
                if inputs not in self._runners:
                    self._runners[inputs] = self._runner(inputs)
        return self._runners[inputs](*arrays)

    def _runner(self, inputs: Inputs) -> Callable[..., Any]:
        if os.environ.get("KERAS_BACKEND") == "jax":  # such a machine may have no TensorFlow to convert with
            from models.compiled import compiled
            from models.precision import best_precision

            return compiled(self._function(best_precision()))
        recipe = self._stored.digest, _source_digest(), self._name, inputs, self._eight_bit
        key = hashlib.sha256(repr(recipe).encode()).hexdigest()[:32]
        return _Interpreters(_kept(f"{self._name}-{key}.graph", partial(self._converted, inputs)))

    def _function(self, precision: str) -> Callable[..., Any]:
        from models import exports, loader

        return partial(
            getattr(exports, self._name), loader.load(self._stored, differentiable=False), precision
        )

    def _converted(self, inputs: Inputs) -> bytes:
        load_framework()
        from models.conversion import converted

        return converted(self._function("float32"), inputs, self._eight_bit)


@cache
def _source_digest() -> str:
    root = Path(__file__).parents[1]
    files = sorted(path for pattern in SOURCES for path in root.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def _whole(path: Path) -> bytes | None:
    """A kept graph, unless it is missing or damaged."""
    with suppress(OSError):
        content = path.read_bytes()
        if hashlib.sha256(graph := content[DIGEST_BYTES:]).digest() == content[:DIGEST_BYTES]:
            return graph
    return None


def _kept(name: str, convert: Callable[[], bytes]) -> bytes:
    """One process converts while the others wait. Where nothing can be written, each converts for itself."""
    path = cache_folder() / name
    if graph := _whole(path):
        return graph
    from filelock import FileLock

    with ExitStack() as held:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(path.with_name("converting.lock")))
        if not (graph := _whole(path)):
            graph = convert()
            with suppress(OSError):
                write_whole(path, hashlib.sha256(graph).digest() + graph)
                for old in sorted(path.parent.glob("*.graph"), key=os.path.getmtime)[:-KEPT_GRAPHS]:
                    old.unlink()
    return graph


class _Interpreters:
    """An interpreter serves one call at a time, so there are as many as there have been calls at once."""

    def __init__(self, graph: bytes) -> None:
        from ai_edge_litert.interpreter import Interpreter

        self._new = partial(Interpreter, model_content=graph)
        first = self._new()
        self._inputs = [detail["index"] for detail in first.get_input_details()]
        self._outputs = [detail["index"] for detail in first.get_output_details()]
        self._idle = [first]

    def __call__(self, *arrays: np.ndarray) -> Any:
        try:
            interpreter = self._idle.pop()
        except IndexError:
            interpreter = self._new()
        for index, array in zip(self._inputs, arrays, strict=True):
            interpreter.resize_tensor_input(index, array.shape)
        _allocate(interpreter)
        for index, array in zip(self._inputs, arrays, strict=True):
            interpreter.set_tensor(index, array)
        interpreter.invoke()
        results = tuple(map(interpreter.get_tensor, self._outputs))
        self._idle.append(interpreter)
        return results if len(results) > 1 else results[0]


_announced = threading.Event()


def _allocate(interpreter: Any) -> None:
    """The first time in a process, LiteRT announces itself on standard error."""
    if _announced.is_set():
        return interpreter.allocate_tensors()
    with _preparing, quietly():
        interpreter.allocate_tensors()
        _announced.set()
