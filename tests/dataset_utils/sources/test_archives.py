import stat
import zipfile

import pytest

from dataset_utils.sources.archives import unpack
from plumbing.errors import InputError


def pack(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_files_and_folders_are_unpacked(tmp_path):
    unpack(pack(tmp_path / "a.zip", {"gt.txt": "1", "in/": "", "in\\a.png": "2"}), tmp_path / "out")
    assert (tmp_path / "out/gt.txt").read_text() + (tmp_path / "out/in/a.png").read_text() == "12"


def refused(archive, message, **limits):
    with pytest.raises(InputError, match=message):
        unpack(archive, archive.parent / "out", **limits)
    return list(archive.parent.iterdir()) == [archive]


@pytest.mark.parametrize("name", ["../up", "a/../../up", "..\\up", "C:up", "{folder}/up"])
def test_nothing_leaves_the_folder(tmp_path, name):
    assert refused(pack(tmp_path / "a.zip", {"fine": "", name.format(folder=tmp_path): "x"}), "outside")


def test_links_are_refused(tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = stat.S_IFLNK << 16
    assert refused(pack(tmp_path / "a.zip", {link: ".."}), "link")


def test_limits(tmp_path):
    archive = pack(tmp_path / "a.zip", {"a": bytes(600), "b": bytes(600)})
    assert refused(archive, "over the limit of 1,000", max_bytes=1000)
    assert refused(archive, "over the limit of 1 files", max_files=1)
    assert refused(pack(archive, {"a": "x"}, zipfile.ZIP_BZIP2), "unusually compressed")


def test_damage_leaves_no_folder(tmp_path):
    archive = pack(tmp_path / "a.zip", {"a": "first", "b": "second"}, zipfile.ZIP_STORED)
    whole = archive.read_bytes()
    for damaged in (whole[:-30], whole.replace(b"second", b"sec0nd")):
        archive.write_bytes(damaged)
        assert refused(archive, "damaged")
