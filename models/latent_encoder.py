"""From a random vector or a style code, z, to the style that layers read, w."""

import numpy as np
from keras import ops

from config import LatentConfig
from models.layers import Dense, Network, Tensor, unit_rms
from models.randomness import Randomness

W_AVG_DECAY = 0.995


class LatentEncoder(Network):
    def __init__(self, config: LatentConfig) -> None:
        super().__init__()
        self.z_dim, self.normalize = config.z_dim, config.normalize
        self.mapping = [
            Dense(config.w_dim if index else config.z_dim, config.w_dim, activate=True, lr_mul=config.lr_mul)
            for index in range(config.layers)
        ]
        self.w_avg = self.state(np.zeros(config.w_dim))

    def call(self, z: Tensor) -> Tensor:
        w = unit_rms(z) if self.normalize else z
        for layer in self.mapping:
            w = layer(w)
        return w

    def truncated(self, z: Tensor, psi: float) -> Tensor:
        return self.w_avg + psi * (self(z) - self.w_avg)

    def mixed(self, batch: int, layers: int, mixing: float, random: Randomness) -> Tensor:
        """Training styles [batch, layers, w_dim], crossing over to a second z. Updates `w_avg`."""
        first, second = ops.split(self(random.normal(2 * batch, self.z_dim)), 2)
        self.w_avg.assign(
            W_AVG_DECAY * self.w_avg + (1 - W_AVG_DECAY) * ops.stop_gradient(ops.mean(first, 0))
        )
        crossover = ops.where(random.uniform() < mixing, 1 + random.integer(layers - 1), layers)
        return ops.where(ops.arange(layers)[None, :, None] < crossover, first[:, None], second[:, None])
