import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from benchmarks import codes as benchmark
from inference.codes import CodeRequest, make_codes, maker
from plumbing.errors import InputError
from plumbing.output_folder import OutputFolder
from qr_codes import checking, decoders
from scangan.flags import parser_for
from tests.inference.codes.clouds import CloudPainter, manifest, read_back, write
from tests.places import ROOT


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
        assert record["scans"]["file"] == dict.fromkeys([*decoders.installed(), "zxing by blocks"], "read")
        assert record["size_px"] == 15 * (25 + 4 * record["version"]) == Image.open(path).width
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
    assert len(manifest(tmp_path)[0]["scans"]) == 12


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
        ({"format": "eps"}, "unknown format"),
        ({"logo": Path("missing.png")}, "cannot read the picture"),
        ({"num_inferences": 0}, "1 or more"),
        ({"seed": -1}, "0 or more"),
        ({"focus": (0.5, 0.5)}, "focus needs picture"),
        ({"paper": "transparent", "format": "jpeg"}, "does not go with JPEG"),
        ({"paper": "red blue"}, "one colour"),
        ({"caption": "x" * 81}, "too long for two lines"),
        ({"sheet": "a4", "size_mm": 250}, "does not fit"),
        ({"bleed_mm": 50}, "more than a quarter"),
        ({"wifi_password": "secret"}, "wifi_ssid"),
    ],
)
def test_bad_input_is_refused_before_anything_is_made(tmp_path, fields, cause):
    with pytest.raises(InputError, match=cause):
        write(tmp_path / "out", **{"messages": ["a"]} | fields)
    assert not (tmp_path / "out").exists()


def test_repeated_flags_add_up(tmp_path):
    parser = parser_for({"qr": CodeRequest}, "")
    flags = parser.parse_args(
        ["--messages", "a", "--messages", "b", "--vcard", "name=Ada", "--vcard", "org=X", "name=Bo"]
    )
    write(tmp_path, messages=flags.messages, vcard=flags.vcard)
    a, b, ada, bo = (record["message"] for record in manifest(tmp_path))
    assert (a, b) == ("a", "b") and "FN:Ada" in ada and "ORG" not in ada and "ORG:X" in bo


def test_secrets_stay_out_of_names_and_errors_and_other_users_reach(tmp_path):
    secrets = [
        "WIFI:T:WPA;S:Cafe;P:hunter2hunter2;;",
        "otpauth://totp/Ada?secret=hunter2",
        "https://u:hunter2@a.io/x?k=hunter2",
    ]
    write(tmp_path, messages=secrets)
    assert not [path for path in tmp_path.iterdir() if "hunter" in path.name]
    assert (tmp_path / "manifest.jsonl").stat().st_mode & 0o077 == 0
    for secret in secrets:
        with pytest.raises(InputError, match="too small") as error:
            write(tmp_path, messages=[secret], size_px=50)
        assert "hunter" not in str(error.value)


EPC = "BCD\n002\n1\nSCT\n\nBakery\nDE89370400440532013000\nEUR12.30\n\n\nBill 17"


def test_a_level_can_be_held_and_is_for_payments(tmp_path, caplog):
    Image.new("RGB", (60, 60), "red").save(tmp_path / "logo.png")
    with caplog.at_level("INFO", "scangan"):
        write(tmp_path, messages=["a"], error_correction="L")
    assert "gets correction level H" in caplog.text
    write(tmp_path, messages=["a"], error_correction="L", hold_level=True)
    write(tmp_path, messages=[EPC], logo=tmp_path / "logo.png")
    assert [record["error_correction"] for record in manifest(tmp_path)] == ["H", "L", "M"]
    with pytest.raises(InputError, match="must have error_correction M"):
        write(tmp_path, messages=[EPC], error_correction="H")


@pytest.mark.parametrize("fatal", ["c_1.png", "manifest.jsonl"])
def test_the_same_request_finishes_a_stopped_batch(tmp_path, monkeypatch, fatal):
    request = {"messages": ["a", "b", "c"], "num_inferences": 2, "seed": None}
    honest = OutputFolder.writing

    def dying(folder, name):
        if name == fatal and (folder.path / "b_1.png").exists():
            raise KeyboardInterrupt
        return honest(folder, name)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(OutputFolder, "writing", dying)
        write(tmp_path / "stopped", **request)
    write(tmp_path / "stopped", **request)
    write(tmp_path / "whole", **request | {"seed": manifest(tmp_path / "stopped")[0]["seed"]})
    stopped, whole = (
        {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}
        for name in ("stopped", "whole")
    )
    assert stopped == whole


@pytest.mark.parametrize(
    ("module", "heavy"), [("scangan.commands", "numpy"), ("inference.codes", "tensorflow")]
)
def test_imports_stay_light(module, heavy):
    script = f"import sys, {module}; print({heavy!r} in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b"False"


def test_the_benchmark_scores_each_stage():
    plain, delivered = trials = benchmark.run_trials(CloudPainter(), 1, decoders.installed())
    assert plain.correlation == pytest.approx(1) and delivered.correlation < 0.95
    assert len(delivered.reads) == 9 * len(decoders.installed())
    captures = [read for (view, _), read in delivered.reads.items() if view != "file"]
    assert f"{np.mean(captures):.1%} |" in benchmark.scan_report(trials).splitlines()[2]


def test_a_swiss_bill_is_refused(tmp_path):
    with pytest.raises(InputError, match="Swiss cross"):
        write(tmp_path, messages=["SPC\r\n0200\r\n1\r\nCH4431999123000889012"])


def test_a_row_cannot_take_the_print_sheets_name(tmp_path):
    (tmp_path / "rows.csv").write_text("name,url\nprint_sheet,https://a.io\n")
    [code] = write(tmp_path / "out", messages_file=tmp_path / "rows.csv", format="pdf", sheet="a4")
    assert code.name == "print_sheet-2.pdf" and (tmp_path / "out/print_sheet.pdf").is_file()
