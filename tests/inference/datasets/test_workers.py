import io
import subprocess
import sys
import tarfile
from itertools import islice

from inference.datasets.writer import DatasetRequest, write_dataset
from plumbing.labels import read_labelled
from tests.inference.datasets.blocks import BlockArtist, contents, make
from tests.places import ROOT


def test_any_number_of_workers_gives_the_same_bytes(tmp_path):
    flags, artist = {"count": 30, "seed": 2, "boxes": True, "masks": True}, BlockArtist()
    alone = contents(make(tmp_path / "1", workers=1, **flags))
    assert contents(make(tmp_path / "2", workers=2, **flags)) == alone
    assert contents(make(tmp_path / "3", artist, workers=3, **flags)) == alone
    assert artist.drawn == 0  # its copies drew them


def test_a_small_job_starts_no_process(tmp_path):
    artist = BlockArtist()
    make(tmp_path, artist, count=4, workers=64)
    assert artist.drawn == 4


def test_the_stream_holds_the_folders_pictures(tmp_path, capfdbinary):
    write_dataset(DatasetRequest(stream=True, count=6, seed=1, masks=True), BlockArtist())
    with tarfile.open(fileobj=io.BytesIO(capfdbinary.readouterr().out), mode="r|") as archive:
        members = {member.name: archive.extractfile(member).read() for member in archive}
    labelled = read_labelled(make(tmp_path, count=6, seed=1))
    assert list(members) == [f"{n:09}.{kind}" for n in range(6) for kind in ("jpg", "txt", "mask.png")]
    for path, text in labelled:
        assert (members[path.name], members[f"{path.stem}.txt"].decode()) == (path.read_bytes(), text)


def test_an_endless_stream_stops_quietly_with_its_reader():
    script = """
from inference.datasets import dataset, writer
from tests.inference.datasets.blocks import *
class Noisy(BlockArtist):
    def draw_scenes(self, texts, seeds):
        print(end="noise", flush=True)
        return super().draw_scenes(texts, seeds)
dataset.BATCH_SIZE = 4
write_dataset(DatasetRequest(stream=True, seed=1, shard="2/2", pattern=["[0-9]"], workers=1), Noisy())
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, stdout=-1, stderr=-1) as run:
        with tarfile.open(fileobj=run.stdout, mode="r|") as archive:
            names = [member.name for member in islice(archive, 40)]
        run.stdout.close()
        assert not run.stderr.read().replace(b"noise", b"") and run.wait() == 0
    assert names[::2] == [f"{index:09}.jpg" for index in range(1, 40, 2)]
