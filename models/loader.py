"""From a model's files to a network that is ready to draw or read. Importing this loads TensorFlow."""

from collections.abc import Callable
from typing import Any

from aster_ocr.aster import Aster
from models.generators import PaperQrModel, PaperWordModel, QrModel, WordModel
from models.ink_net import InkNet
from models.layers import freeze
from models.model_files import StoredModel
from models.weights import set_weights

NETWORKS: dict[str, Callable[[StoredModel], Any]] = {
    "words": lambda stored: WordModel(stored.config, len(stored.card.typefaces)),
    "paper words": lambda stored: PaperWordModel(stored.config),
    "qr": lambda stored: QrModel(stored.config, len(stored.card.looks)),
    "paper qr": lambda stored: PaperQrModel(stored.config),
    "ocr": lambda stored: Aster(stored.config),
    "ink": lambda stored: InkNet(stored.config),
}


def load(stored: StoredModel) -> Any:
    network = NETWORKS[stored.config.kind](stored)
    set_weights(network, stored.weights, stored.folder)
    freeze(network)
    return network
