"""Moving weights between networks and named arrays."""

from typing import Any

import numpy as np

from models.layers import named_variables
from plumbing.errors import InputError


def get_weights(network: Any) -> dict[str, np.ndarray]:
    return {name: np.array(variable.numpy()) for name, variable in named_variables(network)}


def set_weights(network: Any, weights: dict[str, np.ndarray], source: object) -> None:
    """Set every variable, or none."""
    variables = dict(named_variables(network))
    for name in sorted(variables.keys() | weights.keys()):
        wanted = tuple(variables[name].shape) if name in variables else "nothing"
        found = weights[name].shape if name in weights else "nothing"
        if wanted != found:
            raise InputError(
                f"{source} does not match its configuration: {name} should be {wanted}, not {found}"
            )
    for name, variable in variables.items():
        variable.assign(weights[name])
