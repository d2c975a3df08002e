"""The frozen ResNet-18 whose features the discriminator judges. Only training needs it."""

import numpy as np
from keras import ops
from safetensors.numpy import load_file

from models.layers import Network, Tensor, average_pool, like
from plumbing.errors import InputError

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
REVISIONS = {
    "timm/resnet18.a1_in1k": "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "timm/vgg16.tv_in1k": "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
}


def fetch_weights(repository: str) -> dict[str, np.ndarray]:
    from huggingface_hub import hf_hub_download

    try:
        return load_file(hf_hub_download(repository, "model.safetensors", revision=REVISIONS[repository]))
    except OSError as error:
        raise InputError(f"cannot fetch {repository} from Hugging Face ({type(error).__name__})") from None


def for_imagenet(pictures: Tensor) -> Tensor:
    return (pictures * 0.5 + (0.5 - IMAGENET_MEAN)) / IMAGENET_DEVIATION


class FrozenConv(Network):
    """A convolution with its batch normalisation folded in."""

    def __init__(self, weights: dict[str, np.ndarray], conv: str, norm: str, stride: int) -> None:
        super().__init__()
        scale = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
        self.kernel = self.state(weights[f"{conv}.weight"].transpose(2, 3, 1, 0) * scale)
        self.bias = self.state(weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale)
        self.stride = stride

    def call(self, x: Tensor) -> Tensor:
        padding = "same"
        if self.stride > 1:  # "same" would pad one side only
            margin = (self.kernel.shape[0] // 2,) * 2
            x, padding = ops.pad(x, ((0, 0), margin, margin, (0, 0))), "valid"
        return ops.conv(x, like(self.kernel, x), self.stride, padding) + like(self.bias, x)


class ResNet18(Network):
    def __init__(self, stages: int) -> None:
        super().__init__()
        weights = fetch_weights("timm/resnet18.a1_in1k")
        self.stem = FrozenConv(weights, "conv1", "bn1", 2)
        self.channels = [64 * 2**stage for stage in range(stages)]
        self.units = []
        for stage, unit in np.ndindex(stages, 2):
            name, stride = f"layer{stage + 1}.{unit}", 2 if stage and not unit else 1
            convs = [
                FrozenConv(weights, f"{name}.conv1", f"{name}.bn1", stride),
                FrozenConv(weights, f"{name}.conv2", f"{name}.bn2", 1),
            ]
            if stride > 1:
                convs.append(FrozenConv(weights, f"{name}.downsample.0", f"{name}.downsample.1", stride))
            self.units.append(convs)

    def call(self, pictures: Tensor, *, precision: str) -> list[Tensor]:
        # Average pooling in place of max pooling gives the generator smooth gradients.
        x = average_pool(ops.relu(self.stem(ops.cast(for_imagenet(pictures), precision))), 2)
        features = []
        for first, second, *shortcut in self.units:
            x = ops.relu(second(ops.relu(first(x))) + (shortcut[0](x) if shortcut else x))
            features.append(x)
        return features[1::2]
