"""The `paper` tasks, narrowed: which loss moves what, and a few steps of the real loop."""

import re
from dataclasses import replace

import numpy as np
import pytest
from keras import ops
from PIL import Image

from aster_ocr.aster import Aster
from aster_ocr.reader import AsterReader
from config import PRESETS
from inference.code_painter import CodePainter
from inference.words import test_set
from models.gradients import gradient_at
from models.loader import load
from models.model_files import Card, read_model, read_weights, write_model
from models.randomness import Randomness
from models.rgb_pen import RgbPen
from models.weights import get_weights
from plumbing.errors import InputError
from qr_codes.encoding import encode
from qr_codes.published import anchor_mask, centre_mask
from scangan.commands import train
from training.experiment import Experiment
from training.feed import Feed
from training.session import TASKS
from training.settings import with_settings
from training.task import Setup, Step
from training.tasks import qr_gan, textboxgan

# Building a graph is the slow part, so every step has the same phases, and the networks are shallow.
SMALL = [
    "narrow=64",
    "discriminator=4,4",
    "batch=2",
    "precision=float32",
    "r1_every=1",
    "path_length_every=1",
]


def shallow(network):
    levels = tuple(replace(level, convs=0) for level in network.synthesis.levels)
    return replace(
        network, latent=replace(network.latent, layers=1), synthesis=replace(network.synthesis, levels=levels)
    )


@pytest.fixture(scope="module", autouse=True)
def shallow_presets():
    with pytest.MonkeyPatch.context() as patch:
        for name, part in (("words", "pen"), ("qr", "painter")):
            config = PRESETS["paper"][name]
            model = replace(config.model, **{part: shallow(getattr(config.model, part))})
            patch.setitem(PRESETS["paper"], name, replace(config, model=model))
        yield


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    Image.fromarray(np.random.default_rng(0).integers(256, size=(40, 90, 3), dtype=np.uint8)).save(
        folder / "a.png"
    )
    (folder / "labels.tsv").write_text("a.png\tWord\n")
    return folder


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    folder, config = tmp_path_factory.mktemp("reader"), PRESETS["tiny"]["ocr"].model
    write_model(folder, Card(config), get_weights(Aster(config)))
    return folder


def make_task(name, data, *settings, start=None):
    config = with_settings(PRESETS["paper"][name], [*SMALL, *settings])
    card, weights = (Card(config.model), start) if start else (None, {})
    return TASKS[config.model.kind](Setup(config, (data,), "float32", 1, card, weights))


@pytest.fixture(scope="module")
def words(data, reader):
    return make_task("words", data, f"ocr_model={reader}", "corpus_share=0")


def step_of(task, number=0.0):
    batch = {name: ops.convert_to_tensor(array) for name, array in Feed(task.batch, 0, 2).batch(0, 0).items()}
    return Step(batch, Randomness(batch["seed"]), number, 0.0)


def moved_by(task, phase):
    """The networks whose weights a phase changes, running means aside."""
    before = get_weights(task)
    phase(step_of(task))
    names = [name for name, array in get_weights(task).items() if not np.array_equal(array, before[name])]
    names = [name.removeprefix("model.pen.") for name in names if not name.endswith("w_avg")]
    return {name.split(".")[0] for name in names}


@pytest.mark.parametrize(
    ("phase", "moved"),
    [
        ("compete", {"synthesis", "latent_encoder", "learner", "discriminator", "discriminator_learner"}),
        ("spell", {"synthesis", "word_encoder", "ocr_learner"}),
        ("imitate", {"synthesis", "word_encoder", "ocr_learner"}),
        ("even_out_paths", {"synthesis", "latent_encoder", "learner", "mean_path_length"}),
        ("flatten_discriminator", {"discriminator", "discriminator_learner"}),
    ],
)
def test_each_loss_moves_its_own_networks(words, phase, moved):
    assert moved_by(words, getattr(words, phase)) == moved


def test_noise_stays_out_of_the_quiet_steps(data):
    task = make_task("words", data, "ocr_weight=0", "quiet_steps=5")
    strength = task.model.pen.synthesis.levels[-1][-1].noise_strength
    task.compete(step_of(task, 4.0))
    assert strength.numpy() == 0
    task.compete(step_of(task, 5.0))
    assert strength.numpy() != 0


def test_penalties_are_lazy_and_the_reader_waits(words, monkeypatch):
    def steps_with(phase, ocr_loss):
        published = PRESETS["paper"]["words"].training
        monkeypatch.setattr(words, "settings", replace(published, ramp_steps=14, ocr_loss=ocr_loss))
        return [number for number in range(18) if phase in words.phases(number)]

    assert steps_with(words.compete, "mse") == steps_with(words.follow, "mse") == list(range(18))
    assert steps_with(words.even_out_paths, "mse") == [0, 8, 16]
    assert steps_with(words.flatten_discriminator, "mse") == [0, 16]
    assert steps_with(words.spell, "cross_entropy") == steps_with(words.imitate, "mse") == [14, 15, 16, 17]
    assert (steps_with(words.spell, "alternate"), steps_with(words.imitate, "alternate")) == (
        [14, 16],
        [15, 17],
    )


