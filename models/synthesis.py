"""StyleGAN2's synthesis network, shared by the pen and the painter."""

from collections.abc import Sequence

from keras import ops

from config import SynthesisConfig
from models.guide import Steering
from models.layers import BOX, SMOOTH, Conv, Network, Tensor, upsample


class Synthesis(Network):
    """Features at the coarsest level, styles and noise in; a float32 picture out.

    All noise comes as one array [batch, rows, columns, noise_depth] at the coarsest level, and each
    layer unfolds its own channels. So a caller can give every picture noise from a seed of its own.
    """

    def __init__(self, config: SynthesisConfig, inputs: int, w_dim: int) -> None:
        super().__init__()
        self.join_early, self.rgb_skips = config.join_early, config.rgb_skips
        self.branch_to_rgb = config.branch_to_rgb
        padding = "wrap" if config.wrap else "same"
        self.levels: list[list[Conv]] = []
        self.to_rgb: list[Conv] = []
        self.noise_depth = config.noise_depth
        for index, level in enumerate(config.levels):
            convs = []
            for position in range(0 if index else 1, level.convs + 1):
                if position == 1 and config.join_early:
                    inputs += level.branch
                convs.append(
                    Conv(
                        inputs,
                        level.channels,
                        w_dim=w_dim if level.styled else 0,
                        up=() if position else SMOOTH,
                        padding=padding,
                        normalize=level.styled,
                        noisy=level.noisy,
                    )
                )
                inputs = level.channels
            self.levels.append(convs)
            if not config.join_early:
                inputs += level.branch
            if config.rgb_skips:
                seen = inputs if config.branch_to_rgb else level.channels
                self.to_rgb.append(Conv(seen, config.outputs, 1, w_dim=w_dim, activate=False))
        if not config.rgb_skips:
            last_w_dim = w_dim if config.levels[-1].styled else 0
            self.to_rgb.append(
                Conv(
                    inputs,
                    config.outputs,
                    w_dim=last_w_dim,
                    up=BOX,
                    padding=padding,
                    activate=False,
                    scale=0.1,
                )
            )
        self.style_count = sum(map(len, self.levels)) + len(self.to_rgb)
        self.magnification = 2 ** (len(config.levels) - config.rgb_skips)

    def call(
        self,
        x: Tensor,
        w: Tensor,
        noise: Tensor = None,
        branch: Sequence[Tensor] = (),
        steering: Sequence[Steering] = (),
    ) -> Tensor:
        """`w` is [batch, w_dim], or [batch, style_count, w_dim] for a style a layer."""
        styles = iter(ops.unstack(w, axis=1) if len(w.shape) == 3 else [w] * self.style_count)
        rgb = None
        used = 0
        for index, convs in enumerate(self.levels):
            joining = [branch[index]] if index < len(branch) else []
            for conv in convs:
                if self.join_early and joining and not conv.up:
                    x, joining = ops.concatenate([x, *joining], -1), []
                field = None
                if conv.noise_strength is not None:
                    field = noise[..., used : used + 4**index]
                    field = ops.depth_to_space(field, 2**index) if index else field
                    used += 4**index
                x = conv(x, next(styles), field)
                if steering and conv is convs[0]:
                    x = _steered(x, steering[index])
            own = x
            if joining:
                x = ops.concatenate([x, *joining], -1)
            if self.rgb_skips:
                skip = ops.cast(self.to_rgb[index](x if self.branch_to_rgb else own, next(styles)), "float32")
                rgb = skip if rgb is None else upsample(rgb) + skip
        rgb = rgb if self.rgb_skips else ops.cast(self.to_rgb[0](x, next(styles)), "float32")
        return _steered(rgb, steering[-1]) if steering else rgb


def _steered(x: Tensor, steering: Steering) -> Tensor:
    gain, offset = steering
    return x * (1 + gain) + offset
