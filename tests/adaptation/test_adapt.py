"""`scangan adapt` and `scangan read`."""

import itertools
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from PIL import Image

import scangan
from adaptation import comparison, graph, operations, run, tuning
from adaptation.made import MadePictures
from adaptation.material import Material
from adaptation.network import OnnxNetwork
from adaptation.request import AdaptRequest
from adaptation.scores import Score, chance_of_luck
from aster_ocr.reader import shipped_aster
from models.onnx_files import find_recogniser
from models.onnx_reader import OnnxReader, prepared
from models.readers import open_reader
from plumbing.errors import InputError
from scangan import commands
from tests.adaptation import blocks
from tests.inference.like.tags import tag_folder


@pytest.fixture
def job(tmp_path, monkeypatch):
    """Keywords for a run in which each step takes a second, however quick the machine is."""
    clock = SimpleNamespace(monotonic=itertools.count().__next__)
    for module in (run, tuning):
        monkeypatch.setattr(module, "time", clock)
    monkeypatch.setattr(comparison, "ORDINARY_WORDS", 4)
    reader = blocks.recogniser(tmp_path / "blocks.onnx")
    folders = {"crops": tmp_path / "crops", "output_dir": tmp_path / "out"}
    return folders | {"reader": reader, "made_share": 0, "seed": 1, "minutes": 0.4}


def test_it_learns_a_new_character_and_measures_that_on_other_crops(job):
    texts = blocks.crops(job["crops"], 60, labelled=40)
    result = scangan.adapt(**job | {"minutes": 4})
    assert result.finished and result.before.accuracy < 0.8 and result.after.accuracy == 1
    assert {one.name: one.text for one in scangan.read(job["crops"], reader=result.reader)} == texts
    kinds = [[node.op_type for node in onnx.load(one).graph.node] for one in (job["reader"], result.reader)]
    assert kinds[0] == kinds[1]
    assert find_recogniser(result.reader).dictionary == list("RGBЖ")
    assert str(result.after) in result.report.read_text("utf-8")


def test_guesses_are_no_labels_until_they_are_typed(job):
    texts = blocks.crops(job["crops"], 12, labelled=0, alphabet="RGB")
    (job["crops"] / "00.png").rename(job["crops"] / "&lt.png")
    first = scangan.adapt(**job)
    page = first.report.read_text("utf-8")
    assert first.after is None and "cannot be known without labels" in page and "&amp;lt.png" in page
    request = AdaptRequest(**job)
    assert len(Material(request).unlabelled) == 12
    heading, *rows = first.to_label.read_text("utf-8-sig").splitlines()
    rows = [row + texts["03.png"] * row.startswith("./03") for row in rows]
    first.to_label.write_text("\r\n".join([heading, *rows]), "utf-8-sig")
    assert [(one.name, one.label) for one in Material(request).labelled] == [("03.png", texts["03.png"])]
    kept = {path: path.read_bytes() for path in (first.reader, first.report, first.to_label)}
    assert scangan.adapt(**job).reader != first.reader
    assert all(path.read_bytes() == content for path, content in kept.items())


def test_a_worse_reader_is_not_handed_over(job, monkeypatch):
    blocks.crops(job["crops"], 30, labelled=30, alphabet="RGB")
    original = find_recogniser(job["reader"])
    blind = graph.with_weights(original, {"head": -9 * graph.Graph(original).constants["head"]})
    monkeypatch.setattr(tuning.Tuning, "recogniser", lambda self: blind)
    result = scangan.adapt(**job)
    assert "No gain was measured" in result.verdict
    assert onnx.load(result.reader).graph == onnx.load(job["reader"]).graph


def test_ctrl_c_hands_over_a_reader_and_the_same_call_resumes(job):
    blocks.crops(job["crops"], 20, labelled=20, alphabet="RGB")
    seen = []

    def interrupt(done, total, unit):
        if done > 40:
            raise KeyboardInterrupt

    with scangan.watching(interrupt):
        stopped = scangan.adapt(**job)
    assert not stopped.finished and stopped.reader.is_file()
    with scangan.watching(lambda done, *_: seen.append(done)):
        resumed = scangan.adapt(**job)
    assert resumed.finished and resumed.reader == stopped.reader and min(seen) > 40


