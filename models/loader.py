"""From a model's files to a network that is ready to draw or read. Importing this loads TensorFlow."""

from collections.abc import Callable
from typing import Any

import numpy as np

from aster_ocr.aster import Aster
from models.enlarger import EnlargerNet
from models.generators import PaperQrModel, PaperWordModel, QrModel, WordModel
from models.ink_net import InkNet
from models.layers import freeze
from models.model_files import StoredModel
from models.weights import set_weights
from plumbing.errors import InputError

NETWORKS: dict[str, Callable[[StoredModel], Any]] = {
    "words": lambda stored: WordModel(stored.config, len(stored.card.typefaces)),
    "paper words": lambda stored: PaperWordModel(stored.config),
    "qr": lambda stored: QrModel(stored.config, len(stored.card.looks)),
    "paper qr": lambda stored: PaperQrModel(stored.config),
    "ocr": lambda stored: Aster(stored.config),
    "enlarger": lambda stored: EnlargerNet(stored.config),
    "line": lambda stored: InkNet(stored.config),
    "ink": lambda stored: InkNet(stored.config),
}


def load(stored: StoredModel, differentiable: bool = True) -> Any:
    state = np.random.get_state()
    try:
        network = NETWORKS[stored.config.kind](stored)
    except (ValueError, IndexError, ZeroDivisionError) as error:
        raise InputError(f"{stored.folder} describes networks that cannot be built ({error})") from None
    finally:
        np.random.set_state(state)  # or a new model's first weights would depend on which graphs were kept
    set_weights(network, stored.weights, stored.folder)
    freeze(network, differentiable)
    return network
