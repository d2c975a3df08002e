import argparse
import dataclasses
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from benchmarks import codes as benchmark
from config import InputError
from inference.codes import CodeRequest, make_codes, maker, write_codes
from qr_codes import checking, decoders
from qr_codes.tones import rescaled
from scangan.flags.codes import add_code_flags
from tests.places import ROOT


class CloudPainter:
    """Coloured noise, pushed towards the raster."""

    looks = ("warm", "cold")

    def __init__(self):
        self.rasters = []

    def sample_style(self, seed, look, truncation_psi=1.0):
        centre = (160, 120, 80) if look == "warm" else (80, 130, 170)
        return np.random.default_rng(seed).normal(centre, 10 * truncation_psi).astype(np.float32) / 255

    def style_of(self, picture):
        return picture.mean((0, 1), dtype=np.float32) / 255

    def paint(self, raster, style, seed):
        self.rasters.append(raster)
        size = 16 * len(raster)
        noise = np.random.default_rng(seed).normal(0, 30, (size // 8, size // 8, 3)).astype(np.float32)
        return (
            (rescaled(noise, size) + 255 * style + 45 * rescaled(raster, size)[..., None])
            .clip(0, 255)
            .astype("u1")
        )


def write(folder, **fields):
    return write_codes(CodeRequest(**{"seed": 1, "output_dir": folder} | fields), CloudPainter())


def manifest(folder):
    return [json.loads(line) for line in (folder / "manifest.jsonl").read_text().splitlines()]


def read_back(path):
    return set(decoders.read_all(np.asarray(Image.open(path).convert("RGB"))).values())


def test_every_file_reads_back_and_is_in_the_manifest(tmp_path):
    messages = ["https://example.org/?a=1", "Märchen 🍵", "../up", "=1+1", "a", "A", "x\r\ny" * 40]
    paths = write(tmp_path, messages=messages)
    records = manifest(tmp_path)
    assert [record["message"] for record in records] == messages
    assert [tmp_path / record["file"] for record in records] == paths
    assert len({path.name.lower() for path in paths}) == len(messages)
    for path, record in zip(paths, records, strict=True):
        assert path.parent == tmp_path
        assert read_back(path) == {record["message"]}
        assert record["scans"]["file"] == dict.fromkeys(decoders.installed(), "read")
        assert record["size_px"] == 16 * (25 + 4 * record["version"]) == Image.open(path).width
    assert Image.open(tmp_path / "contact_sheet.jpg").width < 2000


def test_a_picture_depends_only_on_its_seed_and_message(tmp_path):
    batch = write(tmp_path / "batch", messages=["other", "same"], seed=5, num_inferences=2)
    (alone,) = write(tmp_path / "alone", messages=["same"], seed=6)
    assert batch[3].read_bytes() == alone.read_bytes() != batch[1].read_bytes()
    assert {record["style"]["look"] for record in manifest(tmp_path / "batch")} == {"warm", "cold"}


def test_a_second_run_destroys_nothing(tmp_path):
    write(tmp_path, messages=["a"])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    write(tmp_path, messages=["a"], look="warm")
    assert all(path.read_bytes().startswith(content) for path, content in before.items())
    assert len({record["file"] for record in manifest(tmp_path)}) == 2


def test_a_branded_campaign_for_print(tmp_path):
    (tmp_path / "list.csv").write_text("Name;Message\nTable 1;https://a.io/1\nTable 1;007\n")
    Image.new("RGB", (90, 60), (200, 0, 0)).save(tmp_path / "logo.png")
    options = {
        "logo": tmp_path / "logo.png",
        "colors": ["rgb(0, 60, 0),ivory"],
        "format": "jpeg",
        "size_mm": 40,
    }
    paths = write(tmp_path, messages_file=tmp_path / "list.csv", thorough=True, **options)
    assert [path.name for path in paths] == ["Table_1.jpg", "Table_1-2.jpg"]
    assert [read_back(path) for path in paths] == [{"https://a.io/1"}, {"007"}]
    picture = np.asarray(Image.open(paths[0]))
    assert picture.shape == (472, 472, 3)
    assert picture[236, 236] == pytest.approx((200, 0, 0), abs=8)
    assert picture.mean((0, 1)).argmax() == 1
    assert len(manifest(tmp_path)[0]["scans"]) == 11


def test_a_poster_says_which_decoder_read_it_reduced():
    (delivery,) = make_codes(CodeRequest(["a"], seed=1, size_px=1500), CloudPainter())
    assert delivery.checked.picture.shape == (1500, 1500, 3)
    results = delivery.checked.scans.results["file"]
    assert (results["zxing"], results["opencv"]) == (checking.READ, checking.READ_REDUCED)


def test_a_style_comes_from_a_picture_and_can_be_used_again(tmp_path):
    Image.new("RGB", (50, 30), (60, 170, 60)).save(tmp_path / "leaf.png")
    (first,) = write(tmp_path / "out", messages=["a"], style_image=tmp_path / "leaf.png")
    assert np.asarray(Image.open(first)).mean((0, 1)).argmax() == 1
    style_file = tmp_path / "out" / manifest(tmp_path / "out")[0]["style"]["file"]
    (again,) = write(tmp_path / "out", messages=["a"], style=style_file)
    assert again.read_bytes() == first.read_bytes()


def test_failure_escalates_and_spares_the_other_codes(tmp_path, monkeypatch):
    def check(picture, code, thorough):
        return checking.Scans(
            {"file": {"zxing": checking.FAILED if code.message == "bad" else checking.READ}}
        )

    monkeypatch.setattr(maker, "check", check)
    with pytest.raises(InputError, match=r"1 of 2 codes left out.*'bad'.*zxing cannot read the file"):
        write(tmp_path, messages=["bad", "good"])
    assert [path.name for path in tmp_path.glob("*.png")] == ["good.png"]
    assert [record["message"] for record in manifest(tmp_path)] == ["good"]

    painter = CloudPainter()
    with pytest.raises(InputError):
        list(make_codes(CodeRequest(["bad"], seed=1), painter))
    first, stronger, other, *_ = painter.rasters
    assert np.array_equal(np.sign(first), np.sign(stronger)) and np.abs(stronger).sum() > np.abs(first).sum()
    assert not np.array_equal(np.sign(first), np.sign(other))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"messages": []}, "say what to encode"),
        ({"messages": ["a", ""]}, "empty"),
        ({"messages": ["a", "x" * 3000]}, "too long by 669"),
        ({"messages": ["a", "x" * 300], "size_px": 200}, "too small to scan"),
        ({"messages_file": Path("missing.txt")}, "cannot read missing.txt"),
        ({"look": "worm"}, "did you mean 'warm'"),
        ({"look": "warm", "style_image": Path()}, "only one of"),
        ({"format": "gif"}, "unknown format"),
        ({"logo": Path("missing.png")}, "cannot read the picture"),
        ({"num_inferences": 0}, "at least 1"),
        ({"seed": -1}, "0 or more"),
        ({"wifi_password": "secret"}, "--wifi_ssid"),
    ],
)
def test_bad_input_is_refused_before_anything_is_made(tmp_path, fields, cause):
    with pytest.raises(InputError, match=cause):
        write(tmp_path / "out", **{"messages": ["a"]} | fields)
    assert not (tmp_path / "out").exists()


def test_flags_fill_the_request_and_share_its_defaults():
    parser = argparse.ArgumentParser()
    add_code_flags(parser.add_argument_group("codes"))
    assert vars(parser.parse_args([])).items() <= dataclasses.asdict(CodeRequest()).items()


@pytest.mark.parametrize(
    ("module", "heavy"), [("scangan.commands.infer", "numpy"), ("inference.codes", "tensorflow")]
)
def test_imports_stay_light(module, heavy):
    script = f"import sys, {module}; print({heavy!r} in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b"False"


def test_the_benchmark_scores_each_stage():
    trials = benchmark.run_trials(CloudPainter(), 1)
    plain, unrepaired, delivered = trials
    assert plain.correlation == pytest.approx(1)
    assert unrepaired.correlation < delivered.correlation < 0.95
    assert len(delivered.reads) == 8 * len(decoders.installed())
    assert f"{np.mean(list(delivered.reads.values())):.1%} |" in benchmark.scan_report(trials).splitlines()[2]
