"""An ONNX recogniser as a Keras network that can be trained. Importing this loads TensorFlow."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from keras import ops

from adaptation.graph import Graph, Node
from adaptation.operations import ELEMENTWISE, ON_PICTURES, OTHERS
from models.layers import Network, Tensor
from plumbing.errors import InputError

TO_LAST, TO_FIRST = (0, 2, 3, 1), (0, 3, 1, 2)


@dataclass(frozen=True)
class _Picture:
    """A value of four axes whose channels are last, where the graph has them second. A CPU needs that."""

    pixels: Tensor


def _as_in_graph(value: Any) -> Any:
    return ops.transpose(value.pixels, TO_FIRST) if isinstance(value, _Picture) else value


def _channels_last(value: Any) -> Any:
    if isinstance(value, _Picture) or np.prod(np.shape(value)) == 1:
        return getattr(value, "pixels", value)
    return ops.transpose(ops.reshape(value, (1,) * (4 - len(value.shape)) + tuple(value.shape)), TO_LAST)


class OnnxNetwork(Network):
    """It computes only the head's `classes`. The first `frozen` share of the convolutions stays fixed."""

    def __init__(self, graph: Graph, classes: Sequence[int], frozen: float = 0.0) -> None:
        super().__init__()
        self._graph, self._classes = lambda: graph, np.array(classes)  # hidden from Keras's tracking
        convolutions = [place for place, node in enumerate(graph.nodes) if node.kind == "Conv"]
        self._first_learning = convolutions[int(frozen * len(convolutions))] if convolutions else 0
        # A batch norm's statistics stay as they are.
        used = (one for node in graph.nodes[self._first_learning :] for one in node.inputs[:3])
        arrays = {name: graph.constants[name] for name in used if name in graph.constants}
        arrays = {name: array for name, array in arrays.items() if array.dtype.kind == "f" and array.size > 1}
        arrays |= {
            name: graph.constants[name][..., self._classes] for name in (graph.head_kernel, graph.head_bias)
        }
        self._names, self.learning = tuple(arrays), [self.learned(array) for array in arrays.values()]

    def named_weights(self) -> dict[str, np.ndarray]:
        """Return the learned weights under the graph's names, with the whole head."""
        graph = self._graph()
        weights = {name: variable.numpy() for name, variable in zip(self._names, self.learning, strict=True)}
        for name in (graph.head_kernel, graph.head_bias):
            whole = graph.constants[name].copy()
            whole[..., self._classes] = weights[name]
            weights[name] = whole
        return weights

    def call(self, pictures: Tensor, *, precision: str) -> Tensor:
        """Compute logits [batch, frames, classes] for pictures [batch, height, width, 3] of a fixed size."""
        graph, learned = self._graph(), dict(zip(self._names, self.learning, strict=True))
        values: dict[str, Any] = {
            "": None,
            graph.recogniser.input.name: _Picture(ops.cast(pictures, precision)),
        }
        for name, array in graph.constants.items():
            if name in learned:
                values[name] = ops.cast(learned[name], precision)
            else:
                values[name] = array.item() if array.dtype.kind == "f" and array.size == 1 else array
        for node in graph.nodes:
            try:
                results = _applied(node, [values[name] for name in node.inputs], precision)
            except NotImplementedError as error:
                raise InputError(
                    f"the recogniser has a {node.kind} {error}, which cannot be trained here"
                ) from None
            values |= dict(
                zip(node.outputs, results if isinstance(results, list) else [results], strict=False)
            )
        features = ops.cast(_as_in_graph(values[graph.features]), "float32")
        return ops.matmul(features, learned[graph.head_kernel]) + learned[graph.head_bias]


def _applied(node: Node, inputs: list[Any], precision: str) -> Any:
    kind, attributes = node.kind, node.attributes
    is_fixed = [isinstance(one, np.ndarray) and one.dtype.kind == "f" for one in inputs]
    inputs = [
        ops.cast(one, precision) if is_fixed[place] and place < 3 else one for place, one in enumerate(inputs)
    ]
    has_picture = any(isinstance(one, _Picture) for one in inputs)
    if kind in ON_PICTURES:
        if not has_picture and len(inputs[0].shape) != 4:
            raise NotImplementedError("on other than pictures")
        return _Picture(ON_PICTURES[kind](attributes, _channels_last(inputs[0]), *inputs[1:]))
    if kind in ELEMENTWISE:
        if has_picture:
            return _Picture(ELEMENTWISE[kind](attributes, *map(_channels_last, inputs)))
        return ELEMENTWISE[kind](attributes, *inputs)
    if has_picture and kind == "Concat":
        return _Picture(ops.concatenate(list(map(_channels_last, inputs)), TO_FIRST[attributes["axis"]]))
    if (
        has_picture
        and kind == "ReduceMean"
        and attributes.get("axes") == [2, 3]
        and attributes.get("keepdims", 1)
    ):
        return _Picture(ops.mean(inputs[0].pixels, (1, 2), keepdims=True))
    return OTHERS[kind](attributes, *map(_as_in_graph, inputs))
