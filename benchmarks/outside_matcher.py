"""How often DINOv2 finds a code's source picture, among all those in a folder of `benchmarks.pictures`.

Run it with the Python of an environment that has `torch`, `transformers` and `pillow`.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

MODEL, REVISION = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def as_input(path: Path) -> np.ndarray:
    """The model's own preparation: the short side to 256 px, and the middle 224."""
    image = Image.open(path).convert("RGB")
    half = min(image.size) * 224 / 256 / 2
    box = (image.width / 2 - half, image.height / 2 - half, image.width / 2 + half, image.height / 2 + half)
    pixels = np.asarray(image.resize((224, 224), Image.Resampling.BICUBIC, box)) / 255
    return ((pixels - MEAN) / DEVIATION).transpose(2, 0, 1).astype(np.float32)


def main(folder: Path) -> None:
    import torch
    from transformers import AutoModel

    model = AutoModel.from_pretrained(MODEL, revision=REVISION)

    def embedded(paths: list[Path]) -> Any:
        with torch.inference_mode():
            features = model(torch.from_numpy(np.stack([as_input(path) for path in paths]))).pooler_output
        return torch.nn.functional.normalize(features)

    codes, sources = (sorted((folder / name).glob("*.png")) for name in ("codes", "sources"))
    picks = [sources[place] for place in (embedded(codes) @ embedded(sources).T).argmax(1)]
    wrong = {code.stem: pick.stem for code, pick in zip(codes, picks, strict=True) if code.name != pick.name}
    print(f"The right source for {len(codes) - len(wrong)} of {len(codes)} codes; wrong: {wrong}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
