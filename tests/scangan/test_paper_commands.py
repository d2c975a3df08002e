"""A `paper` words model through the commands that users call."""

import numpy as np
import pytest

from config import PRESETS, narrowed
from dataset_utils.files.labels import read_labelled
from dataset_utils.files.latents import read_latents
from dataset_utils.files.pictures import read_picture
from dataset_utils.user_input import InputError
from models.generators import PaperWordModel
from models.model_files import Card, write_model
from models.weights import get_weights
from scangan.commands.infer import infer
from scangan.commands.project import project


def test_a_projected_style_draws_new_words(tmp_path, training_data):
    config = narrowed(PRESETS["paper"]["words"].model, 64)
    write_model(tmp_path / "model", Card(config), get_weights(PaperWordModel(config)))
    shared = ["--model", str(tmp_path / "model"), "--output_dir", str(tmp_path / "out")]
    target = ["--target_image_path", str(training_data / "crops/OPEN.png"), "--text_on_the_image", "OPEN"]
    project([*shared, *target, "--steps", "3"])
    assert read_picture(tmp_path / "out/step_0003.png").shape == (128, 128, 3)

    words = [*shared, "--infer_type", "chosen_words", "--style", str(tmp_path / "out/latents.txt")]
    infer([*words, "--num_inferences", "1", "--words_to_generate", "Hello"])
    ((path, text),) = read_labelled(tmp_path / "out")
    assert (text, read_picture(path).shape) == ("Hello", (64, 160, 3))
    used, found = (
        read_latents(tmp_path / "out" / name, "words") for name in ("0_latents.txt", "latents.txt")
    )
    np.testing.assert_array_equal(used, found)
    with pytest.raises(InputError, match="the limit is 8"):
        infer([*words, "--words_to_generate", "Generation"])