def test_mixing_crosses_over_once_and_tracks_the_mean_style(words):
    encoder, random = words.model.pen.latent_encoder, step_of(words).random
    encoder.w_avg.assign(0 * encoder.w_avg)
    plain = np.asarray(encoder.mixed(4, 6, 0.0, random))
    np.testing.assert_allclose(encoder.w_avg.numpy(), 0.005 * plain[:, 0].mean(0), atol=1e-6)
    crossed = np.asarray(encoder.mixed(4, 6, 1.0, random))
    assert [np.diff(styles, axis=1).any((0, 2)).sum() for styles in (plain, crossed)] == [0, 1]


def test_the_report_holds_the_validation_loss_and_the_readings(words, monkeypatch):
    monkeypatch.setattr(words, "_validation", ["one", "Two"])
    report = words.report()
    assert report.scalars["validation_ocr"] > 1 and report.scalars["validation_accuracy"] == 0
    assert [line.split()[0] for line in report.text.splitlines()] == ["one", "Two"]


def test_a_paper_model_needs_the_paper_preset(data):
    config = replace(PRESETS["compact"]["qr"], model=PRESETS["paper"]["qr"].model)
    with pytest.raises(InputError, match="preset paper"):
        TASKS[config.model.kind](Setup(config, (data,), "float32", 1))


def test_both_code_gradients_come_from_the_same_pictures_and_the_decoder_network_learns(data, monkeypatch):
    task = make_task("qr", data, "decoder_weight=1", "ramp_steps=10")
    draw, drawn = task.draw, []
    monkeypatch.setattr(task, "draw", lambda *inputs: drawn.append(draw(*inputs)) or drawn[-1])
    before = get_weights(task.decoder)
    scalars = task.compete_and_encode(step_of(task, number=5.0))
    assert len(drawn) == 2 and np.array_equal(*drawn)
    assert float(scalars["qr_weight"]) == pytest.approx(0.7)
    assert all(not np.array_equal(array, before[name]) for name, array in get_weights(task.decoder).items())

    def direction():
        return np.asarray(gradient_at(lambda fake: task._code_loss(step_of(task), fake)[0], drawn[0])[1])

    free = (anchor_mask() + centre_mask()) == 0
    assert direction()[:, free].any()
    monkeypatch.setattr(task, "settings", replace(task.settings, decoder_weight=0.0))
    assert not direction()[:, free].any()


def test_the_snapshot_is_kept_from_nine_codes_in_ten(data, monkeypatch):
    task = make_task("qr", data)

    def report(blank):
        codes = [encode(f"code {index}", "L") for index in range(10)]
        pictures = np.stack([code.plain(6) for code in codes])
        pictures[:blank] = 255
        monkeypatch.setattr(task, "_sample", lambda *_: (codes, pictures))
        return task.report()

    assert report(1).keep_snapshot and not report(2).keep_snapshot
    assert report(2).scalars["decode_rate"] == pytest.approx(0.8)


def run_loop(name, data, *settings):
    train(["--task", name, "--preset", "paper", "--data", str(data), "--set", *SMALL, "steps=2", *settings])
    experiment = Experiment(f"{name}-paper")
    weights = experiment.latest_weights()
    assert experiment.latest().step == 2 and weights["mean_path_length"] > 0
    # With penalties.
    assert weights["learner.optimizer.0"] == weights["discriminator_learner.optimizer.0"] == 4
    return experiment.folder


def test_words_train_and_draw(data, reader, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(textboxgan, "SHOWN_WORDS", 2)
    model = run_loop("words", data, "ocr_weight=0")
    stored = read_model(model, "words")
    pen = RgbPen(load(stored).pen, stored.config, "float32")
    styles = [pen.sample_style(seed, 1.0) for seed in range(3)]
    together = pen.draw(["a", "Hello", "Hello"], styles, [5, 6, 6])
    assert [picture.shape for picture in together] == [(64, 32, 3), (64, 160, 3), (64, 160, 3)]
    assert np.array_equal(together[1], pen.draw(["Hello"], styles[1:2], [6])[0])
    assert not np.array_equal(together[1], together[2])
    assert np.array_equal(pen.sample_style(1, 0.0), pen.sample_style(2, 0.0))
    with pytest.raises(InputError, match="holds 3 numbers"):
        pen.draw(["a"], [np.zeros(3)], [0])

    weights = read_weights(model, "words")
    adapting = make_task("words", data, "ocr_weight=0", start=weights)
    for network in (adapting.model, adapting.g_clone):
        assert all(np.array_equal(array, weights[name]) for name, array in get_weights(network).items())

    monkeypatch.setattr(test_set, "shipped_aster", lambda: AsterReader(reader))
    monkeypatch.setattr(test_set, "WORDS_A_RUN", 4)
    test_set.run_test_set(test_set.TestSetRequest(num_test_set_run=2, model=model, seed=0))
    assert re.search(
        r"2 runs of 4 words.*\nOCR loss: \d+\.\d\d\nWord accuracy: 0.0%", capsys.readouterr().out
    )


def test_codes_train_and_draw(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(qr_gan, "REPORT_CODES", 2)
    painter = CodePainter(run_loop("qr", data, "decoder_weight=1"))
    picture = painter.paint(encode("abc", "L").signs, painter.sample_style(0, data.name), 0)
    assert picture.shape == (29 * 16, 29 * 16, 3)