def test_keras_computes_what_onnx_runtime_does(job):
    recogniser, picture = find_recogniser(job["reader"]), blocks.picture("RЖB")
    network = OnnxNetwork(graph.Graph(recogniser), range(5))
    logits = np.asarray(network(prepared(picture, 48, 320)[0][None], precision="float32"))[0]
    [frames] = OnnxReader(recogniser).frames([picture])
    chances = np.exp(logits) / np.exp(logits).sum(1, keepdims=True)
    assert np.allclose(chances[:, :4], frames.probabilities, atol=1e-4)
    assert {*operations.ON_PICTURES, *operations.ELEMENTWISE, *operations.OTHERS} == graph.KNOWN


def test_bad_input_is_refused_by_name(job, tmp_path):
    blocks.crops(job["crops"], 12, labelled=12)
    model = onnx.load(job["reader"])
    onnx.save(model, tmp_path / "apart.onnx", save_as_external_data=True, size_threshold=0)
    (tmp_path / "text.onnx").write_text("not a graph")
    cases = {
        "Softplus": {"reader": blocks.recogniser(tmp_path / "odd.onnx", "Softplus")},
        "'kernel' in another file": {"reader": tmp_path / "apart.onnx"},
        "not an ONNX file": {"reader": tmp_path / "text.onnx"},
        "no dictionary of 3": {"reader": blocks.recogniser(tmp_path / "bare.onnx", with_dictionary=False)},
        "no recogniser to deploy": {"reader": "aster"},
        "most labels do not match": {"pattern": "[0-9]+"},
        "10 or more crops": {"crops": job["crops"] / "00.png"},
    }
    for cause, change in cases.items():
        with pytest.raises(InputError, match=cause):
            scangan.adapt(**job | change)
    assert not job["output_dir"].exists()


def test_read_prints_texts_and_scores_labels(job, capsys):
    texts = blocks.crops(job["crops"], 5, labelled=4, alphabet="RGB")
    Image.new("RGB", (1, 500)).save(job["crops"] / "thin.png")
    commands.read([str(job["crops"]), "--reader", str(job["reader"])])
    *rows, right, _ = capsys.readouterr().out.splitlines()
    assert [tuple(row.split("\t")[:2]) for row in rows] == list(texts.items())
    assert "100.0% (4 of 4" in right


def test_a_reader_places_each_character(job):
    [reading] = OnnxReader(find_recogniser(job["reader"])).align([blocks.picture("RGG")], ["RGG"])
    assert np.allclose(112 * reading.places, [24, 56, 88], atol=4) and reading.confidence > 0.5


def test_made_pictures_take_no_text_from_kept_back_crops(tmp_path):
    texts = tag_folder(tmp_path, 20)
    (tmp_path / "labels.tsv").write_text("".join(f"{at:02}.png\t{text}\n" for at, text in enumerate(texts)))
    material = Material(AdaptRequest(crops=tmp_path, output_dir=tmp_path / "out"))
    made = MadePictures(material, None, None).round(shipped_aster(), 1, np.random.default_rng(0))
    assert len(material.held) == 4 and len(made) > 10
    assert not {one.text for one in made} & {one.label for one in material.held}


def test_scores_have_their_textbook_values():
    score = Score.of(["AB 12"] * 10, ["ab12"] * 7 + ["AB 12", "AB 13", ""])
    assert (score.right, score.exact, score.wrong_characters) == (8, 1, 5)
    assert score.interval == pytest.approx((0.490, 0.943), abs=1e-3)
    assert chance_of_luck(5, 0) == 1 / 32


def test_a_change_that_went_too_far_is_kept_in_part(job, monkeypatch):
    blocks.crops(job["crops"], 30, labelled=30, alphabet="RGB")
    original = find_recogniser(job["reader"])
    own = graph.Graph(original)
    head, bias = own.constants["head"], own.constants[own.head_bias]
    too_far = graph.with_weights(original, {"head": -0.1 * head, own.head_bias: -0.1 * bias})
    monkeypatch.setattr(tuning.Tuning, "recogniser", lambda self: too_far)
    result = scangan.adapt(**job | {"minutes": 0.01})
    assert result.after.right == result.before.right > 0
    assert "75% of it was kept" in result.report.read_text()
    kept = graph.Graph(find_recogniser(result.reader)).constants["head"]
    assert kept == pytest.approx(0.175 * head)


def test_a_recogniser_is_opened_again_only_when_its_file_changes(job):
    first = open_reader(job["reader"])
    assert open_reader(job["reader"]) is first
    grown = graph.with_characters(find_recogniser(job["reader"]), ["Z"])
    job["reader"].write_bytes(grown.model.SerializeToString())
    assert open_reader(job["reader"]).can_read("Z") and not first.can_read("Z")
