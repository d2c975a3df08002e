"""A recogniser's ONNX graph as a list of steps and its weights, and the same graph with new weights."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from models.onnx_files import DICTIONARY_KEY, Recogniser
from plumbing.errors import InputError

# Those of `operations.py`, named here so that a refusal need not wait for TensorFlow.
KNOWN = set(
    """Add AveragePool BatchNormalization Cast Clip Concat Conv Div Dropout Erf Gather Gelu GlobalAveragePool
    HardSigmoid HardSwish Identity LayerNormalization MatMul MaxPool Mul Pow ReduceMean Relu Reshape Shape
    Sigmoid Slice Softmax Split Sqrt Squeeze Sub Tanh Transpose Unsqueeze""".split()  # noqa: SIM905
)


@dataclass(frozen=True, eq=False)
class Node:
    kind: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, Any]


def _stored(model: onnx.ModelProto) -> Iterator[tuple[str, onnx.TensorProto]]:
    """List the weights. Older exporters keep them in nodes."""
    yield from ((tensor.name, tensor) for tensor in model.graph.initializer)
    for node in model.graph.node:
        if node.op_type == "Constant" and node.attribute[0].name == "value":
            yield node.output[0], node.attribute[0].t


class Graph:
    """The steps from a picture to the features that the last layer, the head, turns into classes."""

    def __init__(self, recogniser: Recogniser) -> None:
        self.recogniser, model = recogniser, recogniser.model
        self.constants = {name: numpy_helper.to_array(tensor) for name, tensor in _stored(model)}
        same: dict[str, str] = {}
        self.nodes: list[Node] = []
        for node in (one for one in model.graph.node if one.output[0] not in self.constants):
            inputs = [same.get(name, name) for name in node.input]
            if node.op_type == "Identity":
                same[node.output[0]] = inputs[0]
                continue
            attributes = {one.name: helper.get_attribute_value(one) for one in node.attribute}
            kind = f"{node.domain}.{node.op_type}".removeprefix("ai.onnx").lstrip(".")
            self.nodes.append(
                Node(kind, inputs, list(node.output), attributes | {"outputs": len(node.output)})
            )
        if strange := sorted({node.kind for node in self.nodes} - KNOWN):
            raise InputError(
                f"the recogniser has operations that cannot be trained here: {', '.join(strange)}"
            )
        self._makers = {name: node for node in self.nodes for name in node.outputs}
        self._take_head(same.get(model.graph.output[0].name, model.graph.output[0].name))
        self._fuse_gelus()

    def _chain(self, name: str, *kinds: str) -> list[Node]:
        """Follow nodes of these kinds back from a value, or return nothing if the graph differs."""
        if not kinds or not (node := self._makers.get(name)) or node.kind != kinds[0]:
            return []
        rests = (self._chain(one, *kinds[1:]) for one in node.inputs)
        rest = next(filter(None, rests), [])
        return [node, *rest] if rest or len(kinds) == 1 else []

    def _constant(self, node: Node) -> str:
        return next((name for name in node.inputs if name in self.constants), "")

    def _take_head(self, output: str) -> None:
        chain = self._chain(output, "Softmax", "Add", "MatMul")
        if not chain or not all(map(self._constant, chain[1:])):
            raise InputError("the recogniser does not end as PP-OCR's do, in MatMul, Add and Softmax")
        self.head_bias, self.head_kernel = map(self._constant, chain[1:])
        self.features = chain[-1].inputs[0]
        self.nodes = [node for node in self.nodes if node not in chain]

    def _fuse_gelus(self) -> None:
        """Make one node of the five that exporters write for a GELU."""
        uses = Counter(name for node in self.nodes for name in node.inputs)
        for node in list(self.nodes):
            chain = self._chain(node.outputs[0], "Mul", "Mul", "Add", "Erf", "Div")
            numbers = [self.constants.get(self._constant(one), np.nan) for one in chain[::2]]
            if (
                chain
                and all(np.allclose(*pair) for pair in zip(numbers, (0.5, 1, 2**0.5), strict=True))
                and chain[-1].inputs[0] in chain[1].inputs
                and all(uses[one.outputs[0]] == 1 for one in chain[1:])
            ):
                fused = Node("Gelu", chain[-1].inputs[:1], node.outputs, {})
                self.nodes = [fused if one is node else one for one in self.nodes if one not in chain[1:]]


def with_weights(recogniser: Recogniser, weights: Mapping[str, np.ndarray]) -> Recogniser:
    model = onnx.ModelProto()
    model.CopyFrom(recogniser.model)
    for name, tensor in _stored(model):
        if name in weights:
            array = weights[name].astype(helper.tensor_dtype_to_np_dtype(tensor.data_type))
            tensor.CopyFrom(numpy_helper.from_array(array, tensor.name))
    # The file carries its dictionary, which is where RapidOCR looks for it.
    notes = {one.key: one.value for one in model.metadata_props}
    helper.set_model_props(model, notes | {DICTIONARY_KEY: "\n".join(recogniser.dictionary)})
    return Recogniser(model, recogniser.dictionary)


def with_characters(recogniser: Recogniser, added: Sequence[str]) -> Recogniser:
    """Add classes before the space, which stays last. Each starts as an average, unlikely character."""
    graph, weights = Graph(recogniser), {}
    for name in (graph.head_kernel, graph.head_bias):
        old = graph.constants[name]
        new = np.repeat(old[..., 1:-1].mean(-1, keepdims=True), len(added), -1)
        weights[name] = np.concatenate([old[..., :-1], new, old[..., -1:]], -1)
    grown = with_weights(Recogniser(recogniser.model, [*recogniser.dictionary, *added]), weights)
    if added:
        del grown.model.graph.value_info[:]  # hints, some of which give the old number of classes
        for value in (
            *grown.model.graph.output,
            *(one for one in grown.model.graph.input if one.name in weights),
        ):
            value.type.tensor_type.shape.dim[-1].dim_value = len(grown.characters)
    return grown


def blended(original: Recogniser, tuned: Recogniser, share: float) -> Recogniser:
    """Take this share of the way from the original's weights to those that were tuned from them."""
    start = with_characters(original, tuned.dictionary[len(original.dictionary) :])
    before, after = (
        {name: numpy_helper.to_array(tensor) for name, tensor in _stored(one.model)} for one in (start, tuned)
    )
    changed = (name for name in after if not np.array_equal(before[name], after[name]))
    return with_weights(
        tuned, {name: before[name] + share * (after[name] - before[name]) for name in changed}
    )
