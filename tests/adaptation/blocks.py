"""A tiny recogniser of PP-OCR's kind, for a script whose letters are blocks of colour."""

import itertools

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

COLOURS = {"R": (255, 0, 0), "G": (0, 255, 0), "B": (0, 0, 255), "Ж": (255, 255, 0)}  # it lacks the last


def picture(text):
    pixels = np.zeros((48, 32 * len(text) + 16, 3), np.uint8)
    for place, character in enumerate(text):
        pixels[:, 32 * place + 16 : 32 * place + 32] = COLOURS[character]
    return pixels


def recogniser(path, activation="Relu", with_dictionary=True):
    lights = np.array([[0, 0, 1], [0, 1, 0], [1, 0, 0], [-1, 1, 1], [0, 1, -1], [0, -1, 1]], np.float32)
    head = np.zeros((6, 5), np.float32)
    head[[0, 1, 2], [1, 2, 3]] = 0.07
    weights = {
        "kernel": 200 * lights[..., None, None],
        "bias": np.array([0, 0, 0, -350, 0, 0], np.float32),
        "head": head,
        "head_bias": np.array([7, 0, 0, 0, -9], np.float32),
    }
    nodes = [
        helper.make_node("AveragePool", ["x"], ["pooled"], kernel_shape=[48, 8], strides=[48, 8]),
        helper.make_node("Conv", ["pooled", "kernel", "bias"], ["mixed"], kernel_shape=[1, 1]),
        helper.make_node(activation, ["mixed"], ["lit"]),
        helper.make_node("Squeeze", ["lit"], ["row"], axes=[2]),
        helper.make_node("Transpose", ["row"], ["features"], perm=[0, 2, 1]),
        helper.make_node("MatMul", ["features", "head"], ["product"]),
        helper.make_node("Add", ["product", "head_bias"], ["logits"]),
        helper.make_node("Softmax", ["logits"], ["y"], axis=2),
    ]
    graph = helper.make_graph(
        nodes,
        "blocks",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["n", 3, 48, "w"])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, ["n", "t", 5])],
        [numpy_helper.from_array(array, name) for name, array in weights.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=7)
    if with_dictionary:
        helper.set_model_props(model, {"character": "R\nG\nB"})
    onnx.save(model, path)
    return path


def crops(folder, count, labelled, alphabet="RGBЖ"):
    """Returns each file's text."""
    folder.mkdir(exist_ok=True)
    rng = np.random.default_rng(0)
    spellings = rng.permutation(list(itertools.product(alphabet, repeat=4)))[:count]
    texts = {f"{index:02}.png": "".join(one) for index, one in enumerate(spellings)}
    for name, text in texts.items():
        Image.fromarray(picture(text)).save(folder / name)
    if labelled:
        rows = (f"{name}\t{text}\n" for name, text in list(texts.items())[:labelled])
        (folder / "labels.tsv").write_text("".join(rows), "utf-8")
    return texts
