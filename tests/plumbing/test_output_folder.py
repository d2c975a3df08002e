import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plumbing.errors import InputError
from plumbing.output_folder import OutputFolder, safe_stem
from tests.places import ROOT


@pytest.mark.parametrize(
    ("text", "stem"),
    [("0_hello_image", "0_hello_image"), ("../up", "__up"), ("CON", "_CON"), ("nul.txt", "_nul.txt"),
     ("=1+1", "_1_1"), ("-rf", "_rf"), ("", "_"), ("żółć", "żółć"), ("नमस्ते", "नमस्ते"), ("007", "007")],
)  # fmt: skip
def test_safe_stems(text, stem):
    assert safe_stem(text) == stem


def test_a_long_stem_keeps_both_ends():
    assert re.fullmatch("3_語+_語+_image", safe_stem(f"3_{'語' * 500}_image"))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text(st.characters(), max_size=300) | st.sampled_from(["a", "A", "a-2", "..", "ß", "SS"])))
def test_any_texts_get_their_own_files_inside_the_folder(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("names")
    with OutputFolder(path) as folder:
        names = [folder.claim(text, ".png") for text in texts]
        for name in names:
            folder.write(name, b"x")
    assert len({name.casefold() for name in names}) == len(texts)
    assert sorted(file.name for file in path.glob("*.png")) == sorted(names)
    assert not any(re.search(r'^[-.=+@]|[<>:"/\\|?*\x00-\x20]', name) for name in names)


def test_a_second_run_destroys_nothing(tmp_path):
    for stem, content in (("Word", b"first"), ("word", b"second")):
        with OutputFolder(tmp_path) as folder:
            name = folder.claim(stem, ".png")
            folder.write(name, content)
            folder.append_line("labels.tsv", name)
    assert (tmp_path / "Word.png").read_bytes() == b"first"
    assert (tmp_path / "labels.tsv").read_bytes() == b"Word.png\nword-2.png\n"


def test_threads_never_share_a_name(tmp_path):
    with OutputFolder(tmp_path) as folder, ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: folder.claim("a", ".png"), range(500)))) == 500


def test_a_folder_in_use_is_refused(tmp_path):
    with OutputFolder(tmp_path), pytest.raises(InputError, match="another run"), OutputFolder(tmp_path):
        pass


@pytest.mark.parametrize(("name", "message"), [("file", "is a file"), ("file/below", "cannot write")])
def test_an_impossible_folder_is_one_line(tmp_path, name, message):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=message), OutputFolder(tmp_path / name):
        pass


def test_a_line_never_joins_an_unfinished_one(tmp_path):
    (tmp_path / "labels.tsv").write_bytes(b"edited")
    with OutputFolder(tmp_path) as folder:
        folder.append_line("labels.tsv", "new")
    assert (tmp_path / "labels.tsv").read_bytes() == b"edited\nnew\n"


@pytest.mark.parametrize("call", ["append_line('labels.tsv', 'x' * 200)", "write('labels.tsv', b'x' * 200)"])
def test_a_write_that_runs_out_of_room_changes_nothing(tmp_path, call):
    (tmp_path / "labels.tsv").write_bytes(b"whole\n")
    script = f"""
import resource, sys
from plumbing.output_folder import OutputFolder
with OutputFolder(sys.argv[1]) as folder:
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    folder.{call}
"""
    run = subprocess.run(
        [sys.executable, "-c", script, tmp_path],
        capture_output=True,
        text=True,
        cwd=ROOT,
    )
    assert "InputError: cannot write" in run.stderr
    assert (tmp_path / "labels.tsv").read_bytes() == b"whole\n"
    assert not list(tmp_path.glob(".*.partial"))


def test_private_files_are_the_owners_alone(tmp_path):
    (tmp_path / "old").write_text("a\n")
    (tmp_path / "old").chmod(0o644)
    with OutputFolder(tmp_path) as folder:
        folder.write("whole", b"x", private=True)
        folder.append_line("new", "b", private=True)
        folder.append_line("old", "b", private=True)
    assert {(tmp_path / name).stat().st_mode & 0o777 for name in ("whole", "new", "old")} == {0o600}
    assert (tmp_path / "old").read_text() == "a\nb\n"
